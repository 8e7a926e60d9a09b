/* Finds a process's repeating phase. The first pass picks the loop's head, a site that comes once
 * in each iteration; the second measures from one of its starts to the next. */
#pragma once

#include "analyzer/explain/breakdown.h"
#include "analyzer/timeline/event.h"
#include "analyzer/trace/trace.h"

/* With fewer, there is no second period after the first to compare with. */
enum { LEAST_ITERATIONS = 4 };

struct range {
    uint64_t first, last;
};

struct loop_site {
    uint64_t count, time_ns;
    bool is_head;
    struct range events; /* by their place in the trace, which a delay or a pause does not warp */
};

/* A thread's starts of the head in the repeating phase. */
struct loop_thread {
    uint64_t count, first_ns, last_ns;
    struct range iterations;
};

/* The process so far, at the start of an iteration. */
struct iteration {
    uint64_t iteration, time_ns, commands;
    uint64_t part_ns[PART_COUNT];
};

struct loop {
    struct loop_site *sites;     /* by id */
    struct loop_thread *threads; /* by id */
    uint32_t thread_count;
    uint32_t head;     /* the site that stands for all with is_head, or 0 */
    uint64_t commands; /* so far: the caller counts them */
    bool warming_up;   /* set by the caller when something is compiled for the first time */
    bool is_running;   /* the head has started, and has starts still to come */
    struct iteration first, last;
};

/* Takes each command and MPI call of the first pass. */
void loop_survey(struct loop *loop, const struct event *event, uint64_t duration_ns);
void loop_choose_head(struct loop *loop, const struct trace *trace);

/* The head starts now. */
void loop_start_iteration(struct loop *loop, const struct breakdown *breakdown, uint32_t thread);

/* `work_end_ns` is the end of the last command or MPI call. */
struct phases loop_phases(const struct loop *loop, uint64_t start_ns, uint64_t work_end_ns,
                          uint64_t end_ns);
