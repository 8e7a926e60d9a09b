/* The thread that samples the host. It has a descriptor table of its own, like the writer. */
#include "preload/base/backend.h"
#include "preload/base/definitions.h"
#include "preload/core/service.h"
#include "preload/core/window.h"
#include "preload/host/births.h"
#include "preload/host/early.h"
#include "preload/host/timer.h"
#include "preload/host/watch.h"
#include "preload/python/python.h"
#include "probe/trial.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SCAN_PERIOD_NS MILLISECONDS(100)
#define RETRY_NS MILLISECONDS(50)
#define FLUSH_TIMEOUT_NS MILLISECONDS(1000)

/* After so many needless rounds of looks, only one in a few is made. Waking is most of the cost. */
enum { CALM_ROUNDS = 16, CALM_STRIDE = 4 };

static struct {
    struct service service; /* asked for the samples up to now */
    struct futex wakeup;    /* flush() wakes sampler_main() */
    atomic_bool has_thread;

    /* Only the sampler's thread uses these. */
    struct sampling_record record;
    uint32_t period_ns, filters, calm_rounds;
    int tasks; /* /proc/self/task */
    nlink_t task_links;
    uint64_t scan_ns;
    struct script_reader *python;
} sampler;

/* ---- One thread. ---- */

/* The program may have added a seccomp filter to all threads since the trial. */
static bool is_still_allowed(void) {
    uint32_t filters = trial_filters();
    if (filters != sampler.filters) trial_passes(&sampler.record);
    sampler.filters = filters;
    return !sampler.record.refusal;
}

/* Snapshots begin once a thread has been seen to run, so that short and idle ones cost little. A
 * timer is only for one that takes its signal. */
static void arrange_snapshots(struct watch *watch) {
    const struct sighting *look = &watch->probe.last;
    if (watch->perf.page || look->time_ns < watch->retry_ns) return;
    watch->retry_ns = look->time_ns + RETRY_NS;
    if (sampler.record.mode == SAMPLING_PERF) {
        if (is_still_allowed()) perf_open(&watch->perf, look->tid, sampler.period_ns);
    } else if (timer_is_blocked_in(look->tid)) {
        timer_stop(watch->timer);
        watch->timer = NULL;
    } else if (!watch->timer && is_still_allowed()) {
        watch->timer = timer_start(look->tid, sampler.period_ns, false);
    }
}

static void read_scripts(pid_t tid) {
    const struct python_anchor *anchor = python_anchor();
    if (anchor && !sampler.python && (sampler.python = calloc(1, sizeof *sampler.python))) {
        sampler.python->anchor = *anchor;
        sampler.python->define = python_define_frame;
        sampler.python->peeker.tid = gettid();
    }
    if (sampler.python)
        scripts_read(sampler.python, tid, tracer.settings.stack_depth, watch_scripts());
}

static bool look_at(struct watch *watch) {
    bool is_known = watch->probe.last.time_ns != 0;
    if (sampler.record.refusal || !probe_look(&watch->probe)) {
        if (is_known) sampler.task_links = 0; /* another may have taken its place in the count */
        return false;
    }
    struct sighting look = watch->probe.last;
    look.period_ns = sampler.period_ns;
    look.misses_kernel = watch->perf.misses_kernel;
    bool wants_stacks = look.kind != SEEN_STILL_BLOCKED && !watch->owner;
    if (wants_stacks) {
        read_scripts(look.tid);
        look.lost =
            perf_drain(&watch->perf, look.tid, watch_take_snapshot, watch) +
            timer_drain(watch->timer, UINT64_MAX, watch_take_snapshot, watch) +
            (look.kind == SEEN_RUNNABLE && watch->retry_ns && !watch->perf.page && !watch->timer);
    }
    if (!watch_take_look(watch, &look, NULL)) sampler.calm_rounds = 0;
    if (wants_stacks && (is_known || look.tid == getpid())) arrange_snapshots(watch);
    return true;
}

/* ---- All threads. ---- */

static void add_task(void *unused, int tid) {
    (void)unused;
    watch_of(tid);
}

static void note_owner(pid_t tid, enum thread_owner owner) {
    struct watch *watch = watch_of(tid);
    if (watch) watch_set_owner(watch, owner);
}

/* The folder's number of links follows that of the threads, and is cheaper than its list. */
static void find_threads(void) {
    struct stat tasks = {0};
    fstat(sampler.tasks, &tasks);
    uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
    if (tasks.st_nlink != sampler.task_links || now_ns - sampler.scan_ns > SCAN_PERIOD_NS) {
        if (sampler.filters) is_still_allowed();
        probe_list(sampler.tasks, add_task, NULL);
        sampler.task_links = tasks.st_nlink;
        sampler.scan_ns = now_ns;
        tracer.sampler_cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    }
    births_take(note_owner);
}

static bool can_go_on(void) {
    if (sampler.record.mode == SAMPLING_TIMER && !timer_has_signal())
        sampler.record.refusal = REFUSAL_SIGNAL;
    if (!sampler.filters && prctl(PR_GET_SECCOMP) > 0) is_still_allowed(); /* a quicker test */
    return !sampler.record.refusal && !tracer.off;
}

static void serve(uint32_t ticket) {
    if (ticket == sampler.service.served_ticket) return;
    watches_flush();
    tracer.sampler_cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    service_done(&sampler.service, ticket);
}

static bool end_watch(struct watch *watch) {
    (void)watch;
    return false;
}

static void sample_while_possible(void) {
    while (can_go_on()) {
        uint32_t seen = sampler.wakeup.sequence, ticket = sampler.service.last_ticket;
        watches_pause(!window_is_open(false));
        find_threads();
        watches_visit(look_at);
        serve(ticket);
        sampler.calm_rounds = MIN(sampler.calm_rounds + 1, CALM_ROUNDS);
        uint64_t stride = sampler.calm_rounds == CALM_ROUNDS ? CALM_STRIDE : 1;
        futex_wait(&sampler.wakeup, seen, stride * probe_pause_ns(sampler.period_ns));
    }
    watches_visit(end_watch);
}

static bool prepare(void) {
    if (!this_thread.state || !tracer_unshare_descriptors())
        sampler.record.refusal = REFUSAL_THREAD;
    if (sampler.record.refusal || !trial_passes(&sampler.record)) return false;
    sampler.filters = trial_filters();
    sampler.tasks = open("/proc/self/task", O_RDONLY | O_CLOEXEC);
    prctl(PR_SET_TIMERSLACK, 1); /* or it would often wake together with a thread that sleeps */
    births_take(note_owner);
    sampler.record.start_ns = early_take_over() ?: clock_read_ns(CLOCK_MONOTONIC);
    return true;
}

static void record_sampling(void) {
    definitions_add(&(struct record){.kind = RECORD_SAMPLING, .sampling = sampler.record});
}

/* Once sampling has had to stop, each period of the process counts as one lost sample. The thread
 * stays, since the collector counts on the number of the tracer's own. */
static void *sampler_main(void *unused) {
    thread_become_own("clprof-sampler");
    bool began = prepare();
    early_end();
    record_sampling();
    if (began) sample_while_possible();
    uint64_t stopped_ns = clock_read_ns(CLOCK_MONOTONIC), lost = tracer.lost_samples;
    for (;;) {
        uint32_t seen = sampler.wakeup.sequence;
        if (began)
            tracer.lost_samples =
                lost + (clock_read_ns(CLOCK_MONOTONIC) - stopped_ns) / sampler.period_ns;
        serve(sampler.service.last_ticket);
        futex_wait(&sampler.wakeup, seen, MILLISECONDS(3600000));
    }
    return unused;
}

static void start(void) {
    const struct settings *settings = &tracer.settings;
    if (!settings->host_rate) return early_end();
    sampler.record = (struct sampling_record){1, settings->host_mode, .rate = settings->host_rate};
    sampler.period_ns = settings_host_period_ns(settings);
    if (settings->host_mode == SAMPLING_TIMER && !timer_take_signal())
        sampler.record.refusal = REFUSAL_SIGNAL;
    int error = tracer_start_thread(&sampler.service.thread, sampler_main, NULL);
    sampler.has_thread = !error;
    if (!error) return;
    sampler.record.refusal = REFUSAL_THREAD;
    sampler.record.detail = (uint32_t)error;
    record_sampling();
}

static void flush(void) {
    if (!sampler.has_thread) return;
    uint32_t ticket = ++sampler.service.last_ticket;
    futex_wake(&sampler.wakeup);
    service_wait(&sampler.service, ticket, FLUSH_TIMEOUT_NS);
}

static void after_fork(void) {
    memset(&sampler, 0, sizeof sampler);
    watches_after_fork();
    births_after_fork();
    timers_after_fork();
}

BACKEND(.load = early_load, .start = start, .flush = flush, .after_fork = after_fork);
