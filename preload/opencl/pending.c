#include "preload/opencl/pending.h"

#include "preload/cost.h"
#include "preload/opencl/api.h"
#include "preload/opencl/queues.h"
#include "preload/opencl/sampling.h"
#include "preload/sanitizers.h"

#include <stdlib.h>

/* Room is counted in commands, for the whole process. Each pins an event in the driver too, of some
 * hundred bytes. Every queue in use gets MIN_ROOM. */
enum { MIN_ROOM = 8, KEPT_ROOM = 256, MUCH_ROOM = 4096, MAX_ROOM = 96 * 1024 };
enum { BATCH = 16, LIST_ROWS = 64 };

/* The most that an enqueue reads, and the most unfinished commands that a read after a
 * wait passes on an out-of-order queue. */
enum { SHORT_READ = 4 * BATCH };

/* Reading this many is timed as a span of its own: see cost.h. */
enum { LONG_READ = 2 * BATCH };

/* How long to wait for another thread that is reading. It may itself be waiting, in the driver, for
 * a lock that this one holds. At the limit it is worth outwaiting a slow disk, as commands would go
 * untimed. */
#define READER_PATIENCE_NS MILLISECONDS(100)
#define PATIENCE_AT_LIMIT_NS MILLISECONDS(1500)

static _Atomic uint32_t process_room;

static inline uint32_t peek(const _Atomic uint32_t *value) {
    return atomic_load_explicit(value, memory_order_relaxed);
}

static inline void set(_Atomic uint32_t *value, uint32_t to) {
    atomic_store_explicit(value, to, memory_order_relaxed);
}

static inline struct command *at(const struct pending *pending, uint32_t index) {
    return &pending->commands[(pending->first + index) & (peek(&pending->capacity) - 1)];
}

static bool resize(struct pending *pending, uint32_t capacity) {
    struct command *commands = capacity ? malloc(capacity * sizeof *commands) : NULL;
    if (capacity && !commands) return false;
    for (uint32_t i = 0; commands && i < peek(&pending->count); i++) commands[i] = *at(pending, i);
    free(pending->commands);
    process_room += capacity - pending->capacity;
    pending->commands = commands;
    pending->capacity = capacity;
    pending->first = 0;
    return true;
}

static bool grow(struct pending *pending) {
    return resize(pending, pending->capacity ? 2 * pending->capacity : MIN_ROOM);
}

static bool may_grow(const struct pending *pending) {
    return !pending->capacity || process_room + pending->capacity <= MAX_ROOM;
}

bool pending_make_room(struct queue *queue) {
    struct pending *pending = &queue->pending;
    if (process_room >= MUCH_ROOM)
        pending_read(queue, may_grow(pending) ? READ_BRIEFLY : READ_AT_LIMIT);
    if (pending_has_room(pending)) return true;
    /* Decided anew: the collector may have emptied the list meanwhile, and taken its room away. */
    lock_take(&pending->lock);
    bool has_room = pending_has_room(pending) || (may_grow(pending) && grow(pending));
    lock_drop(&pending->lock);
    return has_room;
}

bool pending_add(struct pending *pending, const struct command *command) {
    lock_take(&pending->lock);
    /* Another thread may have taken the room. At the limit, that must not double a long list. */
    bool has_room = pending_has_room(pending) ||
                    ((pending->capacity < MUCH_ROOM || may_grow(pending)) && grow(pending));
    if (has_room) {
        uint32_t count = peek(&pending->count);
        *at(pending, count) = *command;
        set(&pending->count, count + 1);
    }
    lock_drop(&pending->lock);
    return has_room;
}

void pending_trim(struct pending *pending) {
    uint32_t kept = process_room > MUCH_ROOM ? 0 : KEPT_ROOM;
    if (pending->count || pending->capacity <= kept || !lock_try(&pending->lock)) return;
    if (!pending->count) resize(pending, kept);
    lock_drop(&pending->lock);
}

void command_record(const struct command *command, uint32_t queue, cl_int error,
                    const struct stamps *stamps) {
    struct thread *thread = thread_self();
    if (!thread) {
        tracer_lose();
        return;
    }
    struct event *event = thread_reserve(thread);
    event->kind = RECORD_COMMAND;
    event->command = (struct command_record){.site = command->site->id,
                                             .thread = command->thread,
                                             .queue = queue,
                                             .state = command->state,
                                             .error = error,
                                             .enter_ns = command->enter_ticks,
                                             .return_ns = command->return_ticks,
                                             .bytes = command->bytes,
                                             .stamps = stamps ? *stamps : (struct stamps){0}};
    thread_commit(thread);
}

static inline uint64_t stamp(const struct opencl_route *route, cl_event event,
                             cl_profiling_info name) {
    return QUERY_VALUE(cl_ulong, route, clGetEventProfilingInfo, event, name);
}

/* Returns the execution status. An END shows that the command is complete, and saves asking; but
 * some drivers answer with 0 before that, and others have none for a complete one. */
static inline cl_int probe(const struct opencl_route *route, cl_event event,
                           struct stamps *stamps) {
    if (!(stamps->end_ns = stamp(route, event, CL_PROFILING_COMMAND_END))) {
        cl_int status = CL_QUEUED;
        cl_int error = NEXT(route, clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                   sizeof status, &status, NULL);
        if (error || status != CL_COMPLETE) return error ? error : status;
        stamps->end_ns = stamp(route, event, CL_PROFILING_COMMAND_END);
    }
    stamps->start_ns = stamp(route, event, CL_PROFILING_COMMAND_START);
    stamps->submit_ns = stamp(route, event, CL_PROFILING_COMMAND_SUBMIT);
    stamps->queued_ns = stamp(route, event, CL_PROFILING_COMMAND_QUEUED);
    return CL_COMPLETE;
}

struct batch {
    uint32_t count;
    struct probed {
        struct command command;
        cl_int status;
        struct stamps stamps;
    } items[BATCH];
};

/* Takes out the batch, which is the front of the list; what is unfinished goes to the back. Then
 * copies out the next `wanted`. */
static void exchange(struct pending *pending, const struct batch *done, struct batch *next,
                     uint32_t wanted) {
    lock_take(&pending->lock);
    uint32_t count = peek(&pending->count) - done->count;
    pending->first += done->count;
    for (uint32_t i = 0; i < done->count; i++)
        if (done->items[i].status > CL_COMPLETE) *at(pending, count++) = done->items[i].command;
    set(&pending->count, count);
    next->count = count < wanted ? count : wanted;
    for (uint32_t i = 0; i < next->count; i++) next->items[i].command = *at(pending, i);
    lock_drop(&pending->lock);
}

/* The driver may call back into the program, whose calls are to be recorded as any other. Returns
 * the number of unfinished commands met. On an in-order queue the batch ends before the first. */
static uint32_t probe_batch(const struct queue *queue, struct batch *batch, bool in_order) {
    uint32_t unfinished = 0;
    tracer_set_inside(false);
    for (uint32_t i = 0; i < batch->count; i++) {
        struct probed *item = &batch->items[i];
        item->status = probe(queue->route, item->command.event, &item->stamps);
        if (item->status <= CL_COMPLETE) continue;
        unfinished++;
        if (in_order) batch->count = i;
    }
    tracer_set_inside(true);
    return unfinished;
}

static void retire_batch(struct queue *queue, struct batch *batch, bool release) {
    uint32_t id = queue_id(queue);
    for (struct probed *item = batch->items; item < batch->items + batch->count; item++) {
        if (item->status > CL_COMPLETE) continue;
        if (item->status < 0) item->command.state = COMMAND_FAILED;
        command_record(&item->command, id, item->status, item->status ? NULL : &item->stamps);
        if (tracer.settings.overhead_permille && !item->status)
            sampling_note_duration(item->command.site, &item->stamps);
    }
    tracer_set_inside(false);
    for (uint32_t i = 0; release && i < batch->count; i++)
        if (batch->items[i].status <= CL_COMPLETE)
            NEXT(queue->route, clReleaseEvent)(batch->items[i].command.event);
    tracer_set_inside(true);
}

static bool is_collectors(enum read_reason reason) {
    return reason == READ_ON_TICK || reason == READ_LAST;
}

static bool is_enqueues(enum read_reason reason) {
    return reason == READ_BRIEFLY || reason == READ_AT_LIMIT;
}

/* How many unfinished commands end a read. */
static uint32_t max_unfinished(enum read_reason reason, bool in_order) {
    if (in_order || is_enqueues(reason)) return 1;
    return is_collectors(reason) ? UINT32_MAX : SHORT_READ;
}

/* Returns the number of commands that it has asked about. */
static uint32_t read_locked(struct queue *queue, enum read_reason reason) {
    bool in_order = !atomic_load_explicit(&queue->out_of_order, memory_order_relaxed);
    uint32_t left = peek(&queue->pending.count), unfinished = 0, read = 0;
    if (left > SHORT_READ && is_enqueues(reason)) left = SHORT_READ;
    struct batch batches[2];
    struct batch *batch = &batches[0], *next = &batches[1];
    batch->count = next->count = 0;
    do {
        bool enough = unfinished && unfinished >= max_unfinished(reason, in_order);
        exchange(&queue->pending, batch, next, enough ? 0 : left < BATCH ? left : BATCH);
        if (batch->count) retire_batch(queue, batch, reason != READ_LAST);
        read += batch->count;
        left -= next->count;
        if (next->count) unfinished += probe_batch(queue, next, in_order);
        struct batch *spent = batch;
        batch = next;
        next = spent;
    } while (batch->count);
    return read;
}

/* Takes `reading` after another thread, or gives up. After a wait, what that thread is reading must
 * be in its ring before the program goes on. One that is stuck is not waited for again and again.
 */
static bool follow_reader(struct pending *pending, enum read_reason reason) {
    if (reason == READ_BRIEFLY || reason == READ_ON_TICK || pending->reader == &local) return false;
    uint64_t patience_ns = reason == READ_AT_LIMIT ? PATIENCE_AT_LIMIT_NS : READER_PATIENCE_NS;
    if (pending->waited_in_vain_ns >= patience_ns) return false;
    struct thread *thread = local.thread;
    uint64_t start = thread ? cost_clock(thread) : 0;
    bool taken = lock_take_within(&pending->reading, patience_ns);
    if (!taken) pending->waited_in_vain_ns = patience_ns;
    if (thread) cost_end_span(thread, start);
    return taken;
}

/* At the end of a process, the list's lock may be held below a signal handler for ever. */
static bool is_unlocked_soon(struct pending *pending) {
    if (!lock_take_within(&pending->lock, READER_PATIENCE_NS)) return false;
    lock_drop(&pending->lock);
    return true;
}

void pending_read(struct queue *queue, enum read_reason reason) {
    struct pending *pending = &queue->pending;
    if (pending_is_idle(pending)) return;
    if (!lock_try(&pending->reading) && !follow_reader(pending, reason)) return;
    atomic_store_explicit(&pending->reader, &local, memory_order_relaxed);
    atomic_store_explicit(&pending->waited_in_vain_ns, 0, memory_order_relaxed);
    if (!is_collectors(reason) || is_unlocked_soon(pending)) {
        bool samples = tracer.settings.overhead_permille;
        struct thread *timed = samples || peek(&pending->count) >= LONG_READ ? local.thread : NULL;
        uint64_t start = timed ? cost_clock(timed) : 0;
        uint32_t read = read_locked(queue, reason);
        if (timed) {
            uint64_t ticks = cost_end_span(timed, start);
            if (samples && read) sampling_note_read(queue, ticks / read);
        }
    }
    atomic_store_explicit(&pending->reader, NULL, memory_order_relaxed);
    lock_drop(&pending->reading);
}

void pending_list(struct pending *pending, uint32_t queue,
                  void (*list)(const struct pending_record *row)) {
    if (!pending->count || !lock_take_within(&pending->lock, READER_PATIENCE_NS)) return;
    struct pending_record rows[LIST_ROWS] = {0};
    for (uint32_t i = 0; i < peek(&pending->count); i++) {
        const struct command *command = at(pending, i);
        struct pending_record *row = &rows[(command->site->id + command->thread * 7) % LIST_ROWS];
        if (row->site != command->site->id || row->thread != command->thread) {
            if (row->count) list(row);
            *row = (struct pending_record){command->site->id, command->thread, queue,
                                           .oldest_enter_ns = UINT64_MAX};
        }
        row->count++;
        row->bytes += command->bytes;
        row->host_ns += command->return_ticks - command->enter_ticks;
        if (command->enter_ticks < row->oldest_enter_ns)
            row->oldest_enter_ns = command->enter_ticks;
    }
    for (size_t i = 0; i < LIST_ROWS; i++)
        if (rows[i].count) list(&rows[i]);
    lock_drop(&pending->lock);
}

void pending_forget(struct pending *pending) {
    sanitizers_excuse(pending->commands); /* not freed: a thread may have been replacing it */
    memset(pending, 0, sizeof *pending);
    process_room = 0;
}
