#include "preload/opencl/watch.h"

struct watch watches[1 << WATCH_BITS];

void watch_releasing(const void *handle) {
    struct watch *watch = watch_of(handle);
    if (watch->watched == handle) watch->released = handle;
}

void watch_releasing_event(const struct dispatch *next, cl_event event) {
    struct watch *watch = watch_of(event);
    if (watch->watched != event || !event) return;
    watch->queue = watch_queue_of(next, event);
    watch->released = event;
}

struct queue *watch_queue_of(const struct dispatch *next, cl_event event) {
    if (watch_saw_release(event)) return watch_of(event)->queue;
    return queues_find(queue_handle_of(next, event));
}
