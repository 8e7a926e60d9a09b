/* Begins, ends and added time, with all that the plain path leaves out. */
#include "timers/plain.h"

#include <errno.h>
#include <string.h>

static bool is(const struct clprof_name *name, const char *text, size_t size) {
    return name->size == size && memcmp(name->text, text, size) == 0;
}

static bool has_bare_name(const struct node *node, const char *text, size_t size) {
    return node->bare_size == size && (plain_is_n(node, text, size) || is(node->bare, text, size));
}

static struct string name_of(const struct node *node) {
    return (struct string){node->name->text, node->name->size};
}

/* This thread's timers and the full name; NULL when out of memory. */
static struct timers *enter(struct string bare, struct string *full) {
    struct timers *timers = engine_enter();
    *full = timers && timers->affix ? engine_full_name(timers, bare) : bare;
    return !full->data && full->size ? NULL : timers;
}

static bool records_under(const struct timers *timers, const struct node *parent) {
    const int *values = timers->settings.values;
    return !values[ENGINE_DISABLED] && values[ENGINE_DETAIL] <= values[ENGINE_DETAIL_LIMIT] &&
           (int)parent->depth < values[ENGINE_DEPTH_LIMIT];
}

static struct node *node_under(struct timers *timers, struct node *parent, struct string name) {
    return engine_node(timers, parent, name, engine_hash(name.data, name.size));
}

static bool is_unusual(const struct node *node) {
    return node->rest->excludes || node->rest->counted || node->rest->markers;
}

/* ---- Begin ---- */

/* Remembered by the bare name, since the prefix and the detail level may change before the end. */
static int ignore_begin(struct timers *timers, struct string name) {
    struct expected_ends *ends = engine_expected(timers, name, true);
    if (!ends) return engine_out_of_memory();
    ends->ignored++;
    ends->ignorer = timers->current;
    timers->ignored++;
    engine_update_plain(timers);
    return 0;
}

__attribute__((noinline)) static int begin(const char *name, size_t size, bool excluded) {
    struct string bare = {name, size}, full;
    struct timers *timers = enter(bare, &full);
    if (!timers) return engine_out_of_memory();
    struct node *parent = timers->current;
    if (!records_under(timers, parent)) return ignore_begin(timers, bare);
    struct node *node = node_under(timers, parent, full);
    if (!node) return engine_out_of_memory();
    if (GET(node->level)) {
        ADD(node->level, 1);
        return 0;
    }
    if (node->affix != timers->affix) {
        const struct clprof_name *key = engine_intern(name, size);
        if (!key) return engine_out_of_memory();
        engine_set_key(node, key);
        node->affix = timers->affix;
    }
    *timers->guess = *plain_hint_place(timers, name) = node;
    if (timers->settings.counter_count || timers->settings.markers)
        engine_counters_begin(timers, node);
    node->rest->excludes = excluded && parent != &timers->root;
    uint64_t since = node->rest->excludes ? watch_halt(&parent->total) : 0;
    uint64_t now = plain_start(timers, node, clock_ticks);
    if (node->rest->excludes) ADD(parent->total.ticks, now - since);
    if (!is_unusual(node)) return 0;
    timers->unusual++;
    engine_update_plain(timers);
    return 0;
}

/* A wrong guess in a plain state needs only the hint, or else the hash table. */
__attribute__((noinline)) static int begin_unguessed(const char *name, size_t size) {
    struct timers *timers = engine_self;
    struct node *node = plain_hint(timers, name);
    if (!node || !has_bare_name(node, name, size)) {
        node = plain(timers) ? engine_likely_node(timers, engine_hash(name, size)) : NULL;
        if (!node || GET(node->level) || node->affix != timers->affix ||
            !has_bare_name(node, name, size) || !records_under(timers, timers->current))
            return begin(name, size, false);
        *plain_hint_place(timers, name) = node;
    }
    plain_start_unguessed(timers, node);
    return 0;
}

int engine_begin(const char *name, size_t size) {
    return plain_try_begin(name, &size) ? 0 : begin_unguessed(name, size);
}

int engine_begin_terminated(const char *name) {
    return plain_try_begin(name, NULL) ? 0 : begin_unguessed(name, strlen(name));
}

int engine_begin_excluded(const char *name, size_t size) {
    return begin(name, size, true);
}

int engine_begin_handle(clprof_handle handle) {
    struct timers *timers = engine_self;
    struct node *node = plain_guess(timers);
    if (UNLIKELY(!node || node->bare != handle)) return begin_unguessed(handle->text, handle->size);
    plain_start(timers, node, plain_ticks);
    return 0;
}

/* ---- End ---- */

static void end_recursions(struct node *node, uint32_t count) {
    ADD(node->level, -count);
    ADD(node->count, count);
    ADD(node->rest->recursions, count);
}

static uint64_t stop_current(struct timers *timers) {
    struct node *node = timers->current;
    uint32_t level = GET(node->level);
    if (level > 1) end_recursions(node, level - 1);
    uint64_t now = plain_stop(timers, node, clock_ticks);
    if (is_unusual(node)) {
        if (node->rest->excludes) PUT(node->parent->total.since, now);
        node->rest->excludes = false;
        engine_counters_end(timers, node);
        timers->unusual--;
        engine_update_plain(timers);
    }
    plain_span(timers, node, now);
    return now;
}

/* Regions that are still open inside `outer` stop with it, so that later ones get the right parent
 * whether or not their ends ever come. An end that does come gives its region the rest. */
static void cut_off_inside(struct timers *timers, const struct node *outer) {
    struct string names[] = {name_of(outer), name_of(timers->current), name_of(timers->current)};
    engine_warn(names[1],
                "region \"%\" ended while \"%\" was still open inside it; "
                "later regions are placed outside \"%\"",
                names);
    while (timers->current != outer) {
        struct node *node = timers->current;
        uint32_t level = GET(node->level);
        uint64_t now = stop_current(timers);
        struct expected_ends *ends = engine_expected(timers, name_of(node), true);
        if (!ends) continue;
        ends->late = level;
        ends->cut = node;
        ends->cut_ticks = now;
        ends->cut_count = GET(node->count);
    }
}

static bool end_late(struct timers *timers, struct string name) {
    struct expected_ends *ends = engine_expected(timers, name, false);
    if (!ends || !ends->late) return false;
    struct node *node = ends->cut;
    if (--ends->late || GET(node->count) != ends->cut_count) return true;
    uint64_t rest = clock_ticks() - ends->cut_ticks;
    ADD(node->total.ticks, rest);
    ADD(node->self.ticks, rest);
    ADD(node->ended_ticks, rest);
    if (GET(node->latest_ticks) != NO_VISIT) ADD(node->latest_ticks, rest);
    return true;
}

/* The open region that an end means. The current one also answers to its bare name, in case the
 * prefix or the detail level has changed since its begin. */
static struct node *find_open(struct timers *timers, struct string full, struct string bare) {
    struct node *node = timers->current;
    if (node->parent && is(node->bare, bare.data, bare.size)) return node;
    while (node->parent && !is(node->name, full.data, full.size)) node = node->parent;
    return node->parent ? node : NULL;
}

static bool end_ignored(struct timers *timers, struct string name, const struct node *open) {
    struct expected_ends *ends = timers->ignored ? engine_expected(timers, name, false) : NULL;
    if (!ends || !ends->ignored) return false;
    /* A region of this name that was begun after the ignored one ends first. */
    if (open && open->depth > ends->ignorer->depth) return false;
    ends->ignored--;
    timers->ignored--;
    engine_update_plain(timers);
    return true;
}

__attribute__((noinline)) static int end(const char *name, size_t size) {
    struct string bare = {name, size}, full;
    struct timers *timers = enter(bare, &full);
    if (!timers) return engine_out_of_memory();
    struct node *node = find_open(timers, full, bare);
    if (end_ignored(timers, bare, node)) return 0;
    if (!node) {
        if (end_late(timers, full)) return 0;
        engine_warn(full, "region \"%\" ended but was not open on this thread; ignored", &full);
        return -ENOENT;
    }
    if (GET(node->level) > 1) {
        end_recursions(node, 1);
        return 0;
    }
    if (node != timers->current) cut_off_inside(timers, node);
    stop_current(timers);
    return 0;
}

/* For a name that is long, or near the end of a page. */
__attribute__((noinline)) static int end_compared(const char *name, size_t size) {
    struct timers *timers = engine_self;
    struct node *node = plain_current(timers);
    if (UNLIKELY(!node || !has_bare_name(node, name, size))) return end(name, size);
    plain_end(timers, node);
    return 0;
}

int engine_end(const char *name, size_t size) {
    return plain_try_end(name, &size) ? 0 : end_compared(name, size);
}

int engine_end_terminated(const char *name) {
    return plain_try_end(name, NULL) ? 0 : end_compared(name, strlen(name));
}

int engine_end_handle(clprof_handle handle) {
    struct timers *timers = engine_self;
    struct node *node = plain_current(timers);
    if (UNLIKELY(!node || node->bare != handle)) return end(handle->text, handle->size);
    plain_end(timers, node);
    return 0;
}

void engine_end_all(void) {
    struct timers *timers = engine_self ? engine_enter() : NULL;
    if (!timers) return;
    while (timers->current->parent) stop_current(timers);
    for (size_t i = 0; i < timers->slot_count; i++)
        if (timers->slots[i].name && !timers->slots[i].parent)
            memset(timers->slots[i].value, 0, sizeof(struct expected_ends));
    timers->ignored = 0;
    engine_update_plain(timers);
}

/* ---- Time measured elsewhere ---- */

/* Half the range, so that a wild value leaves room for the sum. Not a number counts as 0. */
static uint64_t to_ns(double seconds) {
    return seconds > 9e9 ? INT64_MAX : seconds > 0 ? (uint64_t)(seconds * 1e9 + 0.5) : 0;
}

static void note_added_call(struct node *node, uint64_t ns) {
    if (ns == NO_VISIT) return;
    if (ns < GET(node->rest->min_ns)) PUT(node->rest->min_ns, ns);
    if (ns > GET(node->rest->max_ns)) PUT(node->rest->max_ns, ns);
}

static void add_calls(struct node *node, uint64_t ns, uint64_t calls) {
    uint64_t each_ns = calls ? ns / calls : ns, count = GET(node->count);
    uint64_t latest_ns = GET(node->rest->latest_ns), latest_ticks = GET(node->latest_ticks);
    if (calls == 0 && count == node->rest->count_at_add) {
        each_ns = latest_ns == NO_VISIT ? NO_VISIT : latest_ns + ns;
    } else {
        note_added_call(node, latest_ns);
        if (calls > 1) note_added_call(node, each_ns);
        if (calls == 0 && latest_ticks != NO_VISIT) {
            each_ns += (uint64_t)((double)latest_ticks * clock_ns_per_tick());
            PUT(node->latest_ticks, NO_VISIT);
        }
    }
    PUT(node->rest->latest_ns, each_ns);
    ADD(node->rest->added_ns, ns);
    PUT(node->count, node->rest->count_at_add = count + calls);
}

static int add(struct string name, uint64_t ns, uint64_t calls, bool interval) {
    struct string full;
    struct timers *timers = enter(name, &full);
    if (!timers) return engine_out_of_memory();
    struct node *parent = interval ? &timers->root : timers->current;
    if (!records_under(timers, parent)) return 0;
    struct node *node = node_under(timers, parent, full);
    if (!node) return engine_out_of_memory();
    add_calls(node, ns, calls);
    if (!interval) return 0;
    PUT(node->rest->interval, true);
    if (timers->traced && node->spans < MAX_SPANS_OF_PATH) {
        uint64_t now = clock_ticks();
        engine_span(node, now - (uint64_t)((double)ns / clock_ns_per_tick()), now);
    }
    return 0;
}

int engine_add_time(const char *name, size_t size, double seconds, uint64_t calls) {
    return add((struct string){name, size}, to_ns(seconds), calls, false);
}

int engine_add_interval(const char *name, size_t size, double start) {
    return add((struct string){name, size}, to_ns(clprof_now() - start), 1, true);
}

void engine_count(uint64_t operations, uint64_t bytes) {
    struct timers *timers = engine_enter();
    if (!timers || timers->settings.values[ENGINE_DISABLED]) return;
    ADD(timers->current->rest->operations, operations);
    ADD(timers->current->rest->bytes, bytes);
}
