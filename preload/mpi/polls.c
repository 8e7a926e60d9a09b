#include "preload/mpi/polls.h"

#include <stdlib.h>
#include <sys/resource.h>

enum {
    LOOP_NS = 2000, /* between two polls, so much is the loop's own */
    /* Interrupts look like work, so a run may hold this share of it, in pieces up to this long. */
    EXCUSED_SHARE = 16,
    MAX_EXCUSED_NS = 1000000,
    /* The kernel's timer slack makes every sleep longer than the first. */
    MIN_SLEEP_NS = 40000,
    MAX_SLEEP_NS = 20000000,
    MAX_SLEEP_CPU_NS = 100000,
    /* A run that finds nothing and is shorter than this is only in its functions' totals. */
    MIN_RECORDED_NS = 50000,
};

struct usage {
    uint64_t ticks, cpu_ns;
    long sleeps;
};

struct poll_run {
    uint64_t queries; /* 0: there is no run, and only the last two fields hold */
    uint64_t enter_ticks, return_ticks, excused_ns;
    uint64_t calls;        /* of the thread, as of the last poll */
    uint32_t site, thread; /* once it is long enough to be recorded */
    struct usage usage;    /* from at most MIN_SLEEP_NS before return_ticks */
    uint64_t probed;
};

static THREAD_LOCAL struct poll_run *run;
static pthread_key_t exit_key;
static bool has_exit_key;
static double ns_per_tick;

static uint64_t elapsed_ns(uint64_t from_ticks, uint64_t to_ticks) {
    return to_ticks > from_ticks ? clock_to_ns(to_ticks - from_ticks, ns_per_tick) : 0;
}

static void end_run(void) {
    if (run->queries && run->site) {
        struct call_record call = {.site = run->site,
                                   .thread = run->thread,
                                   .enter_ns = run->enter_ticks,
                                   .duration_ns = run->return_ticks - run->enter_ticks,
                                   .value = run->queries};
        thread_emit(thread_self(), &(struct ring_slot){RECORD_CALL, .call = {call}});
    }
    run->queries = 0;
}

static void at_thread_exit(void *state) {
    if (run) end_run();
    run = NULL;
    free(state);
}

void polls_start(void) {
    ns_per_tick = clock_ns_per_tick();
    has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
}

void polls_after_fork(void) {
    run = NULL;
}

void polls_interrupt(void) {
    if (!run) return;
    end_run();
    run->probed = 0;
}

static struct usage read_usage(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    return (struct usage){clock_ticks(), cpu_ns, usage.ru_nvcsw};
}

static bool excuse(uint64_t work_ns) {
    run->excused_ns += work_ns;
    return work_ns <= MAX_EXCUSED_NS &&
           run->excused_ns <= elapsed_ns(run->enter_ticks, run->return_ticks) / EXCUSED_SHARE;
}

/* Whether the thread has done no work since its last poll. It may have slept or been preempted. */
static bool has_idled(void) {
    uint64_t gap_ns = elapsed_ns(run->return_ticks, clock_ticks());
    if (gap_ns <= LOOP_NS) return true;
    if (gap_ns < MIN_SLEEP_NS) return excuse(gap_ns);
    struct usage before = run->usage;
    run->usage = read_usage();
    uint64_t used_ns = run->usage.cpu_ns - before.cpu_ns;
    uint64_t work_ns = used_ns - MIN(used_ns, elapsed_ns(before.ticks, run->return_ticks));
    if (run->usage.sleeps == before.sleeps) return excuse(MAX(work_ns, LOOP_NS));
    return gap_ns <= MAX_SLEEP_NS &&
           (work_ns <= MIN(gap_ns / 2, MAX_SLEEP_CPU_NS) || excuse(work_ns));
}

void polls_before(const struct call *call) {
    if (!run) {
        run = calloc(1, sizeof *run);
        if (run && has_exit_key) pthread_setspecific(exit_key, run);
    } else if (run->queries &&
               !(call->recorded && call->thread->calls == run->calls + 1 && has_idled())) {
        end_run();
    }
}

bool polls_probe_is_new(uint64_t envelope) {
    if (!run) return true;
    bool is_new = run->probed != envelope;
    run->probed = envelope;
    return is_new;
}

/* The stack can be taken only during a poll, and whether another will come is not known. */
static void go_on(struct call *call, struct function *function) {
    run->calls = call->thread->calls;
    run->return_ticks = call->return_ticks;
    if (!run->site && elapsed_ns(run->enter_ticks, run->return_ticks) >= MIN_RECORDED_NS) {
        call_locate(call, function, OP_MPI_POLL);
        const struct site *site = site_get(&call->site, NULL, NULL);
        run->site = site ? site->id : 0;
        run->thread = thread_id(call->thread);
        run->return_ticks = clock_ticks();
    }
    if (elapsed_ns(run->usage.ticks, run->return_ticks) < MIN_SLEEP_NS) return;
    run->usage = read_usage();
    run->return_ticks = run->usage.ticks;
}

void polls_after(struct call *call, struct function *function, bool found) {
    if (!call->recorded) return;
    if (run && !run->queries++) {
        run->enter_ticks = call->enter_ticks;
        run->excused_ns = run->site = 0;
    }
    if (found) {
        if (run) call->enter_ticks = run->enter_ticks;
        call_locate(call, function, OP_MPI_POLL);
        call_record(call, 0, 0, run ? run->queries : 1);
        if (run) run->queries = 0;
    } else if (run) {
        go_on(call, function);
    }
}
