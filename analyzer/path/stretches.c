#include "analyzer/path/stretches.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/trace/filter.h"

enum {
    SHORT_LOG = 18,            /* of the nanoseconds that a short stretch stays below */
    LEAST_OWN_NS = 1000000,    /* and two samples, for a class of its own */
    MAX_OWN_TALLIES = 1 << 17, /* of a whole job; past this no stretch gets one */
};

struct stretch_thread {
    uint64_t return_ns;
    uint64_t tallied_ns; /* its time up to here has gone to regions */
    GPtrArray *pending;  /* tallies of its present stretch, whose site is the thread; or NULL */
    GArray *visits;      /* struct visit: those that it is in, the innermost last; or NULL */
};

struct visit {
    const struct region *region;
    uint64_t end_ns;
};

struct named_region {
    bool is_named;
    uint64_t visits, spans, last_end_ns;
};

struct stretches {
    const struct trace *trace;
    struct stretch_thread *threads;
    struct named_region *regions; /* by id; NULL unless --what-if names any */
    uint64_t spans_end_ns; /* where the first of those runs out of spans; 0 until that is known */
    uint64_t gap_end_ns;   /* of the latest gap in the timeline */
    uint32_t own_classes;
    GPtrArray *tallies, *pending;
    GHashTable *index, *pending_index;
};

struct stretches *stretches_new(const struct trace *trace) {
    struct stretches stretches = {trace,
                                  g_new0(struct stretch_thread, trace->thread_count),
                                  .tallies = g_ptr_array_new_with_free_func(g_free),
                                  .pending = g_ptr_array_new_with_free_func(g_free),
                                  .index = index_new(),
                                  .pending_index = index_new()};
    for (uint32_t id = 0; id < trace->thread_count; id++)
        stretches.threads[id].return_ns = trace->identity.start_ns;
    for (uint32_t id = 0; trace->options->changes && id < trace->region_count; id++) {
        FOR_EACH_IN (const struct change, change, trace->options->changes) {
            if (change->kind != CHANGE_REGION || !trace->regions[id] ||
                !region_matches(trace->regions[id], change->patterns))
                continue;
            if (!stretches.regions)
                stretches.regions = g_new0(struct named_region, trace->region_count);
            stretches.regions[id].is_named = true;
        }
    }
    return g_memdup2(&stretches, sizeof stretches);
}

void stretches_survey(struct stretches *stretches, const struct event *event) {
    const struct record *record = &event->record;
    if (!stretches->regions) return;
    if (record->kind == RECORD_REGION_TOTAL)
        stretches->regions[record->region_total.region].visits +=
            record->region_total.count - record->region_total.recursions;
    if (record->kind != RECORD_REGION_SPAN) return;
    struct named_region *region = &stretches->regions[record->region_span.region];
    region->spans++;
    region->last_end_ns = MAX(region->last_end_ns, event->end_ns);
}

static uint64_t spans_end_ns(struct stretches *stretches) {
    if (stretches->spans_end_ns) return stretches->spans_end_ns;
    uint64_t end_ns = UINT64_MAX;
    for (uint32_t id = 0; stretches->regions && id < stretches->trace->region_count; id++) {
        const struct named_region *region = &stretches->regions[id];
        if (region->is_named && region->visits > region->spans)
            end_ns = MIN(end_ns, region->last_end_ns + 1);
    }
    return stretches->spans_end_ns = end_ns;
}

static struct tally *tally_of(GHashTable *index, GPtrArray *rows, const struct tally *like) {
    return index_row(index, rows, like, offsetof(struct tally, time_ns), sizeof *like);
}

static void add_pending(struct stretches *stretches, struct tally part) {
    struct stretch_thread *thread = &stretches->threads[part.site];
    if (!part.time_ns) return;
    struct tally *tally = tally_of(stretches->pending_index, stretches->pending, &part);
    if (!thread->pending) thread->pending = g_ptr_array_new();
    if (!tally->time_ns) g_ptr_array_add(thread->pending, tally);
    tally->time_ns += part.time_ns;
}

static void advance_regions(struct stretches *stretches, uint32_t id, uint64_t time_ns) {
    struct stretch_thread *thread = &stretches->threads[id];
    if (!thread->visits) thread->visits = g_array_new(false, false, sizeof(struct visit));
    for (GArray *visits = thread->visits;; g_array_set_size(visits, visits->len - 1)) {
        struct visit inner = visits->len ? g_array_index(visits, struct visit, visits->len - 1)
                                         : (struct visit){NULL, UINT64_MAX};
        uint64_t from_ns = MAX(thread->tallied_ns, thread->return_ns),
                 to_ns = MIN(inner.end_ns, time_ns);
        to_ns = MAX(MIN(to_ns, spans_end_ns(stretches)), from_ns);
        add_pending(stretches, (struct tally){id, .kind = TALLY_REGION, .region = inner.region,
                                              .time_ns = to_ns - from_ns});
        thread->tallied_ns = to_ns;
        if (inner.end_ns > time_ns || !visits->len) return;
    }
}

static void take_visit(struct stretches *stretches, const struct event *event) {
    uint32_t id = event->record.region_span.region;
    if (!stretches->regions || !stretches->regions[id].is_named) return;
    advance_regions(stretches, event->thread, event->start_ns);
    GArray *visits = stretches->threads[event->thread].visits;
    if (visits->len < TRACE_MAX_REGION_DEPTH)
        g_array_append_vals(visits, &(struct visit){stretches->trace->regions[id], event->end_ns},
                            1);
}

static void take_sample(struct stretches *stretches, const struct event *event) {
    const struct host_sample_record *sample = &event->record.host_sample;
    if (sample->time_ns <= stretches->threads[event->thread].return_ns) return;
    enum tally_kind kind = sample->in_call                 ? TALLY_IN_CALL
                           : sample->state == HOST_BLOCKED ? TALLY_BLOCKED
                                                           : TALLY_RUNNING;
    add_pending(
        stretches,
        (struct tally){event->thread, .kind = kind, .time_ns = sample->duration_ns,
                       .stack = sample->in_call ? NULL : stretches->trace->stacks[sample->stack]});
}

void stretches_take(struct stretches *stretches, const struct event *event) {
    const struct record *record = &event->record;
    if (record->kind == RECORD_HOST_SAMPLE) take_sample(stretches, event);
    if (record->kind == RECORD_REGION_SPAN) take_visit(stretches, event);
    if (record->kind == RECORD_TIMELINE)
        stretches->gap_end_ns =
            record->timeline.state == TIMELINE_ON ? event->start_ns : UINT64_MAX;
}

static uint32_t class_of(struct stretches *stretches, const struct stretch_thread *thread,
                         uint64_t length_ns) {
    const struct trace *trace = stretches->trace;
    if (!(length_ns >> SHORT_LOG)) return STRETCH_SHORT;
    if (stretches->gap_end_ns > thread->return_ns) return STRETCH_UNRECORDED;
    uint64_t least_ns =
        MAX(LEAST_OWN_NS, trace->sampling.rate ? 2000000000 / trace->sampling.rate : 0);
    if (length_ns >= least_ns && thread->pending && thread->pending->len &&
        stretches->tallies->len < MAX_OWN_TALLIES / MAX(trace->identity.size, 1))
        return STRETCH_FIRST_OWN + stretches->own_classes++;
    return MIN(g_bit_storage(length_ns >> SHORT_LOG), STRETCH_UNRECORDED - 1);
}

uint32_t stretches_end(struct stretches *stretches, const struct action *action) {
    struct stretch_thread *thread = &stretches->threads[action->thread];
    if (stretches->regions) advance_regions(stretches, action->thread, action->time_ns);
    uint32_t class =
        class_of(stretches, thread, action->time_ns - MIN(thread->return_ns, action->time_ns));
    thread->return_ns = MAX(thread->return_ns, action->time_ns + action->duration_ns);
    if (!thread->pending || !thread->pending->len) return class;
    FOR_EACH (struct tally, part, thread->pending) {
        struct tally key = {action->site, class, part->kind, part->stack, part->region, 0};
        if (class != STRETCH_UNRECORDED)
            tally_of(stretches->index, stretches->tallies, &key)->time_ns += part->time_ns;
        part->time_ns = 0;
    }
    g_ptr_array_set_size(thread->pending, 0);
    return class;
}

static int by_stretch(const void *left, const void *right) {
    const struct tally *a = left, *b = right;
    return COMPARE(a->site, b->site) ?: COMPARE(a->class, b->class);
}

void stretches_finish(struct stretches *stretches, struct history *history) {
    FOR_EACH (const struct tally, tally, stretches->tallies)
        g_array_append_vals(history->tallies, tally, 1);
    g_array_sort(history->tallies, by_stretch);
    history->lacks_visits = spans_end_ns(stretches) < UINT64_MAX;
    for (uint32_t id = 0; id < stretches->trace->thread_count; id++) {
        g_clear_pointer(&stretches->threads[id].pending, g_ptr_array_unref);
        g_clear_pointer(&stretches->threads[id].visits, g_array_unref);
    }
    g_hash_table_unref(stretches->index);
    g_hash_table_unref(stretches->pending_index);
    g_ptr_array_unref(stretches->tallies);
    g_ptr_array_unref(stretches->pending);
    g_free(stretches->threads);
    g_free(stretches->regions);
    g_free(stretches);
}
