#include "timers/figures.h"

#include "timers/clock.h"

#include <sys/param.h>

static uint64_t minus(uint64_t value, uint64_t part) {
    return value > part ? value - part : 0;
}

/* Pairs with stopwatch_halt(). The caller has read the clock first, and `ticks` is read before
 * `since`, so a reading can miss a stretch that is just ending but never counts it twice. */
static uint64_t stopwatch_read(const struct stopwatch *stopwatch, uint64_t now) {
    uint64_t ticks = GET(stopwatch->ticks), since = GET(stopwatch->since);
    return ticks + (since ? minus(now, since) : 0);
}

struct reading engine_read(const struct node *node) {
    struct reading reading = {0};
    uint64_t *figures = reading.figures, now = clock_ticks();
    /* The thread adds to the count first, so in this order the recursions never exceed it. */
    figures[FIGURE_RECURSIONS] = GET(node->cold->recursions);
    figures[FIGURE_COUNT] = GET(node->count);
    reading.running = GET(node->level) > 0;
    figures[FIGURE_SELF_TICKS] = stopwatch_read(&node->self, now);
    figures[FIGURE_TOTAL_TICKS] = stopwatch_read(&node->total, now);
    reading.open_ticks = minus(figures[FIGURE_TOTAL_TICKS], GET(node->ended_ticks));
    figures[FIGURE_ADDED_NS] = GET(node->cold->added_ns);
    figures[FIGURE_OPERATIONS] = GET(node->cold->operations);
    figures[FIGURE_BYTES] = GET(node->cold->bytes);
    for (int i = 0; i < ENGINE_MAX_COUNTERS; i++)
        figures[FIGURE_COUNTERS + i] = GET(node->cold->counters[i]);
    return reading;
}

static struct range widen(struct range range, uint64_t min, uint64_t max) {
    return min == NO_VISIT ? range : (struct range){MIN(range.min, min), MAX(range.max, max)};
}

static struct range with_recent(struct range range, const struct recent *recent) {
    uint64_t latest = GET(recent->latest), min = GET(recent->min), max = GET(recent->max);
    return widen(widen(range, latest, latest), min, max);
}

static struct extremes with_recent_visits(struct extremes extremes, const struct node *node) {
    return (struct extremes){with_recent(extremes.ticks, &node->measured),
                             with_recent(extremes.ns, &node->cold->added)};
}

/* A thread renews its copy of the settings before it ends any visit after a reset or a pause. So
 * that copy tells whether its recent visits count. */
static bool recent_visits_count(const struct node *node) {
    return node->cold->timers->settings.resets >= node->cold->reset_number;
}

static struct extremes extremes_since_reset(const struct node *node) {
    struct extremes earlier = node->cold->since_reset;
    return recent_visits_count(node) ? with_recent_visits(earlier, node) : earlier;
}

struct latest_visit engine_latest_visit(const struct node *node) {
    const struct node_cold *cold = node->cold;
    bool added = GET(node->count) == GET(cold->count_at_add);
    uint64_t duration = added ? GET(cold->added.latest) : GET(node->measured.latest);
    if (duration == NO_VISIT || !recent_visits_count(node)) return cold->latest;
    return (struct latest_visit){true, added ? 0 : duration, added ? duration : 0};
}

static struct extremes extremes_in_trace(const struct node *node) {
    const struct node_cold *cold = node->cold;
    bool counts = !engine_is_paused(&cold->timers->settings);
    return counts ? with_recent_visits(cold->traced.extremes, node) : cold->traced.extremes;
}

void engine_flush_recent(struct timers *timers) {
    for (struct node *node = timers->root.next; node; node = node->next) {
        node->cold->since_reset = extremes_since_reset(node);
        node->cold->latest = engine_latest_visit(node);
        node->cold->traced.extremes = extremes_in_trace(node);
        node_clear_recent(node);
    }
}

static struct range range_ns(struct extremes extremes, double ns_per_tick) {
    struct range range = extremes.ns, ticks = extremes.ticks;
    if (ticks.min != NO_VISIT)
        range =
            widen(range, clock_to_ns(ticks.min, ns_per_tick), clock_to_ns(ticks.max, ns_per_tick));
    return range.min == NO_VISIT ? (struct range){0, 0} : range;
}

struct range engine_traced_extremes(const struct node *node, double ns_per_tick) {
    return range_ns(extremes_in_trace(node), ns_per_tick);
}

struct engine_row engine_read_row(const struct node *node, double ns_per_tick) {
    struct reading now = engine_read(node);
    uint64_t *figures = now.figures;
    for (int i = 0; i < FIGURES; i++) figures[i] = minus(figures[i], node->cold->at_reset[i]);
    uint64_t total_ticks = figures[FIGURE_TOTAL_TICKS], added_ns = figures[FIGURE_ADDED_NS];
    uint64_t open_ticks = now.running ? MIN(now.open_ticks, total_ticks) : 0;
    struct engine_row row = {
        .name = node->name->text,
        .name_size = node->name->size,
        .parent = (int32_t)node->parent->cold->index - 1,
        .depth = node->depth,
        .running = now.running,
        .interval = GET(node->cold->interval),
        .count = figures[FIGURE_COUNT],
        .recursions = figures[FIGURE_RECURSIONS],
        .total_ns = clock_to_ns(total_ticks - open_ticks, ns_per_tick) + added_ns,
        .open_ns = clock_to_ns(open_ticks, ns_per_tick),
        .self_ns = clock_to_ns(figures[FIGURE_SELF_TICKS], ns_per_tick) + added_ns,
        .operations = figures[FIGURE_OPERATIONS],
        .bytes = figures[FIGURE_BYTES],
    };
    row.self_ns = MIN(row.self_ns, row.total_ns + row.open_ns);
    memcpy(row.counters, &figures[FIGURE_COUNTERS], sizeof row.counters);
    /* A visit that was open at a reset is longer than its part of the total. */
    struct range extremes = range_ns(extremes_since_reset(node), ns_per_tick);
    row.max_ns = MIN(extremes.max, row.total_ns);
    row.min_ns = MIN(extremes.min, row.max_ns);
    return row;
}
