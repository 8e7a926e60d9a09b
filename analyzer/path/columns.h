/* What a replay is asked, and what it answers. */
#pragma once

#include "analyzer/path/moment.h"
#include "analyzer/path/scenario.h"
#include "analyzer/path/trail.h"
#include "analyzer/profile/profile.h"

/* What is taken for true where a trace does not tell. The first three differ on whether a thread's
 * time between two calls was spent waiting for another thread. */
enum assumption {
    ASSUME_LIKELY,  /* if the samples show it blocked; without samples, if the other one ended */
    ASSUME_LOOSE,   /* unless the samples show it running */
    ASSUME_TIGHT,   /* it needed the other, and all of its own time too, even between MPI polls */
    ASSUME_OVERLAP, /* as the first, but any device can run two kernels at once */
    ASSUMPTIONS
};

/* What one column of each moment is for. */
struct model_column {
    const struct scenario *scenario;
    enum assumption assumption;

    /* Results. */
    double wall_ns;                    /* of the longest process */
    double mean_gain_ns, most_gain_ns; /* of the processes */
};

struct model {
    const struct profile *profile;
    const GPtrArray *histories;   /* in the order of the profile's processes */
    struct model_column *columns; /* only the first one's `changes` count, and for all */
    unsigned column_count;
    struct trail *trail; /* of the first column; or NULL */

    /* Results. */
    double saved_ns;  /* the time that the first column takes off all work, whether that is on the
                         path or not */
    uint64_t unknown; /* dependencies that were past a limit, or on what is not in the trace */
};
