/* Reads the figures of any thread's node while that thread runs on. Call under the lock. */
#pragma once

#include "timers/tree.h"

/* A node's figures since its creation, at one moment. */
struct reading {
    uint64_t figures[FIGURES];
    uint64_t open_ticks;
    bool running;
};

struct reading engine_read(const struct node *node);

/* Its figures since the latest reset. */
struct engine_row engine_read_row(const struct node *node, double ns_per_tick);

/* The latest of its visits that have ended since then. */
struct latest_visit engine_latest_visit(const struct node *node);

/* Its shortest and longest visit outside the trace's pauses, in nanoseconds; 0 without any. */
struct range engine_traced_extremes(const struct node *node, double ns_per_tick);

/* Extremes cannot be subtracted, so a thread calls this when it notices a reset or a pause. It adds
 * the recent extremes to those that they belong to, and starts them afresh. */
void engine_flush_recent(struct timers *timers);
