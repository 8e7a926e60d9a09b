#include "preload/opencl/reading.h"

#include "preload/core/poller.h"
#include "preload/opencl/releases.h"

enum {
    BATCH = 16, /* commands that are copied out of a list, to be asked about without its lock */
    /* The most that an enqueue reads, and the most unfinished commands that a read after a wait
     * passes on an out-of-order queue. */
    SHORT_READ = 4 * BATCH,
    LONG_READ = 2 * BATCH, /* reading this many is timed as a span of the tracer's cost */
    SHORT_LOOK_AHEAD = 4,
};

/* At the limit it is worth outwaiting a reader that waits for a slow disk, as commands would go
 * untimed. */
#define TIMEOUT_AT_LIMIT_NS MILLISECONDS(1500)

struct read {
    struct queue *queue;
    enum read_reason reason;
    cl_uint awaited_count;
    const cl_event *awaited; /* are over, but only to be compared */
    bool in_order, was_stalled;
    uint32_t count; /* of the commands that it has asked about, in earlier batches */
    struct spent spent;
};

struct batch {
    uint32_t count;
    struct batch_item {
        struct command command;
        cl_int status;
        struct stamps stamps;
    } items[BATCH];
};

static bool is_by_poller(enum read_reason reason) {
    return reason >= READ_BY_POLLER;
}

static bool is_by_enqueue(enum read_reason reason) {
    return reason == READ_BY_ENQUEUE || reason == READ_AT_LIMIT;
}

/* It must be 0 beforehand, since a driver may succeed without filling it in. */
static inline void get_stamp(const struct dispatch *next, cl_event event, cl_profiling_info name,
                             uint64_t *ns) {
    if (NEXT(next, clGetEventProfilingInfo)(event, name, sizeof *ns, ns, NULL)) *ns = 0;
}

/* Some drivers answer with 0, rather than an error, for a command that is not complete. */
static uint64_t end_of(const struct dispatch *next, cl_event event) {
    uint64_t ns = 0;
    get_stamp(next, event, CL_PROFILING_COMMAND_END, &ns);
    return ns;
}

/* ---- Commands without an END. ---- */

static bool was_awaited(const struct read *read, const struct command *command) {
    for (cl_uint i = 0; i < read->awaited_count; i++)
        if (read->awaited[i] == command->event) return true;
    return command->site->key.blocking;
}

/* Nearly always there is nothing to find, so the poller looks only when the queue seems to stand
 * still. It does that within two periods of a wait. */
static uint32_t look_ahead_limit(const struct read *read) {
    if (read->awaited_count || (is_by_poller(read->reason) && read->was_stalled)) return UINT32_MAX;
    return is_by_enqueue(read->reason) ? SHORT_LOOK_AHEAD : 0;
}

/* Whether a command behind this one, which is at `index` in the list, is over. */
static bool later_one_is_over(const struct read *read, uint64_t number, uint32_t index) {
    struct pending *pending = &read->queue->pending;
    for (uint32_t left = look_ahead_limit(read); left && ++index < pending->count; left--) {
        set_in_tracer(true);
        lock_acquire(&pending->lock);
        struct command later = *pending_at(pending, index);
        lock_release(&pending->lock);
        set_in_tracer(false);
        if (was_awaited(read, &later) || end_of(read->queue->dispatch, later.event))
            pending_set_over(pending, later.record.number);
        if (number <= pending->over_number) return true;
    }
    return false;
}

/* A flush changes nothing once the queue has had its last release, which is one itself. As the
 * process ends, only the status can tell a failed command from an unfinished one. */
static bool may_ask_status(const struct read *read, const struct command *command, uint32_t index) {
    const struct queue *queue = read->queue;
    uint64_t number = command->record.number;
    return number <= queue->pending.over_number || was_awaited(read, command) ||
           read->reason >= READ_AT_EXEC || (is_by_poller(read->reason) && !queue->references) ||
           (read->in_order && later_one_is_over(read, number, index));
}

__attribute__((noinline)) static cl_int query_status(struct read *read, struct batch_item *item,
                                                     uint32_t index) {
    const struct dispatch *next = read->queue->dispatch;
    cl_event event = item->command.event;
    cl_int status = CL_QUEUED;
    read->was_stalled |= !read->count && !index;
    if (!may_ask_status(read, &item->command, index)) return status;
    cl_int error = NEXT(next, clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                              sizeof status, &status, NULL);
    if (!error && !status) item->stamps.end_ns = end_of(next, event);
    return error ? error : status;
}

/* ---- One read. ---- */

/* Copies the front of the list. */
static void copy_out(struct pending *pending, struct batch *batch, uint32_t count) {
    lock_acquire(&pending->lock);
    const struct command *commands = pending->commands;
    uint32_t first = pending->first, mask = RELAXED_LOAD(pending->capacity) - 1;
    for (uint32_t i = 0; i < count; i++) batch->items[i].command = commands[(first + i) & mask];
    lock_release(&pending->lock);
    batch->count = count;
}

/* Takes the batch out of the list. What is unfinished goes to the back. */
static void take_out(struct pending *pending, const struct batch *batch, bool any_unfinished) {
    lock_acquire(&pending->lock);
    uint32_t count = RELAXED_LOAD(pending->count) - batch->count;
    pending->first += batch->count;
    for (uint32_t i = 0; any_unfinished && i < batch->count; i++)
        if (batch->items[i].status > CL_COMPLETE)
            *pending_at(pending, count++) = batch->items[i].command;
    RELAXED_STORE(pending->count, count);
    lock_release(&pending->lock);
}

/* The driver may call back into the program, whose calls are to be recorded as any other. Returns
 * the number of unfinished commands met. On an in-order queue the batch ends before the first. */
static uint32_t query_batch(struct read *read, struct batch *batch) {
    const struct dispatch *next = read->queue->dispatch;
    uint32_t unfinished = 0;
    set_in_tracer(false);
    for (struct batch_item *item = batch->items; item < batch->items + batch->count; item++) {
        struct stamps *stamps = &item->stamps;
        cl_event event = item->command.event;
        *stamps = (struct stamps){0};
        get_stamp(next, event, CL_PROFILING_COMMAND_END, &stamps->end_ns);
        item->status = stamps->end_ns ? CL_COMPLETE : query_status(read, item, item - batch->items);
        if (item->status == CL_COMPLETE) {
            get_stamp(next, event, CL_PROFILING_COMMAND_START, &stamps->start_ns);
            get_stamp(next, event, CL_PROFILING_COMMAND_SUBMIT, &stamps->submit_ns);
            get_stamp(next, event, CL_PROFILING_COMMAND_QUEUED, &stamps->queued_ns);
        } else if (item->status > CL_COMPLETE) {
            unfinished++;
            if (read->in_order) batch->count = item - batch->items;
        }
    }
    set_in_tracer(true);
    return unfinished;
}

static void record_batch(struct read *read, struct batch *batch) {
    struct spent *spent = &read->spent;
    if (read->reason == READ_AT_EXIT) spent->count = 0;
    if (spent->count > SPENT_EVENTS - BATCH) releases_spill(spent);
    for (struct batch_item *item = batch->items; item < batch->items + batch->count; item++) {
        if (item->status > CL_COMPLETE) continue;
        if (item->status < 0) item->command.record.state = COMMAND_FAILED;
        call_record_command(&item->command.record, item->status,
                            item->status ? NULL : &item->stamps);
        if (tracer.settings.overhead_permille && !item->status)
            sampling_note_duration(item->command.site, &item->stamps);
        spent->events[spent->count++] = item->command.event;
    }
    read->count += batch->count;
}

/* How many unfinished commands end a read. */
static uint32_t max_unfinished(const struct read *read) {
    if (read->in_order || is_by_enqueue(read->reason)) return 1;
    return is_by_poller(read->reason) || read->awaited_count ? UINT32_MAX : SHORT_READ;
}

static void read_batches(struct read *read) {
    struct pending *pending = &read->queue->pending;
    uint32_t left = RELAXED_LOAD(pending->count), unfinished = 0;
    if (left > SHORT_READ && is_by_enqueue(read->reason)) left = SHORT_READ;
    for (struct batch batch; left; left -= batch.count) {
        copy_out(pending, &batch, MIN(left, BATCH));
        unfinished += query_batch(read, &batch);
        if (!batch.count) return;
        take_out(pending, &batch, unfinished);
        record_batch(read, &batch);
        if (unfinished && unfinished >= max_unfinished(read)) return;
    }
}

/* Takes `reading` after another thread, or gives up. After a wait, what that thread is reading must
 * be in its ring before the program goes on. A stuck one is not waited for again and again. */
static bool wait_for_reader(struct pending *pending, enum read_reason reason) {
    if (reason == READ_BY_ENQUEUE || reason == READ_BY_POLLER) return false;
    uint64_t timeout_ns = reason == READ_AT_LIMIT ? TIMEOUT_AT_LIMIT_NS : PENDING_TIMEOUT_NS;
    if (pending->reader == &this_thread || pending->timed_out_ns >= timeout_ns) return false;
    struct thread *thread = this_thread.state;
    uint64_t start = thread ? thread_cost_clock(thread) : 0;
    bool taken = lock_acquire_within(&pending->reading, timeout_ns);
    if (!taken) pending->timed_out_ns = timeout_ns;
    if (thread) thread_add_cost_span(thread, start);
    return taken;
}

/* A thread of the program releases what it has read, unless that could make it wait for another. */
static void release_spent(struct read *read) {
    if (!is_by_poller(read->reason) &&
        (!RELAXED_LOAD(read->queue->pending.waiters) || releases_backlog > PENDING_HARD_LIMIT))
        releases_make(&read->spent);
    else if (read->reason != READ_AT_EXIT)
        releases_hand_over(&read->spent);
}

static void read_with(struct queue *queue, enum read_reason reason, const cl_event *awaited,
                      cl_uint awaited_count) {
    struct pending *pending = &queue->pending;
    if (!lock_try(&pending->reading) && !wait_for_reader(pending, reason)) return;
    RELAXED_STORE(pending->reader, &this_thread);
    RELAXED_STORE(pending->timed_out_ns, 0);
    struct read read; /* an initializer would clear all of `spent` */
    read.queue = queue;
    read.reason = reason;
    read.awaited = awaited;
    read.awaited_count = awaited_count;
    read.in_order = !RELAXED_LOAD(queue->out_of_order);
    read.was_stalled = false;
    read.count = read.spent.count = 0;
    read.spent.earlier = NULL;
    read.spent.dispatch = queue->dispatch;

    bool samples = tracer.settings.overhead_permille;
    struct thread *timed = samples || pending->count >= LONG_READ ? this_thread.state : NULL;
    uint64_t start = timed ? thread_cost_clock(timed) : 0;
    read_batches(&read);
    RELAXED_STORE(pending->reader, NULL);
    lock_release(&pending->reading);
    release_spent(&read);
    uint64_t ticks = timed ? thread_add_cost_span(timed, start) : 0;
    if (timed && samples && read.count) sampling_note_read(&queue->timing_cost, ticks / read.count);
}

void read_queue(struct queue *queue, enum read_reason reason) {
    if (queue && !queue_is_idle(queue)) read_with(queue, reason, NULL, 0);
}

bool read_without_stamps(struct queue *queue, const cl_event *events, cl_uint count) {
    set_in_tracer(false);
    bool has_end = end_of(queue->dispatch, *events);
    set_in_tracer(true);
    if (!has_end) read_with(queue, READ_AFTER_WAIT, events, count);
    return !has_end;
}

bool read_to_make_space(struct queue *queue) {
    if (pending_total_capacity >= PENDING_SOFT_LIMIT)
        read_queue(queue, pending_may_grow(&queue->pending) ? READ_BY_ENQUEUE : READ_AT_LIMIT);
    return pending_grow_if_full(queue);
}

/* ---- All queues. ---- */

void read_context(cl_context context) {
    FOR_EACH_BUSY (queue) {
        if (queue->context != context) continue;
        read_queue(queue, READ_AFTER_WAIT);
        if (!queue->references) pending_shrink_if_empty(queue);
    }
    if (releases_backlog) poller_release_now();
}

/* At the end of a process, the list's lock may be held below a signal handler for ever. */
static bool is_unlocked_soon(struct pending *pending) {
    if (!lock_acquire_within(&pending->lock, PENDING_TIMEOUT_NS)) return false;
    lock_release(&pending->lock);
    return true;
}

void read_all(enum process_end end) {
    enum read_reason reason = !end ? READ_BY_POLLER : end == END_EXEC ? READ_AT_EXEC : READ_AT_EXIT;
    FOR_EACH_BUSY (queue) {
        if (poller_stopped) return;
        /* While the releaser is stuck, this leaves the events where they count towards the limit.
         */
        bool may_read = end || releases_backlog <= PENDING_HARD_LIMIT;
        if (may_read && !queue_is_idle(queue) && is_unlocked_soon(&queue->pending))
            read_queue(queue, reason);
        if (!end) pending_shrink_if_empty(queue);
    }
    if (releases_backlog && !end) poller_release_soon();
}
