/* Finds a process's repeating phase. The first pass picks a site that comes once in each iteration;
 * the second measures from one of its starts to the next. */
#ifndef CLPROF_ANALYZER_EXPLAIN_LOOP_H
#define CLPROF_ANALYZER_EXPLAIN_LOOP_H

#include "analyzer/explain/ledger.h"

/* With fewer, there is no second period after the first to compare with. */
enum { LEAST_ITERATIONS = 4 };

struct stretch {
    uint64_t first, last;
};

struct loop_site {
    uint64_t count, time_ns;
    bool is_marker;
    struct stretch events; /* by their place in the trace, which a stall or a pause does not warp */
};

/* A thread's starts of the marker in the repeating phase. */
struct loop_thread {
    uint64_t count, first_ns, last_ns;
    struct stretch iterations;
};

/* The process so far, at the start of an iteration. */
struct loop_mark {
    uint64_t iteration, time_ns, commands;
    uint64_t part_ns[PART_COUNT];
};

struct loop {
    struct loop_site *sites;     /* by id */
    struct loop_thread *threads; /* by id */
    uint32_t thread_count;
    uint32_t marker;   /* the site that stands for all with is_marker, or 0 */
    uint64_t commands; /* so far: the caller counts them */
    bool warming_up;   /* set by the caller when something is compiled for the first time */
    bool is_running;   /* the marker has started, and has starts still to come */
    struct loop_mark first, last;
};

static inline void loop_survey(struct loop *loop, uint32_t site_id, uint64_t ordinal,
                               uint64_t duration_ns) {
    struct loop_site *site = &loop->sites[site_id];
    if (!site->count++) site->events.first = ordinal;
    site->events.last = ordinal;
    site->time_ns += duration_ns;
}

void loop_choose_marker(struct loop *loop, const struct trace *trace);

/* The marker starts now. */
void loop_mark(struct loop *loop, const struct ledger *ledger, uint32_t thread);

/* `work_end_ns` is the end of the last command or MPI call. */
struct phases loop_phases(const struct loop *loop, uint64_t start_ns, uint64_t work_end_ns,
                          uint64_t end_ns);

#endif
