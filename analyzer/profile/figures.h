/* The figures of a row of a profile. All are integers, so that they merge to the same result in any
 * order. */
#pragma once

#include "analyzer/base/units.h"
#include "format/total.h"

#include <glib.h>

/* The figures that merge by addition. */
#define FIGURE_SUMS(X)                                                                             \
    X(calls)        /* of the function, errors included */                                         \
    X(errors)       /* calls that returned an error */                                             \
    X(host_ns)      /* inside those calls */                                                       \
    X(count)        /* commands enqueued successfully; for a host call, the calls */               \
    X(untimed)      /* of count: enqueued with no event */                                         \
    X(failed)       /* of count: ended with an error status */                                     \
    X(invalid)      /* of count: stamps that cannot be true */                                     \
    X(unfinished)   /* of count: pending when the trace ends */                                    \
    X(bytes)        /* moved, allocated or released */                                             \
    X(delay_ns)     /* START less QUEUED of the timed commands, stalls included */                 \
    X(stall_ns)     /* the driver's stalls before launches, filled in by an analysis */            \
    X(first_count)  /* first timed commands: one for each site, thread and process */              \
    X(first_ns)     /* their durations, which `time` includes */                                   \
    X(inferred)     /* of the timed: those worked out from the host's clock */                     \
    X(inferred_ns)  /* their durations, which `time` includes */                                   \
    X(estimated)    /* of untimed: those whose site has timed commands to estimate from */         \
    X(estimated_ns) /* their estimated time */

struct figures {
#define X(name) uint64_t name;
    FIGURE_SUMS(X)
#undef X
    uint64_t min_rate, max_rate;  /* bytes a second, of single transfers in the timeline; or 0 */
    uint64_t best_rate, floor_ns; /* of the device, for such commands, if it was calibrated */
    uint64_t order;               /* the lowest site id, which tells what was used first */
    unsigned __int128 margin_squared; /* see figures_margin_ns() */
    struct total time; /* device durations of timed commands; host durations of host calls */
};

void figures_merge(struct figures *into, const struct figures *from);
/* The same without the histogram. */
void figures_add(struct figures *into, const struct figures *from);

static inline bool figures_are_estimate(const struct figures *figures) {
    return figures->estimated || figures->inferred;
}

/* Measured plus estimated time. Mark it if it is an estimate, or lacks `invalid` times. */
static inline uint64_t figures_total_ns(const struct figures *figures) {
    return figures->time.sum_ns + figures->estimated_ns;
}

static inline uint64_t figures_estimated_part_ns(const struct figures *figures) {
    return figures->estimated_ns + figures->inferred_ns;
}

uint64_t figures_mean_ns(const struct figures *figures);

/* The time between enqueue and start, summed, without the driver's stalls. */
static inline uint64_t figures_queue_delay_ns(const struct figures *figures) {
    return figures->delay_ns - MIN(figures->delay_ns, figures->stall_ns);
}

/* The total as text, with ~ before an estimate, > before one that lacks invalid times, and "-" when
 * nothing was timed. */
struct figure_text figures_total_text(const struct figures *figures);
#define TOTAL(figures) (figures_total_text(figures).text)

void figures_note_rate(struct figures *figures, uint64_t bytes, uint64_t duration_ns);

/* Half the width of the 95% interval around figures_total_ns(). */
uint64_t figures_margin_ns(const struct figures *figures);

/* A typical duration: the mean without first launches, and without a fifth at each end. */
uint64_t figures_steady_ns(const struct figures *figures);
/* Half the width of its 95% interval, where commands went untimed. */
uint64_t figures_steady_margin_ns(const struct figures *figures);
