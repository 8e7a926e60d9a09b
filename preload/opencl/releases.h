/* The tracer's references to events that it has read. A release can block: in Intel's GPU driver,
 * for as long as another thread is in clFinish. So a read releases nothing until it has recorded
 * everything, and where it must not block it leaves that to the releaser's thread. */
#pragma once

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

/* Each disposes of all that a reader has gathered. */
void releases_make(struct spent *spent);
void releases_hand_over(struct spent *spent);

/* Events that have been handed over, and not yet released. */
INTERNAL _Atomic uint32_t releases_backlog;

/* As in struct backend. */
void releases_make_handed_over(void);
void releases_after_fork(void);
