#include "timers/forks.h"

#include "timers/counters.h"
#include "timers/events.h"
#include "timers/lock.h"
#include "timers/markers.h"
#include "timers/threads.h"

#include <pthread.h>
#include <unistd.h>

/* While this thread is inside fork(), the parent's id; else 0. */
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
    engine_forget_lock();
    engine_forget_threads();
    engine_forget_counters(engine_self);
    engine_forget_markers();
    engine_forget_events();
    engine_version++;
}

void engine_watch_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}

void engine_notice_fork(void) {
    if (parent && parent != getpid()) in_child();
}
