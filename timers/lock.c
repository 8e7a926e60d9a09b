#include "timers/lock.h"

#include "timers/clock.h"

#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*child_handler)(void);

/* The parent's process id while this thread is inside fork(), else 0. */
static _Thread_local pid_t parent __attribute__((tls_model("initial-exec")));

static void before_fork(void) {
    parent = getpid();
}

static void in_parent(void) {
    parent = 0;
}

static void in_child(void) {
    if (!parent) return;
    parent = 0;
    pthread_mutex_init(&lock, NULL); /* the thread that held it may not exist here */
    child_handler();
}

void engine_at_fork(void (*handler)(void)) {
    child_handler = handler;
    pthread_atfork(before_fork, in_parent, in_child);
}

void engine_check_fork(void) {
    if (parent && parent != getpid()) in_child();
}

void engine_lock(void) {
    clock_start(); /* every use of the engine takes the lock before it first reads the clock */
    engine_check_fork();
    pthread_mutex_lock(&lock);
}

void engine_unlock(void) {
    pthread_mutex_unlock(&lock);
}
