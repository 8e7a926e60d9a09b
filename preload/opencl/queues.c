#include "preload/opencl/queues.h"

#include "preload/core/collector.h"

enum { REMEMBERED = 256 }; /* retired queues */

struct queue *_Atomic queues, *_Atomic busy_queues;
atomic_bool queues_any_forgotten;

static struct lock lock; /* for changes to the lists, and for reusing a queue */
static struct {
    struct queue *oldest, *newest;
    size_t count;
} retired;

/* By its first queue, a driver has registered the exit handlers that tear it down. Handlers are
 * called newest first, so one that is registered now still finds the driver whole. */
static void poll_before_driver_exits(cl_command_queue handle) {
    static const void *_Atomic drivers[16];
    const void *driver = *(void **)handle; /* its dispatch table, by cl_khr_icd */
    for (size_t i = 0; i < LENGTH(drivers); i++) {
        const void *seen = NULL;
        if (atomic_compare_exchange_strong(&drivers[i], &seen, driver))
            atexit(collector_stop_polling);
        if (!seen || seen == driver) return;
    }
}

void queue_set_busy(struct queue *queue, bool busy) {
    lock_acquire(&lock);
    struct queue *next = busy ? busy_queues : queue->next_busy;
    struct queue *previous = busy ? NULL : queue->previous_busy;
    queue->next_busy = next;
    queue->previous_busy = previous;
    if (next) next->previous_busy = busy ? queue : previous;
    *(previous ? &previous->next_busy : &busy_queues) = busy ? queue : next;
    lock_release(&lock);
}

void queue_retain(struct queue *queue) {
    if (queue) queue->references++;
}

void queue_release(struct queue *queue) {
    if (queue && queue->references) queue->references--;
}

static bool is_unused(const struct queue *queue) {
    return !queue->references && !queue->pending.capacity;
}

void queue_retire(struct queue *queue) {
    lock_acquire(&lock);
    if (is_unused(queue) && !queue->is_retired) {
        queue->is_retired = true;
        *(retired.count++ ? &retired.newest->next_retired : &retired.oldest) = queue;
        retired.newest = queue;
    }
    lock_release(&lock);
}

/* One that has come into use again only leaves the list. */
static struct queue *take_retired(void) {
    while (retired.count > REMEMBERED) {
        struct queue *queue = retired.oldest;
        retired.oldest = queue->next_retired;
        retired.count--;
        queue->is_retired = false;
        if (!is_unused(queue)) continue;
        queues_any_forgotten = true;
        if (queues_find(queue->handle) == queue) handles_set(HANDLE_QUEUE, queue->handle, NULL);
        return queue;
    }
    return NULL;
}

static struct queue *new_queue(void) {
    struct queue *queue = aligned_alloc(CACHE_LINE, sizeof *queue);
    if (!queue) return NULL;
    memset(queue, 0, sizeof *queue);
    queue->next = queues;
    queues = queue;
    return queue;
}

static struct queue *take_queue(cl_command_queue handle) {
    lock_acquire(&lock);
    struct queue *earlier = queues_find(handle);
    struct queue *queue = earlier && queue_is_idle(earlier) ? earlier : take_retired();
    if (queue || (queue = new_queue())) queue->references = 1;
    lock_release(&lock);
    return queue;
}

struct queue *queues_add(const struct dispatch *next, cl_command_queue handle, cl_context context,
                         cl_device_id device, cl_command_queue_properties properties) {
    struct queue *queue = take_queue(handle);
    if (!queue) {
        tracer_count_loss();
        return NULL;
    }
    queue->handle = handle;
    queue->dispatch = dispatch_shorten(next);
    queue->context = context;
    queue->device_handle = device;
    queue->device = device ? device_define(next, device) : (struct device){0};
    queue->timing_cost.least_ns = (double)queue->device.event_ns;
    queue->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->profiled = properties & CL_QUEUE_PROFILING_ENABLE;
    queue->profiling_hidden = queue->list_replaced = false;
    queue->pending.last_number = queue->pending.over_number = 0;
    queue_define(queue);
    handles_set(HANDLE_QUEUE, handle, queue);
    poll_before_driver_exits(handle);
    return queue;
}

struct queue *queues_adopt(const struct dispatch *next, cl_command_queue handle) {
    if (!handle) return NULL;
    struct queue *queue = queues_add(
        next, handle,
        QUERY_VALUE(cl_context, next, clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT),
        QUERY_VALUE(cl_device_id, next, clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE),
        QUERY_VALUE(cl_bitfield, next, clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES));
    if (queue) queue->references = INT32_MAX; /* there is no telling which release is its last */
    return queue;
}

uint32_t queue_define(struct queue *queue) {
    struct record record = {
        .kind = RECORD_QUEUE,
        .queue = {definitions_new_id(RECORD_QUEUE), queue->device.id, queue->out_of_order}};
    if (record.id) definitions_add(&record);
    queue->id = record.id;
    return record.id;
}

void queues_after_fork(void) {
    for (struct queue *queue = queues; queue; queue = queue->next) {
        queue->id = 0;
        queue->is_retired = false;
    }
    busy_queues = NULL;
    retired.count = 0;
    lock_release(&lock);
}
