#include "preload/output/collector.h"

#include "preload/call.h"
#include "preload/opencl/queues.h"
#include "preload/output/checkpoint.h"
#include "preload/output/stream.h"
#include "preload/output/writer.h"
#include "preload/stack/modules.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TICK_NS MILLISECONDS(50)
#define LOCK_PATIENCE_NS MILLISECONDS(400) /* its holder may be stuck below a signal handler */
#define END_PATIENCE_NS MILLISECONDS(2000)

enum { OWN_THREADS = 2 };
enum wish { WISH_LAST_POLL = 1, WISH_FLUSH = 2 };

static struct collector {
    _Atomic pid_t pid; /* of the process in which it runs */
    pthread_t thread;
    sigset_t program_signals;
    struct bell wake, answered;
    _Atomic uint32_t wishes, asked, served;
    _Atomic enum process_end end;
    atomic_bool polling_stopped, abandoned;
} collector;

static void poll_queues(bool last) {
    if (!collector.polling_stopped) queues_poll(last);
}

static void serve(void) {
    uint32_t asked = collector.asked, wishes = atomic_exchange(&collector.wishes, 0);
    enum process_end end = collector.end;
    if (wishes) poll_queues(end == END_EXIT || (wishes & WISH_LAST_POLL));
    if (wishes & WISH_LAST_POLL) collector.polling_stopped = true;
    if ((wishes & WISH_FLUSH) && stream_lock(LOCK_PATIENCE_NS)) {
        stream_set_phase(end == END_NOT_YET ? STREAM_RUNNING : STREAM_ENDING);
        stream_drain();
        checkpoint_write(end);
        if (end != END_NOT_YET) stream_set_phase(STREAM_CLOSED);
        stream_unlock();
        writer_wait(0, END_PATIENCE_NS);
        writer_report_failure();
    }
    collector.served = asked;
    bell_ring(&collector.answered);
}

static void run_round(bool is_tick) {
    if (collector.end != END_NOT_YET) return;
    if (is_tick) {
        modules_refresh_epoch(); /* a library opened with RTLD_DEEPBIND has its own dlclose() */
        if (tracer.settings.window.unit == WINDOW_NS) gate_is_open(false);
        poll_queues(false);
        writer_report_failure();
    }
    if (!stream_lock(TICK_NS)) return;
    stream_set_phase(STREAM_RUNNING);
    stream_drain();
    if (is_tick) checkpoint_if_due();
    stream_unlock();
}

/* When main() has left by pthread_exit(), its task stays listed but has no executable. */
static bool program_has_left(void) {
    char byte;
    struct stat tasks;
    return readlink("/proc/self/exe", &byte, 1) < 0 && errno == ENOENT &&
           stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 2 + 1 + OWN_THREADS;
}

static void *collector_main(void *unused) {
    pthread_setname_np(pthread_self(), "clprof");
    tracer_set_inside(true);
    thread_self(); /* now, since it takes a lock */
    for (uint64_t tick_ns = clock_read_ns(CLOCK_MONOTONIC) + TICK_NS;;) {
        uint32_t seen = bell_read(&collector.wake);
        if (collector.abandoned) return unused;
        if (collector.asked != collector.served) serve();
        uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
        bool is_tick = now_ns >= tick_ns;
        if (is_tick) tick_ns = now_ns + TICK_NS;
        if (collector.pid) run_round(is_tick);
        if (is_tick && program_has_left()) break;
        bell_wait(&collector.wake, seen, tick_ns - now_ns);
    }
    /* The C library would have done this as the program's last thread ended. */
    tracer_set_inside(false);
    pthread_sigmask(SIG_SETMASK, &collector.program_signals, NULL);
    exit(0);
}

int collector_start(void) {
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
    /* So that this process takes its name before a child of it can. */
    writer_wait(0, MILLISECONDS(250));
    writer_report_failure();
    return 0;
}

void collector_wake(void) {
    bell_ring(&collector.wake);
}

static void ask(enum wish wish) {
    int saved_errno = errno;
    atomic_fetch_or(&collector.wishes, wish);
    uint32_t ticket = ++collector.asked;
    if (pthread_equal(pthread_self(), collector.thread)) serve();
    collector_wake();
    /* A slow disk is worth waiting for as long as it makes progress; a stuck driver is not. */
    for (uint64_t since_ns = clock_read_ns(CLOCK_MONOTONIC);;) {
        uint32_t seen = bell_read(&collector.answered);
        if ((int32_t)(collector.served - ticket) >= 0) break;
        uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
        if (!writer_wait(0, 0) && writer_wait(0, END_PATIENCE_NS)) since_ns = now_ns;
        if (now_ns - since_ns > END_PATIENCE_NS) break;
        bell_wait(&collector.answered, seen, TICK_NS);
    }
    errno = saved_errno;
}

static bool runs_here(void) {
    return collector.pid && collector.pid == getpid();
}

void collector_stop_polling(void) {
    if (runs_here() && !collector.polling_stopped) ask(WISH_LAST_POLL);
}

void collector_flush(enum process_end end) {
    if (!runs_here() || tracer.off) return;
    if (end != END_NOT_YET) collector.end = end;
    ask(WISH_FLUSH);
}

void collector_resume(void) {
    if (runs_here()) collector.end = END_NOT_YET;
}

void collector_forget(void) {
    memset(&collector, 0, sizeof collector);
    checkpoint_forget();
    stream_forget();
    writer_forget();
}
