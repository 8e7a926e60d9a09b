/* Any number of events in a fixed number of spans. While they fit, each event is a span. Past that,
 * the events of a track that are shorter than the grain, and start in the same grain of time,
 * become one span; the grain doubles until all fits. Counts and times stay exact. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct span {
    uint64_t start_ns, end_ns;
    uint64_t count, total_ns;
    uint64_t longest_ns;
    const void *longest; /* what the longest event was */
    uint64_t lead_ns;    /* of a single command: from its enqueue call to its start */
    bool mixed;          /* some event was something else */
};

struct spans {
    GPtrArray *tracks; /* a GArray of struct span for each */
    size_t limit, count;
    unsigned grain_bits; /* the grain is 2 to this power, in nanoseconds */
    bool summarised;
};

/* `limit` must be at least twice the number of tracks. */
void spans_start(struct spans *spans, size_t limit);
void spans_clear(struct spans *spans);

/* The track belongs to `spans`. */
GArray *spans_add_track(struct spans *spans);

/* Events may come in any order. */
void spans_add(struct spans *spans, GArray *track, const void *what, uint64_t start_ns,
               uint64_t end_ns, uint64_t lead_ns);

/* Leaves at most `limit` spans, each track's in order of start. */
void spans_finish(struct spans *spans);
