#include "timers/snapshot.h"

#include "timers/clock.h"
#include "timers/counters.h"
#include "timers/lock.h"
#include "timers/stopwatch.h"

#include <stdlib.h>

static uint64_t less(uint64_t value, uint64_t part) {
    return value > part ? value - part : 0;
}

static uint64_t lower(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t higher(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

struct reading engine_read(const struct node *node) {
    struct reading reading = {0};
    uint64_t *figures = reading.figures, now = clock_ticks();
    figures[FIGURE_RECURSIONS] = GET(node->rest->recursions);
    figures[FIGURE_COUNT] = GET(node->count);
    reading.running = GET(node->level) > 0;
    figures[FIGURE_SELF_TICKS] = watch_read(&node->self, now);
    figures[FIGURE_TOTAL_TICKS] = watch_read(&node->total, now);
    reading.open_ticks = less(figures[FIGURE_TOTAL_TICKS], GET(node->ended_ticks));
    figures[FIGURE_ADDED_NS] = GET(node->rest->added_ns);
    figures[FIGURE_OPERATIONS] = GET(node->rest->operations);
    figures[FIGURE_BYTES] = GET(node->rest->bytes);
    for (int i = 0; i < ENGINE_MAX_COUNTERS; i++)
        figures[FIGURE_COUNTERS + i] = GET(node->rest->counters[i]);
    return reading;
}

static void widen(uint64_t *min_plus_one, uint64_t *max, uint64_t low, uint64_t high) {
    if (low == NO_VISIT) return;
    *min_plus_one = lower(*min_plus_one - 1, low) + 1;
    *max = higher(*max, high);
}

void engine_add_recent(struct extremes *extremes, const struct node *node) {
    uint64_t ticks = GET(node->latest_ticks), ns = GET(node->rest->latest_ns);
    widen(&extremes->min_ticks, &extremes->max_ticks, ticks, ticks);
    widen(&extremes->min_ticks, &extremes->max_ticks, GET(node->min_ticks), GET(node->max_ticks));
    widen(&extremes->min_ns, &extremes->max_ns, ns, ns);
    widen(&extremes->min_ns, &extremes->max_ns, GET(node->rest->min_ns), GET(node->rest->max_ns));
}

void engine_extremes_ns(const struct extremes *extremes, double ns_per_tick, uint64_t *min_ns,
                        uint64_t *max_ns) {
    *min_ns = extremes->min_ns;
    *max_ns = extremes->max_ns;
    if (extremes->min_ticks)
        widen(min_ns, max_ns, (uint64_t)((double)(extremes->min_ticks - 1) * ns_per_tick),
              (uint64_t)((double)extremes->max_ticks * ns_per_tick));
    *min_ns = less(*min_ns, 1);
}

/* Extremes cannot be subtracted. A thread syncs before it ends any visit after a reset or a pause,
 * so its recent extremes all belong to the settings that it still holds. */
void engine_settle_extremes(struct timers *timers) {
    for (struct node *node = timers->root.next; node; node = node->next) {
        if (timers->settings.resets == engine_settings.resets)
            engine_add_recent(&node->rest->views.since_reset, node);
        if (timers->settings.pauses % 2 == 0) engine_add_recent(&node->rest->views.traced, node);
        node->latest_ticks = node->min_ticks = node->rest->latest_ns = node->rest->min_ns =
            NO_VISIT;
        node->max_ticks = node->rest->max_ns = 0;
    }
}

void engine_reset(void) {
    engine_lock();
    engine_settings.resets++;
    engine_version++;
    for (struct timers *timers = engine_threads; timers; timers = timers->next) {
        for (struct node *node = timers->root.next; node; node = node->next) {
            node->rest->views.at_reset = engine_read(node);
            node->rest->views.since_reset = (struct extremes){0};
        }
    }
    engine_unlock();
}

struct engine_row engine_read_row(const struct node *node, double ns_per_tick) {
    struct reading now = engine_read(node);
    uint64_t *figures = now.figures;
    for (int i = 0; i < FIGURES; i++)
        figures[i] = less(figures[i], node->rest->views.at_reset.figures[i]);
    uint64_t open_ticks = now.running ? lower(now.open_ticks, figures[FIGURE_TOTAL_TICKS]) : 0;
    uint64_t ended_ticks = figures[FIGURE_TOTAL_TICKS] - open_ticks;
    struct engine_row row = {
        .name = node->name->text,
        .name_size = node->name->size,
        .parent = (int32_t)node->parent->rest->index - 1,
        .depth = node->depth,
        .running = now.running,
        .interval = GET(node->rest->interval),
        .count = figures[FIGURE_COUNT],
        .recursions = figures[FIGURE_RECURSIONS],
        .total_ns = (uint64_t)((double)ended_ticks * ns_per_tick) + figures[FIGURE_ADDED_NS],
        .open_ns = (uint64_t)((double)open_ticks * ns_per_tick),
        .operations = figures[FIGURE_OPERATIONS],
        .bytes = figures[FIGURE_BYTES],
    };
    uint64_t self_ns = (uint64_t)((double)figures[FIGURE_SELF_TICKS] * ns_per_tick);
    row.self_ns = lower(self_ns + figures[FIGURE_ADDED_NS], row.total_ns + row.open_ns);
    for (int i = 0; i < ENGINE_MAX_COUNTERS; i++)
        row.counters[i] = (int64_t)figures[FIGURE_COUNTERS + i];

    struct extremes extremes = node->rest->views.since_reset;
    if (node->rest->timers->settings.resets == engine_settings.resets)
        engine_add_recent(&extremes, node);
    engine_extremes_ns(&extremes, ns_per_tick, &row.min_ns, &row.max_ns);
    /* A visit that was open at a reset is longer than its part of the total. */
    row.max_ns = lower(row.max_ns, row.total_ns);
    row.min_ns = lower(row.min_ns, row.max_ns);
    return row;
}

bool engine_has_figures(const struct engine_row *row) {
    return row->running || row->count || row->total_ns;
}

/* Keeps the rows that have figures, and their ancestors. `places` has room for a number per row. */
static void drop_idle_rows(struct engine_thread *thread, int32_t *places) {
    struct engine_row *rows = thread->rows;
    for (size_t i = 0; i < thread->row_count; i++) places[i] = engine_has_figures(&rows[i]);
    for (size_t i = thread->row_count; i-- > 0;)
        if (places[i] && rows[i].parent >= 0) places[rows[i].parent] = true;
    int32_t kept = 0;
    for (size_t i = 0; i < thread->row_count; i++) {
        if (!places[i]) continue;
        if (rows[i].parent >= 0) rows[i].parent = places[rows[i].parent];
        places[i] = kept;
        rows[kept++] = rows[i];
    }
    thread->row_count = (size_t)kept;
}

static int compare_threads(const void *left, const void *right) {
    const struct engine_thread *a = left, *b = right;
    return a->number - b->number;
}

static struct engine_snapshot *take_snapshot(void) {
    size_t thread_count = 0, row_count = 0;
    for (struct timers *timers = engine_threads; timers; timers = timers->next) {
        thread_count++;
        row_count += timers->last->rest->index;
    }
    struct engine_snapshot *snapshot =
        calloc(1, sizeof *snapshot + thread_count * sizeof(struct engine_thread) +
                      row_count * (sizeof(struct engine_row) + sizeof(int32_t)));
    if (!snapshot) return NULL;
    snapshot->threads = (struct engine_thread *)(snapshot + 1);
    struct engine_row *rows = (struct engine_row *)(snapshot->threads + thread_count);
    int32_t *places = (int32_t *)(rows + row_count);

    double ns_per_tick = clock_ns_per_tick();
    for (struct timers *timers = engine_threads; timers; timers = timers->next) {
        struct engine_thread thread = {timers->is_main, timers->number, timers->last->rest->index,
                                       rows};
        const struct node *node = timers->root.next;
        for (size_t i = 0; i < thread.row_count; i++, node = node->next)
            *rows++ = engine_read_row(node, ns_per_tick);
        drop_idle_rows(&thread, places);
        if (thread.row_count || thread.is_main)
            snapshot->threads[snapshot->thread_count++] = thread;
    }
    qsort(snapshot->threads, snapshot->thread_count, sizeof *snapshot->threads, compare_threads);
    snapshot->counter_count = engine_settings.counter_count;
    for (size_t i = 0; i < snapshot->counter_count; i++)
        snapshot->counter_names[i] = engine_counter_names[i];
    return snapshot;
}

struct engine_snapshot *engine_snapshot(void) {
    engine_lock();
    struct engine_snapshot *snapshot = take_snapshot();
    engine_unlock();
    return snapshot;
}
