#include "analyzer/timeline/check.h"

#include "analyzer/timeline/clock_offsets.h"
#include "analyzer/timeline/clock_rate.h"
#include "analyzer/timeline/command_buffers.h"
#include "analyzer/timeline/timeline.h"

#include <math.h>

enum {
    MAX_OPEN = 1 << 16, /* commands that wait for a bound; with more, they are judged without */
    LONGER_NS = 100000, /* what a duration may exceed the host's time by, besides drift */
    /* A wait is unexplained if it is long, and the stamps cover only a small part of it. Waking
     * can take that long on a busy machine, but not nine times in ten. */
    LONG_WAIT_NS = 1000000,
    EXPLAINED_DIVISOR = 4,
    LEAST_WAITS = 4,
};

#define NEVER_NS (UINT64_C(1) << 62)

struct queue_check {
    guint first_open;          /* no earlier command in `open` is this queue's and lacks a bound */
    uint64_t generation;       /* of `open`, for which that holds */
    struct execution previous; /* the last that was judged; its site is 0 at first */
    bool previous_too_long;
    struct since_wait {
        struct execution last; /* the command that ends last, by QUEUED */
        uint64_t busy_ns;
        bool has_kernel, has_untimed;
    } since_wait;
};

struct device_check {
    struct clock_rate rate;
    struct clock_offsets offsets;
    GByteArray *rejected;
    bool misplaced; /* QUEUED does not tie START and END to the host's clock */
    uint64_t waits, unexplained_waits;
};

struct stamp_check {
    struct trace *trace;
    const char *finish;     /* the function */
    struct execution *open; /* not yet judged, in the order of the file */
    guint open_count, unbounded_count;
    uint64_t generation;
    struct queue_check *queues;
    struct device_check *devices;
    struct buffer_check *buffers; /* or NULL */
};

struct stamp_check *stamp_check_new(struct trace *trace) {
    struct stamp_check check = {trace,
                                intern_text("clFinish"),
                                g_new(struct execution, MAX_OPEN),
                                .queues = g_new0(struct queue_check, trace->queue_count),
                                .devices = g_new0(struct device_check, trace->device_count),
                                .buffers = buffer_check_new(trace)};
    return g_memdup2(&check, sizeof check);
}

static struct device_check *device_of(const struct stamp_check *check, uint32_t site) {
    return &check->devices[check->trace->sites[site].device_id];
}

/* ---- Single commands ---- */

static void reject(struct device_check *device, uint64_t ordinal) {
    if (!device->rejected) device->rejected = g_byte_array_new();
    while (device->rejected->len <= ordinal / 8)
        g_byte_array_append(device->rejected, (guint8[8]){0}, 8);
    device->rejected->data[ordinal / 8] |= 1 << ordinal % 8;
}

static void judge(struct stamp_check *check, const struct execution *command) {
    struct device_check *device = device_of(check, command->site);
    struct queue_check *queue = &check->queues[command->queue];
    uint64_t life_ns = command->over_ns - command->enter_ns;
    bool too_long = command->end_ns - command->start_ns >
                    life_ns + life_ns / 512 + LONGER_NS +
                        check->trace->sites[command->site].site->device->resolution_ns;
    if (too_long) reject(device, command->ordinal);
    if (check->trace->sites[command->site].site->op == OP_MARKER) return;

    /* Of two enqueues that overlap in time, either may have come first. */
    bool follows = queue->previous.site && queue->previous.return_ns <= command->enter_ns &&
                   !check->trace->queues[command->queue].out_of_order;
    const struct execution *previous = follows ? &queue->previous : NULL;
    if (previous && queue->previous_too_long) {
        device->offsets.outruns_host |= execution_adjoins(command, previous);
        previous = NULL;
    }
    /* Drivers let neighbours in an in-order queue overlap, but never end in the wrong order. */
    if (previous && previous->start_ns <= command->start_ns &&
        previous->end_ns > command->end_ns + clock_tolerance_ns(0)) {
        reject(device, previous->ordinal);
        previous = NULL;
    }
    if (!too_long) {
        device->misplaced |= !command->has_queued || command->start_ns - command->queued_ns >
                                                         life_ns + clock_tolerance_ns(life_ns);
        clock_offsets_add(&device->offsets, command, previous);
    }
    queue->previous = *command;
    queue->previous_too_long = too_long;
}

/* All open commands had ended by then. */
static void judge_open(struct stamp_check *check, uint64_t over_ns) {
    for (struct execution *command = check->open; command < check->open + check->open_count;
         command++) {
        if (!command->over_ns) command->over_ns = MAX(over_ns, command->return_ns);
        judge(check, command);
    }
    check->open_count = check->unbounded_count = 0;
    check->generation++;
}

/* ---- Waits ---- */

/* The wait covered all that its queue was given before it began. */
static void bound_queue(struct stamp_check *check, const struct event *wait) {
    struct queue_check *queue = &check->queues[wait->queue];
    guint first = queue->generation == check->generation ? queue->first_open : 0;
    for (struct execution *command = check->open + first; command < check->open + check->open_count;
         command++) {
        if (command->queue != wait->queue || command->over_ns ||
            command->return_ns > wait->start_ns)
            continue;
        command->over_ns = wait->end_ns;
        check->unbounded_count--;
    }
    queue->first_open = check->open_count;
    queue->generation = check->generation;
}

static uint64_t end_by_queued_ns(const struct execution *command) {
    return command->enter_ns + (command->end_ns - command->queued_ns);
}

static void take_wait(struct stamp_check *check, const struct event *wait, bool covers_queue) {
    struct since_wait *since = &check->queues[wait->queue].since_wait;
    const struct execution *last = &since->last;
    if (since->has_kernel && !since->has_untimed) {
        struct device_check *device = device_of(check, last->site);
        uint64_t length_ns = wait->end_ns - wait->start_ns, part_ns = length_ns / EXPLAINED_DIVISOR;
        device->waits++;
        device->unexplained_waits += length_ns >= LONG_WAIT_NS && since->busy_ns < part_ns &&
                                     end_by_queued_ns(last) < wait->start_ns + part_ns;
        if (covers_queue && last->has_queued && last->enter_ns <= wait->start_ns)
            clock_rate_add_wait(&device->rate, wait->end_ns - last->enter_ns,
                                last->end_ns - last->queued_ns);
    }
    *since = (struct since_wait){0};
    if (covers_queue) bound_queue(check, wait);
    if (!check->unbounded_count) judge_open(check, 0);
}

/* ---- The pass ---- */

/* Up to OpenCL 1.2, a blocking write may return as soon as its data has been copied (API 5.2.2). */
static bool waits_for_itself(const struct site *site) {
    return site->blocking && site->op != OP_WRITE;
}

static void take_timed(struct stamp_check *check, const struct event *event) {
    const struct command_record *record = &event->record.command;
    if (check->open_count == MAX_OPEN) judge_open(check, NEVER_NS);
    struct execution *command = &check->open[check->open_count++];
    *command = (struct execution){event->ordinal,
                                  event->start_ns,
                                  event->end_ns,
                                  waits_for_itself(event->site) ? event->end_ns : 0,
                                  record->stamps.queued_ns,
                                  record->stamps.start_ns,
                                  record->stamps.end_ns,
                                  event->site_id,
                                  event->queue,
                                  event->has_queued};
    check->unbounded_count += !command->over_ns;
    if (event->site->op == OP_MARKER) return;
    struct since_wait *since = &check->queues[event->queue].since_wait;
    if (end_by_queued_ns(command) >= end_by_queued_ns(&since->last)) since->last = *command;
    since->busy_ns += event_device_ns(event);
    since->has_kernel |= event->site->op == OP_KERNEL;
    if (event->has_queued) clock_rate_add_command(&device_of(check, event->site_id)->rate, record);
}

void stamp_check_take(void *state, const struct event *event) {
    struct stamp_check *check = state;
    const struct record *record = &event->record;
    if (check->buffers) buffer_check_take(check->buffers, event);
    if (record->kind == RECORD_COMMAND && record->command.state != COMMAND_REFUSED) {
        if (event->timed) take_timed(check, event);
        check->queues[event->queue].since_wait.has_untimed |= !event->timed;
        if (waits_for_itself(event->site))
            take_wait(check, event, !check->trace->queues[event->queue].out_of_order);
    } else if (record->kind == RECORD_CALL && event->site->op == OP_WAIT) {
        if (event->queue && !record->call.error)
            take_wait(check, event, event->site->function == check->finish);
    } else if (record->kind == RECORD_CHECKPOINT) {
        /* A command is recorded once it is over. */
        judge_open(check, record->checkpoint.time_ns);
    }
}

/* ---- The verdict ---- */

/* Takes over the arrays that it needs. */
static struct device_correction correction_of(struct stamp_check *check, uint32_t id) {
    struct device_check *device = &check->devices[id];
    if (device->waits >= LEAST_WAITS && device->unexplained_waits * 10 >= device->waits * 9)
        return (struct device_correction){.left_out = true};
    check->trace->outruns_host |= device->offsets.outruns_host;
    if (device->offsets.outruns_host) return (struct device_correction){0};
    bool misplaced = device->misplaced || device->offsets.jumps;
    return (struct device_correction){
        .offsets = misplaced ? g_steal_pointer(&device->offsets.array) : NULL,
        .jumps = device->offsets.jumps,
        .rejected = g_steal_pointer(&device->rejected),
        .late_buffers = check->buffers ? buffer_check_result(check->buffers, id) : NULL};
}

/* Frees the check. Returns NULL if no device needs a correction. Stamps in ticks contradict the
 * host in every other way, so where they are found, nothing else is concluded. */
static struct device_correction *conclude(struct stamp_check *check, bool *in_ticks) {
    struct trace *trace = check->trace;
    judge_open(check, NEVER_NS);
    struct device_correction *corrections = g_new0(struct device_correction, trace->device_count);
    *in_ticks = false;
    for (uint32_t id = 0; id < trace->device_count; id++) {
        double tick_ns = trace->corrections ? 0 : clock_rate_tick_ns(&check->devices[id].rate);
        corrections[id].tick_ns = isnan(tick_ns) ? 0 : tick_ns;
        corrections[id].left_out = isnan(tick_ns);
        *in_ticks |= tick_ns != 0;
    }
    bool needed = *in_ticks || trace->corrections;
    for (uint32_t id = 0; id < trace->device_count; id++) {
        struct device_correction *found = &corrections[id];
        if (!*in_ticks) *found = correction_of(check, id);
        if (trace->corrections) {
            found->tick_ns = trace->corrections[id].tick_ns;
            found->left_out |= trace->corrections[id].left_out;
        }
        needed |= found->offsets || found->rejected || found->late_buffers || found->left_out;
        g_clear_pointer(&check->devices[id].offsets.array, g_array_unref);
        g_clear_pointer(&check->devices[id].rejected, g_byte_array_unref);
    }
    g_free(check->open);
    g_free(check->queues);
    g_free(check->devices);
    g_clear_pointer(&check->buffers, buffer_check_free);
    g_free(check);
    if (needed) return corrections;
    g_free(corrections);
    return NULL;
}

bool stamp_check_finish(struct stamp_check *check) {
    uint32_t count = check->trace->device_count;
    struct device_correction *corrections = conclude(check, &(bool){false});
    corrections_free(corrections, count);
    return corrections != NULL;
}

void trace_correct(struct trace *trace) {
    for (bool in_ticks = true; in_ticks;) {
        struct stamp_check *check = stamp_check_new(trace);
        timeline_survey(trace, stamp_check_take, check);
        struct device_correction *corrections = conclude(check, &in_ticks);
        corrections_free(trace->corrections, trace->device_count);
        trace->corrections = corrections;
    }
}
