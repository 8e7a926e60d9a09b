#include "analyzer/timeline/command_buffers.h"

#include "analyzer/base/each.h"

enum {
    EMPTY_NS = 20000, /* a buffer is empty if it is this short, and was ready for ten times that */
    MAX_HELD = 1 << 16, /* commands between two checkpoints; more are put in order separately */
};

struct held {
    uint64_t ordinal;
    struct stamps stamps;
    uint32_t queue, device;
    bool is_buffer;
    uint64_t ready_in_file_ns; /* by the predecessor in the file */
};

struct buffer_check {
    const struct trace *trace;
    GArray *held;
    struct queue_ends {
        uint64_t in_file_ns, in_time_ns;
    } * queues;
    struct device_buffers {
        uint64_t count, empty;
        GArray *exceptions;
    } * devices;
};

struct buffer_check *buffer_check_new(const struct trace *trace) {
    bool any = false;
    for (uint32_t id = 0; id < trace->site_count; id++)
        any |= trace->sites[id].site && site_is_command_buffer(trace->sites[id].site);
    if (!any) return NULL;
    struct buffer_check check = {trace, g_array_new(FALSE, FALSE, sizeof(struct held)),
                                 g_new0(struct queue_ends, trace->queue_count),
                                 g_new0(struct device_buffers, trace->device_count)};
    for (uint32_t id = 0; id < trace->device_count; id++)
        check.devices[id].exceptions = g_array_new(FALSE, FALSE, sizeof(struct ordinal_ns));
    return g_memdup2(&check, sizeof check);
}

void buffer_check_free(struct buffer_check *check) {
    for (uint32_t id = 0; id < check->trace->device_count; id++)
        g_array_unref(check->devices[id].exceptions);
    g_array_unref(check->held);
    g_free(check->queues);
    g_free(check->devices);
    g_free(check);
}

static int by_end(const void *a, const void *b) {
    return COMPARE(((const struct held *)a)->stamps.end_ns,
                   ((const struct held *)b)->stamps.end_ns);
}

/* Several threads read a queue's events, so between checkpoints the file has them in any order. */
static void judge_held(struct buffer_check *check) {
    g_array_sort(check->held, by_end);
    FOR_EACH_IN (const struct held, command, check->held) {
        uint64_t ready_ns =
            ready_before_ns(&command->stamps, check->queues[command->queue].in_time_ns);
        check->queues[command->queue].in_time_ns = command->stamps.end_ns;
        if (!command->is_buffer) continue;
        struct device_buffers *device = &check->devices[command->device];
        uint64_t duration_ns = command->stamps.end_ns - command->stamps.start_ns;
        device->count++;
        device->empty += duration_ns < EMPTY_NS && ready_ns > 10 * duration_ns;
        if (ready_ns != command->ready_in_file_ns)
            g_array_append_vals(device->exceptions,
                                &(struct ordinal_ns){command->ordinal, ready_ns}, 1);
    }
    g_array_set_size(check->held, 0);
}

void buffer_check_take(struct buffer_check *check, const struct event *event) {
    const struct record *record = &event->record;
    uint32_t device = check->trace->sites[event->site_id].device_id;
    if (record->kind == RECORD_CHECKPOINT || check->held->len == MAX_HELD) judge_held(check);
    if (event->timed) {
        uint64_t *end_ns = &check->queues[event->queue].in_file_ns;
        struct held held = {event->ordinal,
                            record->command.stamps,
                            event->queue,
                            device,
                            site_is_command_buffer(event->site),
                            ready_before_ns(&record->command.stamps, *end_ns)};
        g_array_append_val(check->held, held);
        *end_ns = held.stamps.end_ns;
    } else if (record->kind == RECORD_SITE_TOTAL && site_is_command_buffer(event->site)) {
        const struct site_total_record *total = &record->site_total;
        check->devices[device].count += total->count;
        if (total->sum_ns / EMPTY_NS < total->count && total->sum_ns < total->delay_ns / 100)
            check->devices[device].empty += total->count;
    }
}

static int by_ordinal(const void *a, const void *b) {
    return COMPARE(((const struct ordinal_ns *)a)->ordinal,
                   ((const struct ordinal_ns *)b)->ordinal);
}

GArray *buffer_check_result(struct buffer_check *check, uint32_t id) {
    judge_held(check);
    struct device_buffers *device = &check->devices[id];
    g_array_sort(device->exceptions, by_ordinal);
    return device->empty * 2 > device->count ? g_array_ref(device->exceptions) : NULL;
}
