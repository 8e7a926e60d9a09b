#include "preload/opencl/pending.h"

#include "preload/base/sanitizers.h"

/* Capacities count commands, each of which also pins an event of some hundred bytes in the driver.
 * A queue in use always gets the minimum. The last two are for all queues of the process: above the
 * soft limit, a full list is read before it grows and an empty one keeps nothing. */
enum { MIN_CAPACITY = 8, KEPT_CAPACITY = 256, SOFT_LIMIT = 4096, HARD_LIMIT = 96 * 1024 };

enum {
    BATCH = 16, /* commands that are copied out of a list, to be asked about without its lock */
    /* The most that an enqueue reads, and the most unfinished commands that a read after a wait
     * passes on an out-of-order queue. */
    SHORT_READ = 4 * BATCH,
    LONG_READ = 2 * BATCH, /* reading this many is timed as a span of the tracer's cost */
    LIST_ROWS = 64,
};

/* How long to wait for another thread that is reading. It may itself be waiting, in the driver, for
 * a lock that this one holds. At the limit it is worth outwaiting a slow disk, as commands would go
 * untimed. */
#define READER_TIMEOUT_NS MILLISECONDS(100)
#define TIMEOUT_AT_LIMIT_NS MILLISECONDS(1500)

static _Atomic uint32_t total_capacity;

/* ---- The list. ---- */

static inline struct command *at(const struct pending *pending, uint32_t index) {
    return &pending->commands[(pending->first + index) & (RELAXED_LOAD(pending->capacity) - 1)];
}

static bool resize(struct pending *pending, uint32_t capacity) {
    struct command *commands = capacity ? malloc(capacity * sizeof *commands) : NULL;
    if (capacity && !commands) return false;
    for (uint32_t i = 0; commands && i < pending->count; i++) commands[i] = *at(pending, i);
    free(pending->commands);
    total_capacity += capacity - pending->capacity;
    pending->commands = commands;
    pending->capacity = capacity;
    pending->first = 0;
    return true;
}

static bool grow(struct pending *pending) {
    return resize(pending, pending->capacity ? 2 * pending->capacity : MIN_CAPACITY);
}

static bool may_grow(const struct pending *pending) {
    return !pending->capacity || total_capacity + pending->capacity <= HARD_LIMIT;
}

static void shrink_if_empty(struct pending *pending) {
    uint32_t kept = total_capacity > SOFT_LIMIT ? 0 : KEPT_CAPACITY;
    if (pending->count || pending->capacity <= kept || !lock_try(&pending->lock)) return;
    if (!pending->count) resize(pending, kept);
    lock_release(&pending->lock);
}

bool pending_make_space(struct queue *queue) {
    struct pending *pending = &queue->pending;
    if (total_capacity >= SOFT_LIMIT)
        pending_read(queue, may_grow(pending) ? READ_BY_ENQUEUE : READ_AT_LIMIT);
    if (pending_has_space(pending)) return true;
    /* This is decided anew, since the collector may have emptied and shrunk the list meanwhile. */
    lock_acquire(&pending->lock);
    bool has_space = pending_has_space(pending) || (may_grow(pending) && grow(pending));
    lock_release(&pending->lock);
    return has_space;
}

bool pending_add(struct pending *pending, struct command *command) {
    lock_acquire(&pending->lock);
    if (!command->record.number) command->record.number = ++pending->last_number;
    /* Another thread may have taken the space. At the limit, that must not double a long list. */
    bool has_space = pending_has_space(pending) ||
                     ((pending->capacity < SOFT_LIMIT || may_grow(pending)) && grow(pending));
    if (has_space) {
        uint32_t count = RELAXED_LOAD(pending->count);
        *at(pending, count) = *command;
        RELAXED_STORE(pending->count, count + 1);
    }
    lock_release(&pending->lock);
    return has_space;
}

uint64_t pending_take_number(struct pending *pending) {
    lock_acquire(&pending->lock);
    uint64_t number = ++pending->last_number;
    lock_release(&pending->lock);
    return number;
}

void pending_give_back_number(struct pending *pending, uint64_t number) {
    lock_acquire(&pending->lock);
    if (pending->last_number == number) pending->last_number--;
    lock_release(&pending->lock);
}

/* ---- Reading events. ---- */

static inline uint64_t stamp(const struct dispatch *next, cl_event event, cl_profiling_info name) {
    return QUERY_VALUE(cl_ulong, next, clGetEventProfilingInfo, event, name);
}

/* Returns the execution status. An END shows that the command is complete, and saves asking; but
 * some drivers answer with 0 before that, and others have none for a complete one. */
static inline cl_int query_event(const struct dispatch *next, cl_event event,
                                 struct stamps *stamps) {
    if (!(stamps->end_ns = stamp(next, event, CL_PROFILING_COMMAND_END))) {
        cl_int status = CL_QUEUED;
        cl_int error = NEXT(next, clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                  sizeof status, &status, NULL);
        if (error || status != CL_COMPLETE) return error ? error : status;
        stamps->end_ns = stamp(next, event, CL_PROFILING_COMMAND_END);
    }
    stamps->start_ns = stamp(next, event, CL_PROFILING_COMMAND_START);
    stamps->submit_ns = stamp(next, event, CL_PROFILING_COMMAND_SUBMIT);
    stamps->queued_ns = stamp(next, event, CL_PROFILING_COMMAND_QUEUED);
    return CL_COMPLETE;
}

struct batch {
    uint32_t count;
    struct batch_item {
        struct command command;
        cl_int status;
        struct stamps stamps;
    } items[BATCH];
};

/* Takes out the batch that is done, which is the front of the list. What is unfinished goes to the
 * back. Then copies out the next `wanted`. */
static void exchange(struct pending *pending, const struct batch *done, struct batch *next,
                     uint32_t wanted) {
    lock_acquire(&pending->lock);
    uint32_t count = RELAXED_LOAD(pending->count) - done->count;
    pending->first += done->count;
    for (uint32_t i = 0; i < done->count; i++)
        if (done->items[i].status > CL_COMPLETE) *at(pending, count++) = done->items[i].command;
    RELAXED_STORE(pending->count, count);
    next->count = MIN(count, wanted);
    for (uint32_t i = 0; i < next->count; i++) next->items[i].command = *at(pending, i);
    lock_release(&pending->lock);
}

/* The driver may call back into the program, whose calls are to be recorded as any other. Returns
 * the number of unfinished commands met. On an in-order queue the batch ends before the first. */
static uint32_t query_batch(const struct queue *queue, struct batch *batch, bool in_order) {
    uint32_t unfinished = 0;
    set_in_tracer(false);
    for (uint32_t i = 0; i < batch->count; i++) {
        struct batch_item *item = &batch->items[i];
        item->status = query_event(queue->dispatch, item->command.event, &item->stamps);
        if (item->status <= CL_COMPLETE) continue;
        unfinished++;
        if (in_order) batch->count = i;
    }
    set_in_tracer(true);
    return unfinished;
}

static void record_batch(const struct queue *queue, struct batch *batch, bool release) {
    for (struct batch_item *item = batch->items; item < batch->items + batch->count; item++) {
        if (item->status > CL_COMPLETE) continue;
        if (item->status < 0) item->command.record.state = COMMAND_FAILED;
        call_record_command(&item->command.record, item->status,
                            item->status ? NULL : &item->stamps);
        if (tracer.settings.overhead_permille && !item->status)
            sampling_note_duration(item->command.site, &item->stamps);
    }
    set_in_tracer(false);
    for (uint32_t i = 0; release && i < batch->count; i++)
        if (batch->items[i].status <= CL_COMPLETE)
            NEXT(queue->dispatch, clReleaseEvent)(batch->items[i].command.event);
    set_in_tracer(true);
}

static bool is_by_collector(enum read_reason reason) {
    return reason == READ_BY_COLLECTOR || reason == READ_AT_EXIT;
}

static bool is_by_enqueue(enum read_reason reason) {
    return reason == READ_BY_ENQUEUE || reason == READ_AT_LIMIT;
}

/* How many unfinished commands end a read. */
static uint32_t max_unfinished(enum read_reason reason, bool in_order) {
    if (in_order || is_by_enqueue(reason)) return 1;
    return is_by_collector(reason) ? UINT32_MAX : SHORT_READ;
}

/* Returns the number of commands that it has asked about. */
static uint32_t read_batches(struct queue *queue, enum read_reason reason) {
    bool in_order = !RELAXED_LOAD(queue->out_of_order);
    uint32_t left = RELAXED_LOAD(queue->pending.count), unfinished = 0, read = 0;
    if (left > SHORT_READ && is_by_enqueue(reason)) left = SHORT_READ;
    struct batch batches[2];
    struct batch *batch = &batches[0], *next = &batches[1];
    batch->count = next->count = 0;
    do {
        bool enough = unfinished && unfinished >= max_unfinished(reason, in_order);
        exchange(&queue->pending, batch, next, enough ? 0 : MIN(left, BATCH));
        if (batch->count) record_batch(queue, batch, reason != READ_AT_EXIT);
        read += batch->count;
        left -= next->count;
        if (next->count) unfinished += query_batch(queue, next, in_order);
        struct batch *spent = batch;
        batch = next;
        next = spent;
    } while (batch->count);
    return read;
}

/* Takes `reading` after another thread, or gives up. After a wait, what that thread is reading must
 * be in its ring before the program goes on. A stuck one is not waited for again and again. */
static bool wait_for_reader(struct pending *pending, enum read_reason reason) {
    if (reason == READ_BY_ENQUEUE || reason == READ_BY_COLLECTOR) return false;
    uint64_t timeout_ns = reason == READ_AT_LIMIT ? TIMEOUT_AT_LIMIT_NS : READER_TIMEOUT_NS;
    if (pending->reader == &this_thread || pending->timed_out_ns >= timeout_ns) return false;
    struct thread *thread = this_thread.state;
    uint64_t start = thread ? thread_cost_clock(thread) : 0;
    bool taken = lock_acquire_within(&pending->reading, timeout_ns);
    if (!taken) pending->timed_out_ns = timeout_ns;
    if (thread) thread_add_cost_span(thread, start);
    return taken;
}

/* At the end of a process, the list's lock may be held below a signal handler for ever. */
static bool is_unlocked_soon(struct pending *pending) {
    if (!lock_acquire_within(&pending->lock, READER_TIMEOUT_NS)) return false;
    lock_release(&pending->lock);
    return true;
}

void pending_read(struct queue *queue, enum read_reason reason) {
    if (!queue || queue_is_idle(queue)) return;
    struct pending *pending = &queue->pending;
    if (!lock_try(&pending->reading) && !wait_for_reader(pending, reason)) return;
    RELAXED_STORE(pending->reader, &this_thread);
    RELAXED_STORE(pending->timed_out_ns, 0);
    if (!is_by_collector(reason) || is_unlocked_soon(pending)) {
        bool samples = tracer.settings.overhead_permille;
        struct thread *timed = samples || pending->count >= LONG_READ ? this_thread.state : NULL;
        uint64_t start = timed ? thread_cost_clock(timed) : 0;
        uint32_t read = read_batches(queue, reason);
        uint64_t ticks = timed ? thread_add_cost_span(timed, start) : 0;
        if (timed && samples && read) sampling_note_read(&queue->timing_cost, ticks / read);
    }
    RELAXED_STORE(pending->reader, NULL);
    lock_release(&pending->reading);
}

/* ---- All queues. ---- */

void pending_read_context(cl_context context) {
    for (struct queue *queue = queues; queue; queue = queue->next)
        if (queue->context == context) pending_read(queue, READ_AFTER_WAIT);
}

void pending_poll(bool last) {
    for (struct queue *queue = queues; queue; queue = queue->next) {
        pending_read(queue, last ? READ_AT_EXIT : READ_BY_COLLECTOR);
        if (!last) shrink_if_empty(&queue->pending);
    }
}

/* Sums the commands by site and thread in a small table. A collision only makes one more row. */
static void list(struct pending *pending, void (*emit)(const struct pending_record *row)) {
    if (!pending->count || !lock_acquire_within(&pending->lock, READER_TIMEOUT_NS)) return;
    struct pending_record rows[LIST_ROWS] = {0};
    for (uint32_t i = 0; i < RELAXED_LOAD(pending->count); i++) {
        const struct enqueued *command = &at(pending, i)->record;
        struct pending_record *row = &rows[(command->site + command->thread * 7) % LIST_ROWS];
        if (row->site != command->site || row->thread != command->thread) {
            if (row->count) emit(row);
            *row = (struct pending_record){command->site, command->thread, command->queue,
                                           .oldest_enter_ns = UINT64_MAX};
        }
        row->count++;
        row->bytes += command->bytes;
        row->host_ns += command->return_ticks - command->enter_ticks;
        row->oldest_enter_ns = MIN(row->oldest_enter_ns, command->enter_ticks);
    }
    for (size_t i = 0; i < LIST_ROWS; i++)
        if (rows[i].count) emit(&rows[i]);
    lock_release(&pending->lock);
}

void pending_list(void (*emit)(const struct pending_record *row)) {
    for (struct queue *queue = queues; queue; queue = queue->next) list(&queue->pending, emit);
}

/* The child's trace gives each queue a new id, and numbers its commands from 1 again. The lists are
 * not freed, since a thread may have been replacing one. */
void pending_after_fork(void) {
    for (struct queue *queue = queues; queue; queue = queue->next) {
        sanitizers_ignore_leak(queue->pending.commands);
        memset(&queue->pending, 0, sizeof queue->pending);
        queue->id = 0;
    }
    total_capacity = 0;
}
