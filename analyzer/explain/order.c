#include "analyzer/explain/order.h"

#include "analyzer/explain/runs.h"

/* Queues share half of the lanes, and threads the rest. */
enum { QUEUE_LANES = RUNS_LANES / 2 };

struct queue_start {
    uint64_t device_ns, host_ns;
};

struct order {
    struct clocks *clocks;
    const struct horizon *horizon;
    uint64_t ordinal;   /* of the next event */
    uint64_t next_stop; /* the next ordinal that starts a block, or is of a long event */
    guint longs_passed;
    struct queue_start *queues; /* each one's latest */
    struct runs runs;
};

static inline struct step *hold_on_host(struct order *order, enum step_kind kind, uint32_t thread,
                                        uint64_t start_ns, uint64_t end_ns) {
    struct step *step = runs_hold(&order->runs, QUEUE_LANES + thread % QUEUE_LANES, start_ns);
    step->end_ns = MAX(start_ns, end_ns);
    step->thread = thread;
    step->kind = kind;
    return step;
}

static inline void hold_call(struct order *order, const struct event *event) {
    const struct call_record *call = &event->record.call;
    if (event->site->op == OP_FLUSH) return;
    struct step *step = hold_on_host(order, STEP_CALL, call->thread, call->enter_ns,
                                     call->enter_ns + call->duration_ns);
    step->site = call->site;
    step->queue = call->queue;
    step->selected = event->selected;
    step->failed = call->error != 0;
}

static void hold_enqueue(struct order *order, const struct event *event, enum step_kind kind) {
    const struct command_record *command = &event->record.command;
    struct step *step =
        hold_on_host(order, kind, command->thread, command->enter_ns, command->return_ns);
    step->site = command->site;
    step->queue = command->queue;
    step->selected = event->selected;
    step->failed = false;
}

ALWAYS_INLINE void hold_timed(struct order *order, const struct event *event,
                              struct clock_fit *fit) {
    const struct command_record *command = &event->record.command;
    const struct stamps *device = &command->stamps;
    uint64_t start_ns, end_ns;
    clock_fit_place_run(fit, command, &start_ns, &end_ns);

    /* Busy time is summed on the device's clock, so a queue keeps that clock's order even where
     * its stamps do not fit the host's. */
    struct queue_start *latest = &order->queues[command->queue];
    if (G_UNLIKELY(start_ns < latest->host_ns) && device->start_ns >= latest->device_ns)
        start_ns = latest->host_ns;
    *latest = (struct queue_start){device->start_ns, start_ns};

    struct step *step = runs_hold(&order->runs, command->queue % QUEUE_LANES, start_ns);
    step->end_ns = MAX(start_ns, end_ns);
    step->site = command->site;
    step->thread = command->thread;
    step->queue = command->queue;
    step->kind = STEP_COMMAND;
    step->selected = event->selected;
    step->enter_ns = command->enter_ns;
    step->return_ns = command->return_ns;
    step->device_start_ns = device->start_ns;
    step->duration_ns = device->end_ns - device->start_ns;
    step->submitted_for_ns = device->start_ns - device->submit_ns;
}

static void hold_command(struct order *order, const struct event *event) {
    const struct command_record *command = &event->record.command;
    if (command->state == COMMAND_REFUSED || event->site->op == OP_MARKER) return;
    if (event->timed)
        hold_timed(order, event, clocks_of_site(order->clocks, command->site));
    else
        hold_enqueue(order, event, STEP_UNTIMED);
    if (event->site->blocking) hold_enqueue(order, event, STEP_CALL);
}

G_GNUC_NO_INLINE static void hold_any(struct order *order, const struct event *event) {
    const struct timeline_record *timeline = &event->record.timeline;
    if (event->record.kind == RECORD_COMMAND)
        hold_command(order, event);
    else if (event->record.kind == RECORD_CALL)
        hold_call(order, event);
    else if (event->record.kind == RECORD_TIMELINE)
        hold_on_host(order, STEP_TIMELINE, 0, timeline->time_ns, 0)->site = timeline->state;
}

static void hold_all(struct order *order, const struct event *event, const struct event *end) {
    for (; event < end; event++) {
        struct clock_fit *fit = clocks_if_usual(order->clocks, event);
        if (G_LIKELY(fit))
            hold_timed(order, event, fit);
        else if (event->record.kind == RECORD_CALL)
            hold_call(order, event);
        else
            hold_any(order, event);
    }
}

/* Returns whether the next event is a long one, which has been held from the start. */
static bool pass_stop(struct order *order) {
    const struct horizon *horizon = order->horizon;
    const struct long_event *longs = (const struct long_event *)horizon->longs->data;
    uint64_t block = order->ordinal >> horizon->block_log;
    if (block < horizon->earliest->len)
        runs_release(&order->runs, g_array_index(horizon->earliest, uint64_t, block));
    bool is_long = order->longs_passed < horizon->longs->len &&
                   longs[order->longs_passed].ordinal == order->ordinal;
    order->longs_passed += is_long;
    order->next_stop = (block + 1) << horizon->block_log;
    if (order->longs_passed < horizon->longs->len)
        order->next_stop = MIN(order->next_stop, longs[order->longs_passed].ordinal);
    return is_long;
}

void order_add(struct order *order, struct events events) {
    while (events.first < events.end) {
        bool is_held = order->ordinal == order->next_stop && pass_stop(order);
        size_t count = MIN((size_t)(events.end - events.first), order->next_stop - order->ordinal);
        hold_all(order, events.first + is_held, events.first + count);
        events.first += count;
        order->ordinal += count;
    }
}

void order_finish(struct order *order) {
    runs_release(&order->runs, UINT64_MAX);
}

struct order *order_new(struct clocks *clocks, const struct horizon *horizon, steps_function *take,
                        void *context) {
    struct order *order = g_new(struct order, 1);
    *order = (struct order){clocks, horizon,
                            .queues = g_new0(struct queue_start, clocks->trace->queue_count)};
    runs_init(&order->runs, take, context);
    for (guint i = 0; i < horizon->longs->len; i++)
        hold_any(order, &g_array_index(horizon->longs, struct long_event, i).event);
    return order;
}

void order_free(struct order *order) {
    runs_clear(&order->runs);
    g_free(order->queues);
    g_free(order);
}
