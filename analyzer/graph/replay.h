/* Goes through the steps of all of a job's processes in order of time, and tells at the end of each
 * MPI call which requests of other processes it has met. */
#pragma once

#include "analyzer/graph/clock.h"
#include "analyzer/graph/match.h"

struct mpi_call {
    uint32_t lane, thread;
    const struct term *term;
    bool selected;
    uint64_t own_enter_ns; /* on the lane's clock */
    int64_t enter_ns, exit_ns;
    GPtrArray *requests; /* struct request: those whose end it learnt of */
};

/* Any function may be NULL. */
struct listener {
    void *data;
    /* Of STEP_WORK and STEP_RESUME. */
    void (*step)(void *data, uint32_t lane, int64_t time_ns, const struct step *step);
    void (*post)(void *data, const struct request *request, const struct step *step);
    /* At its exit, or a little later if a partner that it cannot have done without is late by the
     * clocks' error. */
    void (*call)(void *data, const struct mpi_call *call);
    void (*met)(void *data, const struct meeting *meeting);
};

/* `lanes` holds struct steps, by rank, and there is a clock for each. */
void replay(const GPtrArray *lanes, const struct clock *clocks, const struct listener *listeners,
            size_t listener_count);
