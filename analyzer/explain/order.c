#include "analyzer/explain/order.h"

enum {
    FIRST_BLOCK_LOG = 7, /* a block of events doubles whenever there are too many */
    MAX_BLOCKS = 1 << 16,
    FIRST_LONG_NS = 1000000, /* so does what counts as long */
    MAX_LONG = 4096,
    LANES = 64,
    FIT_SLACK_NS = 50000, /* a command's start moves a little when its clock is fitted */
};

struct long_event {
    uint64_t ordinal, earliest_ns, length_ns;
    struct event event;
};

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
    step_function *take;
    void *context;

    uint64_t ordinal; /* of the next event */
    GArray *earliest; /* by block: the earliest start in it, and once surveyed in later ones too */
    unsigned block_log;
    GArray *longs; /* struct long_event, by ordinal */
    uint64_t long_ns, next_long_ordinal;
    guint longs_passed;

    struct queue_start *queues; /* each one's latest */
    struct node *nodes;
    struct head *heap;
    uint32_t capacity, used, held, free_node, heap_size;
    uint32_t tails[2 * LANES];
};

struct order *order_new(const struct trace *trace, struct clocks *clocks, step_function *take,
                        void *context) {
    struct order *order = g_new(struct order, 1);
    *order = (struct order){
        .clocks = clocks,
        .take = take,
        .context = context,
        .earliest = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .block_log = FIRST_BLOCK_LOG,
        .longs = g_array_new(FALSE, FALSE, sizeof(struct long_event)),
        .long_ns = FIRST_LONG_NS,
        .queues = g_new0(struct queue_start, trace->queue_count),
    };
    return order;
}

void order_free(struct order *order) {
    g_array_unref(order->earliest);
    g_array_unref(order->longs);
    g_free(order->queues);
    g_free(order->nodes);
    g_free(order->heap);
    g_free(order);
}

static inline bool starts_block(const struct order *order) {
    return (order->ordinal & ((UINT64_C(1) << order->block_log) - 1)) == 0;
}

/* ---- The first pass ---- */

static inline void note_start(struct order *order, uint64_t ordinal, uint64_t start_ns) {
    uint64_t *earliest = &g_array_index(order->earliest, uint64_t, ordinal >> order->block_log);
    if (start_ns < *earliest) *earliest = start_ns;
}

static void add_block(struct order *order) {
    if (order->earliest->len == MAX_BLOCKS) {
        uint64_t *earliest = &g_array_index(order->earliest, uint64_t, 0);
        for (size_t i = 0; i < MAX_BLOCKS / 2; i++)
            earliest[i] = MIN(earliest[2 * i], earliest[2 * i + 1]);
        g_array_set_size(order->earliest, MAX_BLOCKS / 2);
        order->block_log++;
    }
    uint64_t never_ns = UINT64_MAX;
    g_array_append_val(order->earliest, never_ns);
}

static void keep_long(struct order *order, const struct long_event *event) {
    g_array_append_vals(order->longs, event, 1);
    while (order->longs->len == MAX_LONG) {
        order->long_ns = order->long_ns * 2 + 1; /* ends at UINT64_MAX, which nothing exceeds */
        struct long_event *longs = &g_array_index(order->longs, struct long_event, 0);
        guint kept = 0;
        for (guint i = 0; i < MAX_LONG; i++) {
            if (longs[i].length_ns > order->long_ns)
                longs[kept++] = longs[i];
            else
                note_start(order, longs[i].ordinal, longs[i].earliest_ns);
        }
        g_array_set_size(order->longs, kept);
    }
}

void order_survey(struct order *order, const struct event *event) {
    const struct record *record = &event->record;
    uint64_t start_ns = UINT64_MAX, length_ns = 0;
    if (record->kind == RECORD_COMMAND) {
        const struct command_record *command = &record->command;
        start_ns = command->enter_ns;
        if (event->site->blocking) {
            length_ns = command->return_ns - command->enter_ns;
        } else if (event->timed) {
            uint64_t delay_ns = command->stamps.start_ns - command->stamps.queued_ns;
            delay_ns -= delay_ns / 512; /* for drift */
            start_ns += MAX(delay_ns, FIT_SLACK_NS) - FIT_SLACK_NS;
            length_ns = command->stamps.end_ns - command->stamps.start_ns;
        }
    } else if (record->kind == RECORD_CALL) {
        start_ns = record->call.enter_ns;
        length_ns = record->call.duration_ns;
    } else if (record->kind == RECORD_TIMELINE) {
        start_ns = record->timeline.time_ns;
    }
    if (starts_block(order)) add_block(order);
    if (length_ns > order->long_ns)
        keep_long(order, &(struct long_event){order->ordinal, start_ns, length_ns, *event});
    else
        note_start(order, order->ordinal, start_ns);
    order->ordinal++;
}

/* ---- The runs and their heap ---- */

static inline void release_first(struct order *order) {
    struct head *heap = order->heap;
    uint32_t first = heap[0].node;
    struct node *node = &order->nodes[first];
    struct head moved;
    if (node->next) {
        moved = (struct head){order->nodes[node->next].step.start_ns, node->next};
    } else {
        if (order->tails[node->lane] == first) order->tails[node->lane] = 0;
        moved = heap[--order->heap_size];
    }
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < order->heap_size; at = child) {
        if (child + 1 < order->heap_size && heap[child + 1].start_ns < heap[child].start_ns)
            child++;
        if (moved.start_ns <= heap[child].start_ns) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;

    order->take(order->context, &node->step);
    node->next = order->free_node;
    order->free_node = first;
    order->held--;
}

static void release_until(struct order *order, uint64_t time_ns) {
    while (order->heap_size && order->heap[0].start_ns <= time_ns) release_first(order);
}

static void make_free_node(struct order *order) {
    if (order->held == ORDER_WINDOW - 1) {
        release_first(order);
        return;
    }
    if (++order->used >= order->capacity) {
        order->capacity = MAX(2 * order->capacity, 512);
        order->nodes = g_renew(struct node, order->nodes, order->capacity);
        order->heap = g_renew(struct head, order->heap, order->capacity);
    }
    order->free_node = order->used;
    order->nodes[order->used].next = 0;
}

static void start_run(struct order *order, struct head head) {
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
    order->held++;
    return &node->step;
}

/* ---- The second pass ---- */

static inline void hold_host_step(struct order *order, struct step step) {
    step.end_ns = MAX(step.start_ns, step.end_ns);
    *hold(order, LANES + step.thread % LANES, step.start_ns) = step;
}

static inline void hold_timed(struct order *order, const struct event *event) {
    const struct command_record *command = &event->record.command;
    const struct stamps *device = &command->stamps;
    struct stamps host = clocks_place(order->clocks, command);

    /* Busy time is summed on the device's clock, so a queue keeps that clock's order even where
     * its stamps do not fit the host's. */
    struct queue_start *latest = &order->queues[command->queue];
    if (device->start_ns >= latest->device_ns && host.start_ns < latest->host_ns)
        host.start_ns = latest->host_ns;
    *latest = (struct queue_start){device->start_ns, host.start_ns};

    *hold(order, command->queue % LANES, host.start_ns) = (struct step){
        .start_ns = host.start_ns,
        .end_ns = MAX(host.start_ns, host.end_ns),
        .site = command->site,
        .thread = command->thread,
        .queue = command->queue,
        .kind = STEP_COMMAND,
        .selected = event->selected,
        .enter_ns = command->enter_ns,
        .device_start_ns = device->start_ns,
        .duration_ns = device->end_ns - device->start_ns,
        .submitted_for_ns = device->start_ns - device->submit_ns,
    };
}

static inline void hold_command(struct order *order, const struct event *event) {
    const struct command_record *command = &event->record.command;
    if (command->state == COMMAND_REFUSED || event->site->op == OP_MARKER) return;
    if (event->timed) hold_timed(order, event);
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

static void find_next_long(struct order *order) {
    order->next_long_ordinal =
        order->longs_passed < order->longs->len
            ? g_array_index(order->longs, struct long_event, order->longs_passed).ordinal
            : UINT64_MAX;
}

void order_surveyed(struct order *order) {
    for (guint i = order->earliest->len; i > 1; i--)
        note_start(order, (uint64_t)(i - 2) << order->block_log,
                   g_array_index(order->earliest, uint64_t, i - 1));
    for (guint i = 0; i < order->longs->len; i++)
        hold_event(order, &g_array_index(order->longs, struct long_event, i).event);
    order->ordinal = 0;
    find_next_long(order);
}

void order_add(struct order *order, const struct event *event) {
    uint64_t block = order->ordinal >> order->block_log;
    if (starts_block(order) && block < order->earliest->len)
        release_until(order, g_array_index(order->earliest, uint64_t, block));
    if (order->ordinal++ != order->next_long_ordinal) {
        hold_event(order, event);
        return;
    }
    order->longs_passed++;
    find_next_long(order);
}

void order_finish(struct order *order) {
    release_until(order, UINT64_MAX);
}
