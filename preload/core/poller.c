#include "preload/core/poller.h"

#include "preload/base/backend.h"
#include "preload/core/service.h"
#include "preload/core/thread.h"

#define POLL_TIMEOUT_NS MILLISECONDS(20)
#define RELEASE_TIMEOUT_NS MILLISECONDS(100)
#define LAST_POLL_TIMEOUT_NS MILLISECONDS(2000)

static struct worker {
    struct service service;
    struct futex wakeup; /* ask() wakes worker_main() */
    atomic_bool is_late; /* somebody has waited in vain for the work that it is at */
    _Atomic uint64_t cpu_ns;
} poller, releaser;

static _Atomic enum process_end next_end; /* for the next poll only */
static atomic_bool abandoned;
atomic_bool poller_stopped;

static void serve(struct worker *worker) {
    uint32_t ticket = worker->service.last_ticket;
    if (worker == &poller && !poller_stopped) {
        enum process_end end = atomic_exchange(&next_end, END_NOT_YET);
        BACKENDS_CALL(poll, end);
    } else if (!poller_stopped) {
        BACKENDS_CALL(release);
    }
    worker->cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    worker->is_late = false;
    service_done(&worker->service, ticket);
}

static void *worker_main(void *data) {
    struct worker *worker = data;
    thread_become_own(worker == &poller ? "clprof-poller" : "clprof-releaser");
    for (;;) {
        uint32_t seen = worker->wakeup.sequence;
        if (abandoned) return NULL;
        if (service_is_idle(&worker->service))
            futex_wait(&worker->wakeup, seen, MILLISECONDS(3600000));
        else
            serve(worker);
    }
}

int poller_start(void) {
    int error = tracer_start_thread(&poller.service.thread, worker_main, &poller);
    return error ? error : tracer_start_thread(&releaser.service.thread, worker_main, &releaser);
}

void poller_abandon(void) {
    abandoned = true;
    futex_wake(&poller.wakeup);
    futex_wake(&releaser.wakeup);
}

static uint32_t ask(struct worker *worker) {
    uint32_t ticket = ++worker->service.last_ticket;
    futex_wake(&worker->wakeup);
    return ticket;
}

/* A worker that is stuck is not waited for again and again. Nor by itself, in a callback. */
static void ask_and_wait(struct worker *worker, uint64_t timeout_ns) {
    uint32_t ticket = ask(worker);
    if (worker->is_late || service_is_self(&worker->service)) return;
    if (!service_wait(&worker->service, ticket, timeout_ns)) worker->is_late = true;
}

void poller_poll_soon(void) {
    ask_and_wait(&poller, POLL_TIMEOUT_NS);
}

void poller_poll_now(enum process_end end) {
    if (poller_stopped) return;
    if (end != END_NOT_YET) next_end = end;
    uint32_t ticket = ask(&poller);
    if (service_is_self(&poller.service)) serve(&poller); /* a callback is ending the process */
    service_wait_for_disk(&poller.service, ticket, LAST_POLL_TIMEOUT_NS);
}

void poller_release_soon(void) {
    ask(&releaser);
}

void poller_release_now(void) {
    ask_and_wait(&releaser, RELEASE_TIMEOUT_NS);
}

void poller_stop(void) {
    poller_poll_now(END_EXIT);
    poller_stopped = true;
    /* It must have left the driver before that is torn down. */
    if (!service_is_idle(&releaser.service)) poller_release_now();
}

uint64_t poller_cpu_ns(void) {
    return poller.cpu_ns + releaser.cpu_ns;
}

void poller_after_fork(void) {
    memset(&poller, 0, sizeof poller);
    memset(&releaser, 0, sizeof releaser);
    next_end = END_NOT_YET;
    abandoned = poller_stopped = false;
}
