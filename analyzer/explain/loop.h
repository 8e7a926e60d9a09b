/* Finds a process's repeating phase. The first pass picks a site that comes once in each iteration;
 * the second measures from one of its starts to the next. */
#ifndef CLPROF_ANALYZER_EXPLAIN_LOOP_H
#define CLPROF_ANALYZER_EXPLAIN_LOOP_H

#include "analyzer/explain/ledger.h"

/* With fewer, there is no second period after the first to compare with. */
enum { LEAST_ITERATIONS = 4 };

struct loop_site {
    uint64_t count, time_ns;
    bool is_marker;
    uint64_t first_ns, last_ns; /* entries of its calls */
};

/* The process so far, at the start of an iteration. */
struct loop_mark {
    uint64_t iteration, time_ns, commands;
    uint64_t part_ns[PART_COUNT];
};

struct loop {
    struct loop_site *sites;   /* by id */
    struct loop_site *threads; /* by id: its starts of the marker since `first` */
    uint32_t thread_count;
    uint32_t marker;   /* the site that stands for all with is_marker, or 0 */
    uint64_t commands; /* so far: the caller counts them */
    bool warming_up;   /* set by the caller when something is compiled for the first time */
    bool is_running;   /* the marker has started, and has starts still to come */
    struct loop_mark first, last;
};

static inline void loop_survey(struct loop *loop, uint32_t site_id, uint64_t enter_ns,
                               uint64_t duration_ns) {
    struct loop_site *site = &loop->sites[site_id];
    if (!site->count++ || enter_ns < site->first_ns) site->first_ns = enter_ns;
    site->last_ns = MAX(site->last_ns, enter_ns);
    site->time_ns += duration_ns;
}

void loop_choose_marker(struct loop *loop, const struct trace *trace);

/* The marker starts now. */
void loop_mark(struct loop *loop, const struct ledger *ledger, uint32_t thread);

/* `work_end_ns` is the end of the last command or MPI call. */
struct phases loop_phases(const struct loop *loop, uint64_t start_ns, uint64_t work_end_ns,
                          uint64_t end_ns);

#endif
