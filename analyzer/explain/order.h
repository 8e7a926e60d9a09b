/* Puts a trace's commands and calls in the order of their start, in bounded memory.
 *
 * A record is written when its subject has ended, and ring by ring. This holds back just what a
 * later record could precede, which the horizon of an earlier pass over the same events tells. */
#ifndef CLPROF_ANALYZER_EXPLAIN_ORDER_H
#define CLPROF_ANALYZER_EXPLAIN_ORDER_H

#include "analyzer/explain/clocks.h"
#include "analyzer/explain/horizon.h"

/* Steps held back at once. With more, the earliest go on, and later ones may come out of order. */
enum { ORDER_WINDOW = 1 << 18 };

enum step_kind {
    STEP_COMMAND,  /* runs on a device */
    STEP_UNTIMED,  /* is enqueued, and runs nobody knows when */
    STEP_CALL,     /* a host call, or the call of a blocking command */
    STEP_TIMELINE, /* `site` is the new enum timeline_state */
};

struct step {
    uint64_t start_ns, end_ns; /* host times */
    uint32_t site, thread, queue;
    uint8_t kind;
    bool selected, failed;
    /* Of STEP_COMMAND. */
    uint64_t enter_ns, return_ns;
    uint64_t device_start_ns, duration_ns, submitted_for_ns; /* by the device's clock */
};

typedef void step_function(void *context, const struct step *step);

struct order;

/* The clocks and the horizon must be finished, and outlive it. */
struct order *order_new(struct clocks *clocks, const struct horizon *horizon, step_function *take,
                        void *context);
void order_free(struct order *order);

void order_add(struct order *order, const struct event *event);
void order_finish(struct order *order);

#endif
