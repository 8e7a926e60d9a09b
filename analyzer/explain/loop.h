/* Measures a process's main loop, from one start of an iteration to the next. */
#pragma once

#include "analyzer/explain/head.h"

/* A thread's starts of the head in the repeating phase. */
struct loop_thread {
    uint64_t count, first_ns, last_ns;
    struct range iterations;
    uint64_t wait_end_ns; /* of the wait that ends its iteration; UINT64_MAX before that */
};

/* The process so far, at the start of an iteration. */
struct iteration {
    uint64_t iteration, time_ns, commands;
    uint64_t part_ns[PART_COUNT];
};

struct loop {
    struct head head;
    struct loop_thread *threads; /* by id */
    uint32_t thread_count;
    uint64_t commands; /* so far: the caller counts them */
    bool warming_up;   /* set by the caller when something is compiled for the first time */
    bool is_running;   /* the head has started, and has starts still to come */
    struct iteration first, last;
    struct phases starts; /* only its starts_ns, with their count and stride */
};

/* For each command and call as it starts. */
void loop_take(struct loop *loop, const struct breakdown *breakdown, enum role role,
               const struct event *event);

/* `work_end_ns` is the end of the last command or MPI call. */
struct phases loop_phases(const struct loop *loop, uint64_t start_ns, uint64_t work_end_ns,
                          uint64_t end_ns);
