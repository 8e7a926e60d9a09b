#include "timers/traced.h"

#include "timers/clock.h"
#include "timers/lock.h"
#include "timers/snapshot.h"

void engine_attach(const struct engine_tracer *tracer) {
    engine_tracer = tracer;
    engine_version++;
}

/* Defines the path's regions from the top down. Its thread and the collector may both be here; the
 * tracer gives them the same id. */
static uint32_t trace_id(struct node *node) {
    const struct engine_tracer *tracer = engine_tracer;
    while (tracer && node->parent && !GET(node->trace_id)) {
        struct node *top = node;
        while (top->parent->parent && !GET(top->parent->trace_id)) top = top->parent;
        uint32_t id = tracer->region(GET(top->parent->trace_id),
                                     (struct string){top->name->text, top->name->size});
        if (!id) break;
        PUT(top->trace_id, id);
    }
    return GET(node->trace_id);
}

uint32_t engine_current_region(void) {
    struct timers *timers = engine_self;
    if (!timers) return 0;
    uint32_t id = GET(timers->current->trace_id);
    return id ? id : trace_id(timers->current);
}

void engine_span(struct node *node, uint64_t begin_ticks, uint64_t end_ticks) {
    uint32_t id = trace_id(node);
    bool more = id && engine_tracer->span(id, begin_ticks, end_ticks);
    node->spans = more ? node->spans + 1 : MAX_SPANS_OF_PATH;
}

/* Takes in what the node has done since the last look, unless the trace was paused meanwhile. A
 * visit counts if any part of it falls outside the pauses. */
static void look(struct node *node, bool paused) {
    struct views *views = &node->rest->views;
    struct reading now = engine_read(node);
    uint64_t changes[FIGURE_COUNTERS];
    for (int i = 0; i < FIGURE_COUNTERS; i++) {
        changes[i] = now.figures[i] > views->seen[i] ? now.figures[i] - views->seen[i] : 0;
        views->seen[i] += changes[i];
        if (!paused) views->kept[i] += changes[i];
    }
    if (!paused) {
        views->kept_open = now.running;
    } else if (views->kept_open && changes[FIGURE_COUNT] > changes[FIGURE_RECURSIONS]) {
        views->kept[FIGURE_COUNT]++;
        views->kept_open = false;
    }
}

void engine_trace_paused(bool paused) {
    engine_lock();
    if (paused != engine_settings.pauses % 2) {
        engine_settings.pauses++;
        engine_version++;
        for (struct timers *timers = engine_threads; timers; timers = timers->next)
            for (struct node *node = timers->root.next; node; node = node->next)
                look(node, !paused);
    }
    engine_unlock();
}

static uint64_t advance(uint64_t *sent, uint64_t value) {
    uint64_t change = value > *sent ? value - *sent : 0;
    *sent += change;
    return change;
}

/* Whole sums are converted and then subtracted, so that rounding does not pile up. */
static bool next_total(const struct timers *timers, struct node *node, double ns_per_tick,
                       struct region_total_record *total) {
    struct views *views = &node->rest->views;
    struct region_total_record *sent = &views->sent;
    const uint64_t *kept = views->kept;
    look(node, engine_settings.pauses % 2);
    if (memcmp(views->kept, views->kept_when_sent, sizeof views->kept) == 0 &&
        views->kept_open == sent->open)
        return false;
    memcpy(views->kept_when_sent, views->kept, sizeof views->kept);

    uint64_t total_ns = (uint64_t)((double)kept[FIGURE_TOTAL_TICKS] * ns_per_tick);
    uint64_t self_ns = (uint64_t)((double)kept[FIGURE_SELF_TICKS] * ns_per_tick);
    *total = (struct region_total_record){
        .thread = GET(timers->trace_thread),
        .count = advance(&sent->count, kept[FIGURE_COUNT]),
        .recursions = advance(&sent->recursions, kept[FIGURE_RECURSIONS]),
        .total_ns = advance(&sent->total_ns, total_ns + kept[FIGURE_ADDED_NS]),
        .self_ns = advance(&sent->self_ns, self_ns + kept[FIGURE_ADDED_NS]),
        .operations = advance(&sent->operations, kept[FIGURE_OPERATIONS]),
        .bytes = advance(&sent->bytes, kept[FIGURE_BYTES]),
        .open = views->kept_open - sent->open,
        .interval = GET(node->rest->interval),
    };
    sent->open = views->kept_open;
    /* The extremes are those of the whole run so far, which merge to the same result. */
    struct extremes extremes = views->traced;
    if (timers->settings.pauses % 2 == 0) engine_add_recent(&extremes, node);
    engine_extremes_ns(&extremes, ns_per_tick, &total->min_ns, &total->max_ns);
    return true;
}

void engine_collect(void (*emit)(const struct record *)) {
    if (!engine_threads) return;
    double ns_per_tick = clock_ns_per_tick();
    for (struct timers *timers = engine_threads; timers; timers = timers->next) {
        engine_lock();
        bool ended = !timers->in_use;
        engine_unlock();
        for (struct node *node = timers->root.next; node; node = node->next) {
            struct record record = {.kind = RECORD_REGION_TOTAL};
            engine_lock();
            bool changed = next_total(timers, node, ns_per_tick, &record.region_total);
            engine_unlock();
            if (changed) record.region_total.region = trace_id(node);
            if (record.region_total.region) emit(&record);
        }
        engine_lock();
        if (ended) timers->uncollected = false;
        engine_unlock();
    }
}

/* Takes no lock: the child has one thread, and the engine's own fork handler may not have run. */
void engine_forget_trace(void) {
    for (struct timers *timers = engine_threads; timers; timers = timers->next) {
        timers->trace_thread = 0;
        engine_settle_extremes(timers);
        for (struct node *node = timers->root.next; node; node = node->next) {
            struct views *views = &node->rest->views;
            look(node, true);
            struct views fresh = {.at_reset = views->at_reset, .since_reset = views->since_reset};
            memcpy(fresh.seen, views->seen, sizeof fresh.seen);
            *views = fresh;
            node->trace_id = node->spans = 0;
        }
    }
    engine_version++;
}
