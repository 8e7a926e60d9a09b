/* Reads the timers of all threads while they run on. */
#ifndef CLPROF_TIMERS_SNAPSHOT_H
#define CLPROF_TIMERS_SNAPSHOT_H

#include "timers/threads.h"

/* As in struct engine. */
struct engine_snapshot *engine_snapshot(void);
void engine_reset(void);

/* ---- Under the lock ---- */

struct reading engine_read(const struct node *node);

/* Its figures since the latest reset. */
struct engine_row engine_read_row(const struct node *node, double ns_per_tick);
bool engine_has_figures(const struct engine_row *row);

/* Widens the extremes by the node's visits since its thread last took over the settings. */
void engine_add_recent(struct extremes *extremes, const struct node *node);
void engine_extremes_ns(const struct extremes *extremes, double ns_per_tick, uint64_t *min_ns,
                        uint64_t *max_ns);

/* Moves those recent extremes into the views, before the thread takes over a reset or a pause. */
void engine_settle_extremes(struct timers *timers);

#endif
