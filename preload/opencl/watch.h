/* Handles that the tracer asks the driver about when a blocking call has returned. A callback may
 * have released them by then. The tracer cannot retain them beforehand, because only the call shows
 * that they are valid. Any thread may call.
 *
 * A handle whose slot another one takes meanwhile is no longer watched. */
#pragma once

#include "preload/opencl/queues.h"

enum { WATCH_BITS = 10 };

struct watch {
    const void *_Atomic watched, *_Atomic released;
    struct queue *_Atomic queue; /* of the released one, if that is an event */
};

INTERNAL struct watch watches[1 << WATCH_BITS];

static inline struct watch *watch_of(const void *handle) {
    return &watches[handle_hash(handle, WATCH_BITS)];
}

static inline void watch_begin(const void *handle) {
    struct watch *watch = watch_of(handle);
    RELAXED_STORE(watch->released, NULL);
    RELAXED_STORE(watch->watched, handle);
}

static inline bool watch_saw_release(const void *handle) {
    return watch_of(handle)->released == handle;
}

/* Spares a later release of an event its query. */
static inline void watch_end(const void *handle) {
    RELAXED_STORE(watch_of(handle)->watched, NULL);
}

/* The hooks before a release, the last or not. */
void watch_releasing(const void *handle);
void watch_releasing_event(const struct dispatch *next, cl_event event);

/* Of a watched event. NULL for a user event. */
struct queue *watch_queue_of(const struct dispatch *next, cl_event event);
