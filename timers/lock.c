#include "timers/lock.h"

#include "timers/clock.h"
#include "timers/forks.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void engine_lock(void) {
    clock_start(); /* every use of the engine comes here before it reads the clock */
    engine_notice_fork();
    pthread_mutex_lock(&lock);
}

void engine_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void engine_forget_lock(void) {
    pthread_mutex_init(&lock, NULL);
}
