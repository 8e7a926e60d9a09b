#include "timers/queries.h"

#include "timers/clock.h"
#include "timers/figures.h"
#include "timers/lock.h"
#include "timers/threads.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

/* A node outlives a reset, but is not shown again until it is visited. */
static bool has_figures(const struct engine_row *row) {
    return row->running || row->count || row->total_ns;
}

/* ---- Every node ---- */

/* Keeps the rows that have figures, and their ancestors. `places` has room for a number per row. */
static void drop_idle_rows(struct engine_thread *thread, int32_t *places) {
    struct engine_row *rows = thread->rows;
    for (size_t i = 0; i < thread->row_count; i++) places[i] = has_figures(&rows[i]);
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
        row_count += timers->last->cold->index;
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
        struct engine_thread thread = {timers->is_main, timers->number, timers->last->cold->index,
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
    memcpy(snapshot->counter_names, engine_settings.counter_names, sizeof snapshot->counter_names);
    return snapshot;
}

struct engine_snapshot *engine_snapshot(void) {
    engine_lock();
    struct engine_snapshot *snapshot = take_snapshot();
    engine_unlock();
    return snapshot;
}

/* ---- One name, at a cost that does not grow with the number of other names ---- */

static struct node *first_node_named(struct string text) {
    const struct clprof_name *name = text.data ? engine_find_name(text) : NULL;
    return name ? name->nodes : NULL;
}

static bool has_path(const struct node *node, const char *const *path, size_t depth) {
    if (node->depth != depth) return false;
    while (node->parent && strcmp(node->name->text, path[node->depth - 1]) == 0)
        node = node->parent;
    return !node->parent;
}

static void add_row(struct clprof_region *sum, const struct engine_row *row) {
    if (row->count > row->recursions &&
        (sum->count == sum->recursions || row->min_ns < sum->min_ns))
        sum->min_ns = row->min_ns;
    if (row->max_ns > sum->max_ns) sum->max_ns = row->max_ns;
    sum->count += row->count;
    sum->recursions += row->recursions;
    sum->total_ns += row->total_ns + row->open_ns;
    sum->self_ns += row->self_ns;
    sum->operations += row->operations;
    sum->bytes += row->bytes;
    sum->open += row->running;
}

/* -1 if the event is not being counted. */
static int counter_index(const char *event) {
    for (size_t i = 0; i < engine_settings.counter_count; i++)
        if (strcmp(engine_settings.counter_names[i], event) == 0) return (int)i;
    return -1;
}

int engine_sum(const char *const *path, size_t depth, const char *event, struct engine_sum *sum) {
    int result = -ENOENT;
    engine_lock();
    int counter = event ? counter_index(event) : 0;
    double ns_per_tick = clock_ns_per_tick();
    const struct node *node = first_node_named(engine_text(path[depth ? depth - 1 : 0]));
    for (; node && counter >= 0; node = node->cold->next_of_name) {
        if (depth && !has_path(node, path, depth)) continue;
        struct engine_row row = engine_read_row(node, ns_per_tick);
        if (!has_figures(&row)) continue;
        add_row(&sum->region, &row);
        sum->counter += row.counters[counter];
        result = 0;
    }
    engine_unlock();
    return result;
}

/* ---- One thread ---- */

static const struct timers *timers_of(int thread) {
    if (thread < 0) return engine_self;
    const struct timers *timers = engine_threads;
    while (timers && timers->number != thread) timers = timers->next;
    return timers;
}

/* With the caller's prefixes. Not under the lock. */
static struct string name_for_caller(const char *name) {
    struct timers *caller = engine_enter();
    return caller ? engine_full_name(caller, engine_text(name)) : engine_text(name);
}

static bool is_known(const struct node *node, const struct engine_row *row) {
    return has_figures(row) || node->cold->zeroed;
}

struct paths {
    struct engine_thread_sum sum;
    uint64_t latest_ns, latest_at_ticks;
};

static bool add_paths(const struct timers *timers, struct string name, struct paths *paths) {
    struct engine_thread_sum *sum = &paths->sum;
    double ns_per_tick = clock_ns_per_tick();
    bool found = false;
    for (const struct node *node = first_node_named(name); node; node = node->cold->next_of_name) {
        if (node->cold->timers != timers) continue;
        struct engine_row row = engine_read_row(node, ns_per_tick);
        found |= is_known(node, &row);
        sum->count += row.count;
        sum->total_ns += row.total_ns;
        sum->running |= row.running;
        for (int i = 0; i < ENGINE_MAX_COUNTERS; i++) sum->counters[i] += row.counters[i];

        /* A name's visits under different parents never overlap, so their begins order them. */
        struct latest_visit latest = engine_latest_visit(node);
        uint64_t begin_ticks = GET(node->begin_ticks), added_ticks = GET(node->cold->added_ticks);
        uint64_t at_ticks = MAX(begin_ticks, added_ticks);
        if (!latest.exists || at_ticks < paths->latest_at_ticks) continue;
        paths->latest_at_ticks = at_ticks;
        paths->latest_ns = clock_to_ns(latest.ticks, ns_per_tick) + latest.ns;
    }
    return found;
}

static int read_paths(int thread, const char *name, struct paths *paths) {
    struct string full = name_for_caller(name);
    engine_lock();
    *paths = (struct paths){.sum.counter_count = engine_settings.counter_count};
    memcpy(paths->sum.counter_names, engine_settings.counter_names,
           sizeof paths->sum.counter_names);
    const struct timers *timers = timers_of(thread);
    bool found = add_paths(timers, full, paths) || add_paths(timers, engine_text(name), paths);
    engine_unlock();
    return found ? 0 : -ENOENT;
}

int engine_thread_sum(int thread, const char *name, struct engine_thread_sum *sum) {
    struct paths paths;
    int error = read_paths(thread, name, &paths);
    *sum = paths.sum;
    return error;
}

int engine_latest(int thread, const char *name, uint64_t *ns) {
    struct paths paths;
    int error = read_paths(thread, name, &paths);
    *ns = paths.latest_ns;
    return error;
}

size_t engine_thread_names(int thread, size_t index, const char **name) {
    static uint64_t calls;
    size_t count = 0;
    engine_lock();
    calls++;
    const struct timers *timers = timers_of(thread);
    double ns_per_tick = clock_ns_per_tick();
    for (const struct node *node = timers ? timers->root.next : NULL; node; node = node->next) {
        if (node->name->listed_in == calls) continue;
        struct engine_row row = engine_read_row(node, ns_per_tick);
        if (!has_figures(&row)) continue;
        node->name->listed_in = calls;
        if (count++ == index) *name = node->name->text;
    }
    engine_unlock();
    return count;
}

int engine_last_thread(void) {
    int last = 0;
    engine_lock();
    for (struct timers *timers = engine_threads; timers; timers = timers->next)
        if (timers->number > last) last = timers->number;
    engine_unlock();
    return last;
}

/* ---- Resetting ---- */

static void reset_node(struct node *node, bool stays_known) {
    struct engine_row row = engine_read_row(node, 1);
    struct reading now = engine_read(node);
    memcpy(node->cold->at_reset, now.figures, sizeof now.figures);
    node->cold->zeroed = stays_known && is_known(node, &row);
    node->cold->reset_number = engine_settings.resets;
    node->cold->since_reset = NO_EXTREMES;
    node->cold->latest = (struct latest_visit){0};
}

static void reset(const char *name, bool stays_known) {
    struct string full = name ? name_for_caller(name) : (struct string){0};
    engine_lock();
    engine_settings.resets++;
    engine_version++;
    if (name) {
        struct node *node = first_node_named(full) ?: first_node_named(engine_text(name));
        for (; node; node = node->cold->next_of_name) reset_node(node, stays_known);
    } else {
        for (struct timers *timers = engine_threads; timers; timers = timers->next)
            for (struct node *node = timers->root.next; node; node = node->next)
                reset_node(node, stays_known);
    }
    engine_unlock();
}

void engine_reset(void) {
    reset(NULL, false);
}

void engine_zero(const char *name) {
    reset(name, true);
}
