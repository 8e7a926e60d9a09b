/* Replays a run under several scenarios at once. docs/critical-path.md describes the model. */
#pragma once

#include "analyzer/path/moment.h"
#include "analyzer/path/scenario.h"
#include "analyzer/path/trail.h"
#include "analyzer/profile/profile.h"

/* Whether a stretch in which another thread made a call was spent waiting for that. */
enum coupling {
    COUPLING_LIKELY, /* if the samples show it blocked; without samples, if the other one ended */
    COUPLING_LOOSE,  /* unless the samples show it running */
    COUPLING_TIGHT,  /* it needed that call, and all of its own time too */
    COUPLINGS
};

/* What one column of each moment is for. */
struct variant {
    const struct scenario *scenario;
    enum coupling coupling;

    /* Results. */
    double wall_ns;                    /* of the longest process */
    double mean_gain_ns, most_gain_ns; /* of the processes */
};

struct model {
    const struct profile *profile;
    const GPtrArray *histories; /* in the order of the profile's processes */
    struct variant *columns;    /* only the first one's `changes` count, and for all */
    unsigned column_count;
    struct trail *trail; /* of the first column; or NULL */

    /* Results. */
    double saved_ns;  /* the time that the first column takes off all work, whether that is on the
                         path or not */
    uint64_t unknown; /* dependencies that were past a limit, or on what is not in the trace */
};

void model_run(struct model *model);
