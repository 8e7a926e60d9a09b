#include "timers/sums.h"

#include "timers/clock.h"
#include "timers/counters.h"
#include "timers/lock.h"
#include "timers/snapshot.h"

#include <errno.h>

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

int engine_sum(const char *const *path, size_t depth, const char *event, struct engine_sum *sum) {
    const char *last = path[depth ? depth - 1 : 0];
    int result = -ENOENT;
    engine_lock();
    size_t counter = 0, counter_count = engine_settings.counter_count;
    while (event && counter < counter_count && strcmp(engine_counter_names[counter], event) != 0)
        counter++;
    const struct clprof_name *name = NULL;
    if (!event || counter < counter_count) name = engine_known_name(last, strlen(last));
    double ns_per_tick = clock_ns_per_tick();
    for (const struct node *node = name ? name->nodes : NULL; node; node = node->rest->namesake) {
        if (depth && !has_path(node, path, depth)) continue;
        struct engine_row row = engine_read_row(node, ns_per_tick);
        if (!engine_has_figures(&row)) continue;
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

static bool add_paths(const struct timers *timers, struct string text,
                      struct engine_thread_sum *sum) {
    const struct clprof_name *name = text.data ? engine_known_name(text.data, text.size) : NULL;
    double ns_per_tick = clock_ns_per_tick();
    bool found = false;
    for (const struct node *node = name ? name->nodes : NULL; node; node = node->rest->namesake) {
        if (node->rest->timers != timers) continue;
        struct engine_row row = engine_read_row(node, ns_per_tick);
        found |= engine_has_figures(&row);
        sum->count += row.count;
        sum->total_ns += row.total_ns;
        sum->running |= row.running;
        for (int i = 0; i < ENGINE_MAX_COUNTERS; i++) sum->counters[i] += row.counters[i];
    }
    return found;
}

int engine_thread_sum(int thread, const char *name, struct engine_thread_sum *sum) {
    struct string bare = {name, strlen(name)}, full;
    engine_enter_with(bare, &full);
    engine_lock();
    *sum = (struct engine_thread_sum){.counter_count = engine_settings.counter_count};
    for (size_t i = 0; i < sum->counter_count; i++) sum->counter_names[i] = engine_counter_names[i];
    const struct timers *timers = timers_of(thread);
    bool found = add_paths(timers, full, sum) || add_paths(timers, bare, sum);
    engine_unlock();
    return found ? 0 : -ENOENT;
}

size_t engine_thread_names(int thread, size_t index, const char **name) {
    static uint64_t listings;
    size_t count = 0;
    engine_lock();
    listings++;
    const struct timers *timers = timers_of(thread);
    double ns_per_tick = clock_ns_per_tick();
    for (const struct node *node = timers ? timers->root.next : NULL; node; node = node->next) {
        if (node->name->listing == listings) continue;
        struct engine_row row = engine_read_row(node, ns_per_tick);
        if (!engine_has_figures(&row)) continue;
        node->name->listing = listings;
        if (count++ == index) *name = node->name->text;
    }
    engine_unlock();
    return count;
}

int engine_last_thread(void) {
    int last = 0;
    engine_lock();
    for (const struct timers *timers = engine_threads; timers; timers = timers->next)
        if (timers->number > last) last = timers->number;
    engine_unlock();
    return last;
}
