/* Puts a trace's commands and calls in the order of their start, in bounded memory.
 *
 * A record is written when its subject has ended, and ring by ring. This holds back just what a
 * later record could precede, which the horizon of an earlier pass over the same events tells. */
#ifndef CLPROF_ANALYZER_EXPLAIN_ORDER_H
#define CLPROF_ANALYZER_EXPLAIN_ORDER_H

#include "analyzer/clocks/clocks.h"
#include "analyzer/explain/horizon.h"
#include "analyzer/explain/step.h"

struct order;

/* The clocks and the horizon must be finished, and outlive it. */
struct order *order_new(struct clocks *clocks, const struct horizon *horizon, steps_function *take,
                        void *context);
void order_free(struct order *order);

void order_add(struct order *order, struct events events);
void order_finish(struct order *order);

#endif
