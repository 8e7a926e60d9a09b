#include "preload/opencl/pending.h"

#include "preload/base/sanitizers.h"

/* A queue in use always gets the minimum. */
enum { MIN_CAPACITY = 8, KEPT_CAPACITY = 256, LIST_ROWS = 64 };

_Atomic uint32_t pending_total_capacity;

static bool resize(struct queue *queue, uint32_t capacity) {
    struct pending *pending = &queue->pending;
    struct command *commands = capacity ? malloc(capacity * sizeof *commands) : NULL;
    if (capacity && !commands) return false;
    for (uint32_t i = 0; commands && i < pending->count; i++) commands[i] = *pending_at(pending, i);
    free(pending->commands);
    if (!capacity != !pending->capacity) queue_set_busy(queue, capacity);
    pending_total_capacity += capacity - pending->capacity;
    pending->commands = commands;
    pending->capacity = capacity;
    pending->first = 0;
    return true;
}

static bool grow(struct queue *queue) {
    return resize(queue, queue->pending.capacity ? 2 * queue->pending.capacity : MIN_CAPACITY);
}

bool pending_grow_if_full(struct queue *queue) {
    struct pending *pending = &queue->pending;
    if (pending_has_space(pending)) return true;
    /* This is decided anew, since the poller may have emptied and shrunk the list meanwhile. */
    lock_acquire(&pending->lock);
    bool has_space = pending_has_space(pending) || (pending_may_grow(pending) && grow(queue));
    lock_release(&pending->lock);
    return has_space;
}

void pending_shrink_if_empty(struct queue *queue) {
    struct pending *pending = &queue->pending;
    bool is_released = !queue->references;
    uint32_t kept = is_released || pending_total_capacity > PENDING_SOFT_LIMIT ? 0 : KEPT_CAPACITY;
    if (!pending->count && pending->capacity > kept && lock_try(&pending->lock)) {
        if (!pending->count) resize(queue, kept);
        lock_release(&pending->lock);
    }
    if (!queue->references) queue_retire(queue);
}

static uint64_t next_number(struct pending *pending) {
    uint64_t number = RELAXED_LOAD(pending->last_number) + 1;
    RELAXED_STORE(pending->last_number, number);
    return number;
}

/* Another thread may have taken the space. At the limit, that must not double a long list. */
__attribute__((noinline)) static bool grow_late(struct queue *queue) {
    const struct pending *pending = &queue->pending;
    return (pending->capacity < PENDING_SOFT_LIMIT || pending_may_grow(pending)) && grow(queue);
}

bool pending_add(struct queue *queue, struct command *command) {
    struct pending *pending = &queue->pending;
    lock_acquire(&pending->lock);
    uint64_t number = command->record.number ?: next_number(pending);
    bool has_space = pending_has_space(pending) || grow_late(queue);
    if (has_space) {
        uint32_t count = RELAXED_LOAD(pending->count);
        struct command *place = pending_at(pending, count);
        *place = *command; /* its wide loads would wait for a number that was stored just now */
        place->record.number = number;
        RELAXED_STORE(pending->count, count + 1);
    }
    command->record.number = number;
    lock_release(&pending->lock);
    return has_space;
}

uint64_t pending_take_number(struct pending *pending) {
    lock_acquire(&pending->lock);
    uint64_t number = next_number(pending);
    lock_release(&pending->lock);
    return number;
}

void pending_give_back_number(struct pending *pending, uint64_t number) {
    lock_acquire(&pending->lock);
    if (pending->last_number == number) pending->last_number--;
    lock_release(&pending->lock);
}

/* Sums the commands by site and thread in a small table. A collision only makes one more row. */
static void list(struct pending *pending, void (*emit)(const struct pending_record *row)) {
    if (!pending->count || !lock_acquire_within(&pending->lock, PENDING_TIMEOUT_NS)) return;
    struct pending_record rows[LIST_ROWS] = {0};
    for (uint32_t i = 0; i < RELAXED_LOAD(pending->count); i++) {
        const struct enqueued *command = &pending_at(pending, i)->record;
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
    static uint32_t round;
    round++;
    FOR_EACH_BUSY (queue) {
        if (queue->pending.listed_round != round) list(&queue->pending, emit);
        queue->pending.listed_round = round;
    }
}

/* The child numbers its commands from 1 again. The lists are not freed, since a thread may have
 * been replacing one. */
void pending_after_fork(void) {
    for (struct queue *queue = queues; queue; queue = queue->next) {
        sanitizers_ignore_leak(queue->pending.commands);
        memset(&queue->pending, 0, sizeof queue->pending);
    }
    pending_total_capacity = 0;
}
