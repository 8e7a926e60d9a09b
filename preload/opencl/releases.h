/* The tracer's references to events that it has read. A release can block: in Intel's GPU driver,
 * for as long as another thread is in clFinish. So a read releases nothing until it has recorded
 * everything, and where it must not block it leaves that to the releaser's thread. */
#pragma once

#include "preload/core/thread.h"
#include "preload/opencl/dispatch.h"

enum { SPENT_EVENTS = 64 };

/* A reader's own is on its stack, and starts with `earlier` NULL and `count` 0. */
struct spent {
    struct spent *earlier;
    const struct dispatch *dispatch;
    uint32_t count;
    cl_event events[SPENT_EVENTS];
};

/* Moves its events to the heap. */
void releases_spill(struct spent *spent);

/* The driver may call back into the program, whose calls are to be recorded as any other. */
static inline void releases_make_of(const struct spent *spent, uint32_t from, uint32_t to) {
    const struct dispatch *next = spent->dispatch;
    set_in_tracer(false);
    for (uint32_t i = from; i < to; i++) NEXT(next, clReleaseEvent)(spent->events[i]);
    set_in_tracer(true);
}

void releases_make_spilled(struct spent *spilled);

/* Either of these two disposes of all that a reader has gathered. */
static inline void releases_make(struct spent *spent) {
    if (spent->earlier) releases_make_spilled(spent->earlier);
    releases_make_of(spent, 0, spent->count);
}

void releases_hand_over(struct spent *spent);

/* Events that have been handed over, and not yet released. */
INTERNAL _Atomic uint32_t releases_backlog;

/* As in struct backend. */
void releases_make_handed_over(void);
void releases_after_fork(void);
