/* The analysis of a run's critical path, and the model's predictions. */
#pragma once

#include "analyzer/path/what_if.h"

struct path {
    GPtrArray
        *histories; /* struct history; once concluded, in the order of the profile's processes */
    /* These are NULL unless the model covers the run. A JSON profile has no trail. */
    GPtrArray *rows, *caveats;
    struct trail *trail;
    struct prediction *prediction; /* or NULL */
};

extern const struct analysis path_analysis;

/* NULL when there is no critical path. */
const struct path *path_of(const struct profile *profile);

/* The most that each scenario would take off a process's wall time, as a mean. False when the model
 * cannot tell. */
bool path_gains(const struct profile *profile, struct scenario *const *scenarios, guint count,
                double *gains_ns);

/* A stretch of the critical path, on the clock that all processes share. */
struct path_piece {
    guint process;
    enum path_kind kind;
    const struct site *site; /* of host time: the call that ends it */
    bool is_launch;          /* the driver's time before its command starts */
    int64_t from_ns, to_ns;
};

/* From the last to the first. */
void path_each_piece(const struct profile *profile,
                     void (*visit)(void *data, const struct path_piece *piece), void *data);
