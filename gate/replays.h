/* Captures the launches that whole runs leave undecided, from both sides, and replays them in
 * turns. */
#pragma once

#include "analyzer/compare/rows.h"
#include "gate/runs.h"

/* An empty table for struct comparison. */
GHashTable *replays_new(void);

/* Takes up as many of the comparison's `to_replay` as one more run of each side can capture, and
 * gives each an entry in its `replays`. */
void replays_add(const struct runner *runner, const struct comparison *comparison, uint64_t end_ns);
