#include "preload/core/collector.h"

#include "preload/base/backend.h"
#include "preload/core/checkpoint.h"
#include "preload/core/poller.h"
#include "preload/core/service.h"
#include "preload/core/thread.h"
#include "preload/core/window.h"
#include "preload/output/stream.h"
#include "preload/output/writer.h"
#include "preload/stack/modules.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define PERIOD_NS MILLISECONDS(50)
#define LOCK_TIMEOUT_NS MILLISECONDS(400) /* its holder may be stuck below a signal handler */
#define FLUSH_TIMEOUT_NS MILLISECONDS(2000)

static struct {
    _Atomic pid_t pid; /* of the process that has the thread; 0 until the others are there too */
    struct service service;
    sigset_t program_signals;

    _Atomic int ending[END_EXEC + 1]; /* threads that are on their way to each end */
    atomic_bool abandoned;
} collector;

static enum process_end current_end(void) {
    return collector.ending[END_EXIT]   ? END_EXIT
           : collector.ending[END_EXEC] ? END_EXEC
                                        : END_NOT_YET;
}

static void serve(void) {
    uint32_t ticket = collector.service.last_ticket;
    enum process_end end = current_end();
    BACKENDS_CALL(flush);
    if (stream_lock(LOCK_TIMEOUT_NS)) {
        stream_set_phase(end == END_NOT_YET ? STREAM_OPEN : STREAM_EXITING);
        threads_drain();
        checkpoint_write(end);
        if (end != END_NOT_YET) stream_set_phase(STREAM_CLOSED);
        stream_unlock();
        writer_wait(0, FLUSH_TIMEOUT_NS);
        writer_report_failure();
    }
    service_done(&collector.service, ticket);
}

/* Between two periods, the collector is woken only to drain a ring that is filling up. */
static void collect(bool period_is_over) {
    if (current_end() != END_NOT_YET) return;
    if (period_is_over) {
        modules_refresh_epoch(); /* a library opened with RTLD_DEEPBIND has its own dlclose() */
        if (tracer.settings.window.unit == WINDOW_NS) window_is_open(false);
        poller_poll_soon();
        writer_report_failure();
    }
    if (!stream_lock(PERIOD_NS)) return;
    stream_set_phase(STREAM_OPEN);
    threads_drain();
    if (period_is_over) checkpoint_if_due();
    stream_unlock();
}

/* When main() has left by pthread_exit(), its task stays listed but has no executable. */
static bool only_own_threads_are_left(void) {
    char byte;
    struct stat tasks;
    return readlink("/proc/self/exe", &byte, 1) < 0 && errno == ENOENT &&
           stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 2 + 1 + tracer.own_threads;
}

static void *collector_main(void *unused) {
    thread_become_own("clprof");
    for (uint64_t due_ns = clock_read_ns(CLOCK_MONOTONIC) + PERIOD_NS;;) {
        uint32_t seen = collector_wakeup.sequence;
        if (collector.abandoned) return unused;
        if (!service_is_idle(&collector.service)) serve();
        uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
        bool period_is_over = now_ns >= due_ns;
        if (period_is_over) due_ns = now_ns + PERIOD_NS;
        if (collector.pid) collect(period_is_over);
        if (period_is_over && only_own_threads_are_left()) break;
        futex_wait(&collector_wakeup, seen, due_ns - now_ns);
    }
    /* The C library would have done this as the program's last thread ended. */
    set_in_tracer(false);
    pthread_sigmask(SIG_SETMASK, &collector.program_signals, NULL);
    exit(0);
}

static void flush_at_quick_exit(void) {
    collector_flush(END_EXIT);
}

int collector_start(void) {
    static bool has_exit_handler; /* a forked child inherits it */
    /* The threads inherit a mask that blocks everything: the program's signals are not theirs, and
     * SIGXFSZ or SIGPIPE from a write must kill nobody. */
    sigset_t all;
    pthread_t writer;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &collector.program_signals);
    int error = tracer_start_thread(&collector.service.thread, collector_main, NULL);
    if (!error) error = poller_start();
    if (!error) error = tracer_start_thread(&writer, writer_main, NULL);
    if (!error) BACKENDS_CALL(start);
    pthread_sigmask(SIG_SETMASK, &collector.program_signals, NULL);
    if (error) {
        collector.abandoned = true;
        poller_abandon();
        return -error;
    }
    collector.pid = getpid();
    /* This process must have taken the trace's name before a child of it can. */
    writer_wait(0, MILLISECONDS(250));
    writer_report_failure();
    if (!has_exit_handler) has_exit_handler = at_quick_exit(flush_at_quick_exit) == 0;
    return 0;
}

static void request_flush(enum process_end end) {
    PRESERVE_ERRNO;
    poller_poll_now(end);
    uint32_t ticket = ++collector.service.last_ticket;
    if (service_is_self(&collector.service)) serve();
    futex_wake(&collector_wakeup);
    service_wait_for_disk(&collector.service, ticket, FLUSH_TIMEOUT_NS);
}

static bool is_in_this_process(void) {
    return collector.pid && collector.pid == getpid();
}

void collector_stop_polling(void) {
    PRESERVE_ERRNO;
    if (is_in_this_process() && !poller_stopped) poller_stop();
}

void collector_flush(enum process_end end) {
    if (!is_in_this_process() || tracer.off) return;
    if (end != END_NOT_YET) collector.ending[end]++;
    request_flush(end);
}

void collector_resume(enum process_end end) {
    if (is_in_this_process() && !tracer.off) collector.ending[end]--;
}

void collector_after_fork(void) {
    memset(&collector, 0, sizeof collector);
    poller_after_fork();
    checkpoint_after_fork();
    stream_after_fork();
}
