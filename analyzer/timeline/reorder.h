/* A reorder buffer: holds events, and gives them back in the order of their start.
 *
 * The events of one lane, such as a queue or a thread, mostly come in order. They are linked into
 * sorted lists, and only the lists' heads are in a heap. */
#pragma once

#include "analyzer/timeline/event.h"

enum {
    REORDER_LANES = 128,
    /* Events held at once. With more, the earliest go on, and later ones may come out of order. */
    REORDER_WINDOW = 1 << 18,
};

struct reorder *reorder_new(void);
void reorder_free(struct reorder *reorder);

/* Holds a copy of the event that starts then. Returns it, for the caller to change the rest. */
struct event *reorder_hold(struct reorder *reorder, unsigned lane, const struct event *event,
                           uint64_t start_ns);

/* The earliest event, if it starts by then; else NULL. It lasts until the next call of either. */
const struct event *reorder_next(struct reorder *reorder, uint64_t until_ns);
