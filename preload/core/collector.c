#include "preload/core/collector.h"

#include "preload/base/backend.h"
#include "preload/core/checkpoint.h"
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

enum { OWN_THREADS = 2 };
enum request { REQUEST_LAST_POLL = 1, REQUEST_FLUSH = 2 };

static struct {
    _Atomic pid_t pid; /* of the process that has the thread; 0 until the writer is there too */
    pthread_t thread;
    sigset_t program_signals;

    /* request() sets its bit and then takes a ticket. serve() reads the last ticket before it takes
     * the bits, so once it has stored that ticket as served, the request has been carried out. */
    _Atomic uint32_t requests, last_ticket, served_ticket;
    struct futex served; /* serve() wakes request() */

    _Atomic enum process_end end;
    atomic_bool polling_stopped, abandoned;
} collector;

static void poll_backends(bool last) {
    if (!collector.polling_stopped) BACKENDS_CALL(poll, last);
}

static void serve(void) {
    uint32_t ticket = collector.last_ticket, requests = atomic_exchange(&collector.requests, 0);
    enum process_end end = collector.end;
    if (requests) poll_backends(end == END_EXIT || (requests & REQUEST_LAST_POLL));
    if (requests & REQUEST_LAST_POLL) collector.polling_stopped = true;
    if ((requests & REQUEST_FLUSH) && stream_lock(LOCK_TIMEOUT_NS)) {
        stream_set_phase(end == END_NOT_YET ? STREAM_OPEN : STREAM_EXITING);
        threads_drain();
        checkpoint_write(end);
        if (end != END_NOT_YET) stream_set_phase(STREAM_CLOSED);
        stream_unlock();
        writer_wait(0, FLUSH_TIMEOUT_NS);
        writer_report_failure();
    }
    collector.served_ticket = ticket;
    futex_wake(&collector.served);
}

/* Between two periods, the collector is woken only to drain a ring that is filling up. */
static void collect(bool period_is_over) {
    if (collector.end != END_NOT_YET) return;
    if (period_is_over) {
        modules_refresh_epoch(); /* a library opened with RTLD_DEEPBIND has its own dlclose() */
        if (tracer.settings.window.unit == WINDOW_NS) window_is_open(false);
        poll_backends(false);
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
           stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 2 + 1 + OWN_THREADS;
}

static void *collector_main(void *unused) {
    pthread_setname_np(pthread_self(), "clprof");
    set_in_tracer(true);
    thread_self(); /* this takes a lock, which might never be released at exit */
    for (uint64_t due_ns = clock_read_ns(CLOCK_MONOTONIC) + PERIOD_NS;;) {
        uint32_t seen = collector_wakeup.sequence;
        if (collector.abandoned) return unused;
        if (collector.last_ticket != collector.served_ticket) serve();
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
    /* Both threads inherit a mask that blocks everything: the program's signals are not theirs, and
     * SIGXFSZ or SIGPIPE from a write must kill nobody. */
    sigset_t all;
    pthread_t writer;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &collector.program_signals);
    int error = pthread_create(&collector.thread, NULL, collector_main, NULL);
    if (!error) error = pthread_create(&writer, NULL, writer_main, NULL);
    pthread_sigmask(SIG_SETMASK, &collector.program_signals, NULL);
    if (error) {
        collector.abandoned = true;
        return -error;
    }
    collector.pid = getpid();
    /* This process must have taken the trace's name before a child of it can. */
    writer_wait(0, MILLISECONDS(250));
    writer_report_failure();
    if (!has_exit_handler) has_exit_handler = at_quick_exit(flush_at_quick_exit) == 0;
    return 0;
}

static void request(enum request what) {
    PRESERVE_ERRNO;
    collector.requests |= what;
    uint32_t ticket = ++collector.last_ticket;
    if (pthread_equal(pthread_self(), collector.thread)) serve();
    futex_wake(&collector_wakeup);
    /* A slow disk is worth waiting for as long as it makes progress, but a stuck driver is not. */
    for (uint64_t since_ns = clock_read_ns(CLOCK_MONOTONIC);;) {
        uint32_t seen = collector.served.sequence;
        if ((int32_t)(collector.served_ticket - ticket) >= 0) break;
        uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
        if (!writer_wait(0, 0) && writer_wait(0, FLUSH_TIMEOUT_NS)) since_ns = now_ns;
        if (now_ns - since_ns > FLUSH_TIMEOUT_NS) break;
        futex_wait(&collector.served, seen, PERIOD_NS);
    }
}

static bool is_in_this_process(void) {
    return collector.pid && collector.pid == getpid();
}

void collector_stop_polling(void) {
    if (is_in_this_process() && !collector.polling_stopped) request(REQUEST_LAST_POLL);
}

void collector_flush(enum process_end end) {
    if (!is_in_this_process() || tracer.off) return;
    if (end != END_NOT_YET) collector.end = end;
    request(REQUEST_FLUSH);
}

void collector_resume(void) {
    if (is_in_this_process()) collector.end = END_NOT_YET;
}

void collector_after_fork(void) {
    memset(&collector, 0, sizeof collector);
    checkpoint_after_fork();
    stream_after_fork();
}
