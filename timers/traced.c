#include "timers/traced.h"

#include "timers/clock.h"
#include "timers/figures.h"
#include "timers/lock.h"

void engine_attach(const struct engine_tracer *tracer) {
    engine_tracer = tracer;
    engine_version++;
}

const struct engine_tracer *engine_attached(void) {
    return engine_tracer;
}

/* Defines the path's regions from the top down. The node's thread and the tracer's collector may
 * both be here at once, which is harmless because the tracer gives them the same id. */
static uint32_t trace_id(struct node *node) {
    const struct engine_tracer *tracer = engine_tracer;
    while (tracer && node->parent && !GET(node->trace_id)) {
        struct node *top = node;
        while (top->parent->parent && !GET(top->parent->trace_id)) top = top->parent;
        uint32_t id = tracer->region(GET(top->parent->trace_id), engine_name_text(top->name));
        if (!id) break;
        PUT(top->trace_id, id);
    }
    return GET(node->trace_id);
}

uint32_t engine_current_region(void) {
    struct timers *timers = engine_self;
    if (!timers) return 0;
    return GET(timers->current->trace_id) ?: trace_id(timers->current);
}

void engine_span(struct node *node, uint64_t begin_ticks, uint64_t end_ticks) {
    uint32_t id = trace_id(node);
    bool more = id && engine_tracer->span(id, begin_ticks, end_ticks);
    node->spans = more ? node->spans + 1 : MAX_SPANS_OF_PATH;
}

/* Raises the baseline to the value, and returns by how much. */
static uint64_t advance(uint64_t *baseline, uint64_t value) {
    uint64_t change = value > *baseline ? value - *baseline : 0;
    *baseline += change;
    return change;
}

/* Adds what the node has done since the latest update, unless the trace was paused meanwhile. A
 * visit counts if any part of it falls outside the pauses. */
static void update(struct node *node, bool paused) {
    struct traced_figures *traced = &node->cold->traced;
    struct reading now = engine_read(node);
    uint64_t changes[FIGURE_COUNTERS];
    for (int i = 0; i < FIGURE_COUNTERS; i++) {
        changes[i] = advance(&traced->baseline[i], now.figures[i]);
        if (paused || !changes[i]) continue;
        traced->figures[i] += changes[i];
        traced->unsent = true;
    }
    if (!paused) {
        traced->open = now.running;
    } else if (traced->open && changes[FIGURE_COUNT] > changes[FIGURE_RECURSIONS]) {
        traced->figures[FIGURE_COUNT]++;
        traced->open = false;
        traced->unsent = true;
    }
}

void engine_trace_paused(bool paused) {
    engine_lock();
    if (paused != engine_is_paused(&engine_settings)) {
        engine_settings.pause_changes++;
        engine_version++;
        for (struct timers *timers = engine_threads; timers; timers = timers->next)
            for (struct node *node = timers->root.next; node; node = node->next)
                update(node, !paused);
    }
    engine_unlock();
}

/* Whole sums are converted and then subtracted, so that rounding errors do not add up. The extremes
 * are those of the whole run so far, which merge to the same result. */
static bool next_total(struct node *node, double ns_per_tick, struct region_total_record *total) {
    struct traced_figures *traced = &node->cold->traced;
    struct region_total_record *sent = &traced->sent;
    update(node, engine_is_paused(&engine_settings));
    if (!traced->unsent && traced->open == sent->open) return false;

    const uint64_t *figures = traced->figures, added_ns = figures[FIGURE_ADDED_NS];
    uint64_t total_ns = clock_to_ns(figures[FIGURE_TOTAL_TICKS], ns_per_tick) + added_ns;
    uint64_t self_ns = clock_to_ns(figures[FIGURE_SELF_TICKS], ns_per_tick) + added_ns;
    struct range extremes = engine_traced_extremes(node, ns_per_tick);
    *total = (struct region_total_record){
        .thread = GET(node->cold->timers->trace_thread),
        .count = advance(&sent->count, figures[FIGURE_COUNT]),
        .recursions = advance(&sent->recursions, figures[FIGURE_RECURSIONS]),
        .total_ns = advance(&sent->total_ns, total_ns),
        .self_ns = advance(&sent->self_ns, self_ns),
        .min_ns = extremes.min,
        .max_ns = extremes.max,
        .operations = advance(&sent->operations, figures[FIGURE_OPERATIONS]),
        .bytes = advance(&sent->bytes, figures[FIGURE_BYTES]),
        .open = traced->open - sent->open,
        .interval = GET(node->cold->interval),
    };
    sent->open = traced->open;
    traced->unsent = false;
    return true;
}

/* Takes the lock for one node at a time, because the tracer must not be called under it. */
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
            bool changed = next_total(node, ns_per_tick, &record.region_total);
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
        engine_flush_recent(timers);
        for (struct node *node = timers->root.next; node; node = node->next) {
            struct traced_figures fresh = {.extremes = NO_EXTREMES};
            update(node, true);
            memcpy(fresh.baseline, node->cold->traced.baseline, sizeof fresh.baseline);
            node->cold->traced = fresh;
            node->trace_id = node->spans = 0;
        }
    }
    engine_version++;
}
