#include "analyzer/explain/order.h"

#include <string.h>

enum { LANES = 64 };

/* Steps of one queue or thread mostly come in order. They are linked into sorted runs, and only the
 * runs' heads are in a heap. Node 0 stands for none. */
struct node {
    struct step step;
    uint32_t next, lane;
};

struct head {
    uint64_t start_ns;
    uint32_t node;
};

struct queue_start {
    uint64_t device_ns, host_ns;
};

struct order {
    struct clocks *clocks;
    const struct horizon *horizon;
    step_function *take;
    void *context;

    uint64_t ordinal;   /* of the next event */
    uint64_t next_stop; /* the next ordinal that starts a block, or is of a long event */
    guint longs_passed;

    struct queue_start *queues; /* each one's latest */
    struct node *nodes;
    struct head *heap;
    uint32_t capacity, used, free_node, heap_size;
    uint32_t tails[2 * LANES];
};

/* ---- The runs and their heap ---- */

static inline void sift_down(struct order *order, struct head moved) {
    struct head *heap = order->heap;
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < order->heap_size; at = child) {
        if (child + 1 < order->heap_size && heap[child + 1].start_ns < heap[child].start_ns)
            child++;
        if (moved.start_ns <= heap[child].start_ns) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

/* Hands on the earliest step, and those of its run that follow it up to `until_ns`. */
static inline __attribute__((always_inline)) void release_run(struct order *order,
                                                              uint64_t until_ns) {
    if (order->heap_size > 1) until_ns = MIN(until_ns, order->heap[1].start_ns);
    if (order->heap_size > 2) until_ns = MIN(until_ns, order->heap[2].start_ns);
    struct node *nodes = order->nodes;
    uint32_t first = order->heap[0].node, last, next = first;
    do {
        last = next;
        next = nodes[last].next;
        order->take(order->context, &nodes[last].step);
    } while (next && nodes[next].step.start_ns <= until_ns);
    nodes[last].next = order->free_node;
    order->free_node = first;

    if (!next && order->tails[nodes[last].lane] == last) order->tails[nodes[last].lane] = 0;
    sift_down(order, next ? (struct head){nodes[next].step.start_ns, next}
                          : order->heap[--order->heap_size]);
}

static void release_until(struct order *order, uint64_t time_ns) {
    while (order->heap_size && order->heap[0].start_ns <= time_ns) release_run(order, time_ns);
}

G_GNUC_NO_INLINE static void make_free_node(struct order *order) {
    if (order->used == ORDER_WINDOW - 1) {
        release_run(order, 0);
        return;
    }
    if (++order->used >= order->capacity) {
        uint32_t old = order->capacity;
        order->capacity = MAX(2 * old, 512);
        order->nodes = g_renew(struct node, order->nodes, order->capacity);
        memset(order->nodes + old, 0, (order->capacity - old) * sizeof *order->nodes);
        order->heap = g_renew(struct head, order->heap, order->capacity);
    }
    order->free_node = order->used;
}

G_GNUC_NO_INLINE static void start_run(struct order *order, struct head head) {
    uint32_t at = order->heap_size++;
    for (; at && order->heap[(at - 1) / 2].start_ns > head.start_ns; at = (at - 1) / 2)
        order->heap[at] = order->heap[(at - 1) / 2];
    order->heap[at] = head;
}

/* The caller fills in the step, and starts it at `start_ns`. */
static inline struct step *hold(struct order *order, uint32_t lane, uint64_t start_ns) {
    if (!order->free_node) make_free_node(order);
    uint32_t index = order->free_node, tail = order->tails[lane];
    struct node *node = &order->nodes[index];
    order->free_node = node->next;
    node->next = 0;
    node->lane = lane;
    if (tail && order->nodes[tail].step.start_ns <= start_ns)
        order->nodes[tail].next = index;
    else
        start_run(order, (struct head){start_ns, index});
    order->tails[lane] = index;
    return &node->step;
}

/* ---- From events to steps ---- */

static inline void hold_host_step(struct order *order, struct step step) {
    step.end_ns = MAX(step.start_ns, step.end_ns);
    *hold(order, LANES + step.thread % LANES, step.start_ns) = step;
}

static inline __attribute__((always_inline)) void
hold_timed(struct order *order, const struct event *event, struct clock_fit *fit) {
    const struct command_record *command = &event->record.command;
    const struct stamps *device = &command->stamps;
    uint64_t start_ns, end_ns;
    clock_fit_place_run(fit, command, &start_ns, &end_ns);

    /* Busy time is summed on the device's clock, so a queue keeps that clock's order even where
     * its stamps do not fit the host's. */
    struct queue_start *latest = &order->queues[command->queue];
    if (device->start_ns >= latest->device_ns && start_ns < latest->host_ns)
        start_ns = latest->host_ns;
    *latest = (struct queue_start){device->start_ns, start_ns};

    *hold(order, command->queue % LANES, start_ns) = (struct step){
        .start_ns = start_ns,
        .end_ns = MAX(start_ns, end_ns),
        .site = command->site,
        .thread = command->thread,
        .queue = command->queue,
        .kind = STEP_COMMAND,
        .selected = event->selected,
        .enter_ns = command->enter_ns,
        .return_ns = command->return_ns,
        .device_start_ns = device->start_ns,
        .duration_ns = device->end_ns - device->start_ns,
        .submitted_for_ns = device->start_ns - device->submit_ns,
    };
}

static inline void hold_command(struct order *order, const struct event *event) {
    const struct command_record *command = &event->record.command;
    if (command->state == COMMAND_REFUSED || event->site->op == OP_MARKER) return;
    if (event->timed) hold_timed(order, event, clocks_of_site(order->clocks, command->site));
    if (event->timed && !event->site->blocking) return;
    struct step step = {command->enter_ns,
                        command->return_ns,
                        command->site,
                        command->thread,
                        command->queue,
                        STEP_UNTIMED,
                        .selected = event->selected};
    if (!event->timed) hold_host_step(order, step);
    step.kind = STEP_CALL;
    if (event->site->blocking) hold_host_step(order, step);
}

static void hold_event(struct order *order, const struct event *event) {
    const struct call_record *call = &event->record.call;
    const struct timeline_record *timeline = &event->record.timeline;
    if (event->record.kind == RECORD_COMMAND)
        hold_command(order, event);
    else if (event->record.kind == RECORD_CALL && event->site->op != OP_FLUSH)
        hold_host_step(order, (struct step){call->enter_ns, call->enter_ns + call->duration_ns,
                                            call->site, call->thread, call->queue, STEP_CALL,
                                            event->selected, .failed = call->error != 0});
    else if (event->record.kind == RECORD_TIMELINE)
        hold_host_step(order, (struct step){.start_ns = timeline->time_ns,
                                            .site = timeline->state,
                                            .kind = STEP_TIMELINE});
}

/* Returns whether the next event is a long one, which has been held from the start. */
G_GNUC_NO_INLINE static bool pass_stop(struct order *order) {
    const struct horizon *horizon = order->horizon;
    const struct long_event *longs = (const struct long_event *)horizon->longs->data;
    uint64_t block = order->ordinal >> horizon->block_log;
    if (block < horizon->earliest->len)
        release_until(order, g_array_index(horizon->earliest, uint64_t, block));
    bool is_long = order->longs_passed < horizon->longs->len &&
                   longs[order->longs_passed].ordinal == order->ordinal;
    order->longs_passed += is_long;
    order->next_stop = (block + 1) << horizon->block_log;
    if (order->longs_passed < horizon->longs->len)
        order->next_stop = MIN(order->next_stop, longs[order->longs_passed].ordinal);
    return is_long;
}

G_GNUC_NO_INLINE static void add_any(struct order *order, const struct event *event) {
    if (order->ordinal != order->next_stop || !pass_stop(order)) hold_event(order, event);
    order->ordinal++;
}

void order_add(struct order *order, const struct event *event) {
    struct clock_fit *fit = clocks_if_usual(order->clocks, event);
    if (!fit || order->ordinal == order->next_stop) {
        add_any(order, event);
        return;
    }
    order->ordinal++;
    hold_timed(order, event, fit);
}

void order_finish(struct order *order) {
    release_until(order, UINT64_MAX);
}

struct order *order_new(struct clocks *clocks, const struct horizon *horizon, step_function *take,
                        void *context) {
    struct order *order = g_new(struct order, 1);
    *order = (struct order){clocks, horizon, take, context,
                            .queues = g_new0(struct queue_start, clocks->trace->queue_count)};
    for (guint i = 0; i < horizon->longs->len; i++)
        hold_event(order, &g_array_index(horizon->longs, struct long_event, i).event);
    return order;
}

void order_free(struct order *order) {
    g_free(order->queues);
    g_free(order->nodes);
    g_free(order->heap);
    g_free(order);
}
