#include "analyzer/timeline/correct.h"

#include "analyzer/timeline/command_buffers.h"
#include "format/stamps.h"

#include <math.h>

struct corrector {
    const struct trace *trace;
    struct queue_end {
        uint64_t device_ns, corrected_ns;
    } queues[]; /* of each one's last timed command */
};

struct corrector *corrector_new(const struct trace *trace) {
    struct corrector *corrector =
        g_malloc0(sizeof *corrector + trace->queue_count * sizeof(struct queue_end));
    corrector->trace = trace;
    return corrector;
}

/* The last entry that is not after the event, or else the first. */
static struct ordinal_ns entry_for(const GArray *array, const struct event *event) {
    const struct ordinal_ns *entries = (const struct ordinal_ns *)array->data;
    guint low = 0;
    for (guint high = array->len; low + 1 < high;) {
        guint middle = low + (high - low) / 2;
        *(entries[middle].ordinal <= event->ordinal ? &low : &high) = middle;
    }
    return array->len ? entries[low] : (struct ordinal_ns){UINT64_MAX, 0};
}

static bool is_rejected(const GByteArray *bits, uint64_t ordinal) {
    return bits && ordinal / 8 < bits->len && bits->data[ordinal / 8] >> ordinal % 8 & 1;
}

static uint64_t in_ns(uint64_t ticks, double tick_ns) {
    return (uint64_t)fmodl((long double)ticks * tick_ns + 0.5L, 0x1p64L);
}

static void convert_ticks(struct stamps *stamps, double tick_ns) {
    uint64_t start_ns = in_ns(stamps->start_ns, tick_ns);
    *stamps =
        (struct stamps){start_ns - in_ns(stamps->start_ns - stamps->queued_ns, tick_ns),
                        start_ns - in_ns(stamps->start_ns - stamps->submit_ns, tick_ns), start_ns,
                        start_ns + in_ns(stamps->end_ns - stamps->start_ns, tick_ns)};
}

/* A marker's stamps may be on either of its driver's clocks, so it goes after its predecessor. */
static void move_to_host_clock(struct event *event, const GArray *offsets,
                               uint64_t previous_end_ns) {
    struct stamps *stamps = &event->record.command.stamps;
    uint64_t enter_ns = event->record.command.enter_ns;
    uint64_t start_ns = MAX(enter_ns, event->site->op == OP_MARKER
                                          ? previous_end_ns
                                          : stamps->start_ns + entry_for(offsets, event).ns);
    *stamps = (struct stamps){
        enter_ns, enter_ns + MIN(stamps->submit_ns - stamps->queued_ns, start_ns - enter_ns),
        start_ns, start_ns + event_device_ns(event)};
    event->has_queued = true;
}

static void start_earlier(struct event *event, uint64_t ready_ns) {
    struct stamps *stamps = &event->record.command.stamps;
    stamps->start_ns -= MIN(ready_ns, stamps->start_ns - stamps->queued_ns);
    stamps->submit_ns = MIN(stamps->submit_ns, stamps->start_ns);
    event->inferred = true;
}

G_GNUC_NO_INLINE static void apply(const struct device_correction *device, struct queue_end *queue,
                                   struct event *event) {
    struct stamps *stamps = &event->record.command.stamps;
    if (device->tick_ns != 0) convert_ticks(stamps, device->tick_ns);
    uint64_t ready_ns = ready_before_ns(stamps, queue->device_ns);
    queue->device_ns = stamps->end_ns;
    event->timed = !device->left_out && !is_rejected(device->rejected, event->ordinal);
    if (!event->timed) return;
    event->inferred = device->tick_ns != 0;
    if (device->offsets) move_to_host_clock(event, device->offsets, queue->corrected_ns);
    if (device->late_buffers && site_is_command_buffer(event->site)) {
        struct ordinal_ns listed = entry_for(device->late_buffers, event);
        start_earlier(event, listed.ordinal == event->ordinal ? listed.ns : ready_ns);
    }
    queue->corrected_ns = stamps->end_ns;
}

static void put_in_order(struct event *event) {
    struct stamps *stamps = &event->record.command.stamps;
    stamps->end_ns = stamps->start_ns + stamps_duration_ns(stamps);
    if (stamps->start_ns - stamps->submit_ns >= STAMPS_MAX_SPAN_NS || !stamps->submit_ns)
        stamps->submit_ns = stamps->start_ns;
    if (!event->has_queued) stamps->queued_ns = stamps->submit_ns;
    stamps->submit_ns = MAX(stamps->submit_ns, stamps->queued_ns);
}

void correct_command(struct corrector *corrector, struct event *event) {
    const struct stamps *stamps = &event->record.command.stamps;
    event->timed = event->record.command.state <= COMMAND_SAMPLED && stamps_valid(stamps);
    if (!event->timed) return;
    event->has_queued = stamps_have_queued(stamps);
    if (!event->has_queued || stamps->queued_ns > stamps->submit_ns ||
        stamps->submit_ns > stamps->start_ns || stamps->start_ns > stamps->end_ns)
        put_in_order(event);
    const struct trace *trace = corrector->trace;
    if (trace->corrections)
        apply(&trace->corrections[trace->sites[event->site_id].device_id],
              &corrector->queues[event->queue], event);
}

/* Sums cannot be mended command by command, so they lose their times. */
void correct_total(const struct corrector *corrector, struct event *event) {
    const struct trace *trace = corrector->trace;
    if (!trace->corrections || !op_is_command(event->site->op)) return;
    const struct device_correction *device =
        &trace->corrections[trace->sites[event->site_id].device_id];
    struct site_total_record *total = &event->record.site_total;
    if (device->offsets) total->delay_ns = 0;
    if (!device->left_out && device->tick_ns == 0 &&
        !(device->late_buffers && site_is_command_buffer(event->site)))
        return;
    total->invalid += total->count;
    total->count = total->sum_ns = total->min_ns = total->max_ns = total->delay_ns = 0;
    total->histogram = (struct list){0};
}
