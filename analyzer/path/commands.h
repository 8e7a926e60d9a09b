/* When a command starts and ends. */
#pragma once

#include "analyzer/path/process.h"

/* Gives it its moment, once all that it needs is resolved. */
void command_resolve(struct model_process *process, struct node *node);

/* The end of the recent command that ended last by then, of that queue or with 0 of any; or NULL.
 */
const struct node *command_ended_by(const struct model_process *process, int64_t time_ns,
                                    uint32_t queue, int64_t enqueued_by_ns);

/* Whether something at `cause_ns` accounts for most of a delay. */
static inline bool explains(int64_t cause_ns, int64_t from_ns, int64_t to_ns) {
    return cause_ns <= to_ns && cause_ns >= to_ns - (to_ns - from_ns) / 4;
}

/* What a cut hides of that time behind the latest kernels. */
static inline double hidden_ns(struct model_process *process, unsigned column, double share,
                               int64_t from_ns, int64_t to_ns) {
    return credit_take(&process->kernels, column,
                       share * (double)(to_ns - MAX(from_ns, process->kernels_end_ns)));
}
