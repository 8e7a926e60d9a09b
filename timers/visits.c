#include "timers/visits.h"

#include "timers/counters.h"
#include "timers/markers.h"
#include "timers/messages.h"
#include "timers/plain.h"
#include "timers/tree.h"

static int out_of_memory(void) {
    engine_out_of_memory();
    return -1;
}

static bool has_bare_name(const struct node *node, const char *text, size_t size) {
    return node->bare_size == size &&
           (key_is_n(node, text, size) || engine_name_is(node->bare, text, size));
}

static bool is_unusual(const struct node *node) {
    return node->rest->excludes || node->rest->counted || node->rest->markers;
}

/* ---- Begin ---- */

/* Remembered by the bare name, since the prefix and the detail level may change before the end. */
static int ignore_begin(struct timers *timers, struct string name) {
    struct expected_ends *ends = engine_expected(timers, name, true);
    if (!ends) return out_of_memory();
    ends->ignored++;
    ends->ignorer = timers->current;
    timers->ignored++;
    engine_update_plain(timers);
    return 0;
}

__attribute__((noinline)) static int begin(const char *name, size_t size, bool excluded) {
    struct string bare = {name, size}, full;
    struct timers *timers = engine_enter_with(bare, &full);
    if (!timers) return out_of_memory();
    struct node *parent = timers->current;
    if (!engine_records_under(timers, parent)) return ignore_begin(timers, bare);
    struct node *node = engine_node(timers, parent, full);
    if (!node) return out_of_memory();
    if (GET(node->level)) {
        ADD(node->level, 1);
        return 0;
    }
    if (node->affix != timers->affix) {
        const struct clprof_name *key = engine_intern(name, size);
        if (!key) return out_of_memory();
        key_set(node, key);
        node->affix = timers->affix;
    }
    *timers->guess = *plain_hint_place(timers, name) = node;
    if (timers->settings.markers) engine_markers_begin(timers, node);
    if (timers->settings.counter_count) engine_counters_begin(timers, node);
    node->rest->excludes = excluded && parent != &timers->root;
    uint64_t since = node->rest->excludes ? watch_halt(&parent->total) : 0;
    uint64_t now = stopwatch_start(timers, node, clock_ticks);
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
            !has_bare_name(node, name, size) || !engine_records_under(timers, timers->current))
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
    stopwatch_start(timers, node, plain_ticks);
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
    uint64_t now = stopwatch_stop(timers, node, clock_ticks);
    if (is_unusual(node)) {
        if (node->rest->excludes) PUT(node->parent->total.since, now);
        node->rest->excludes = false;
        engine_counters_end(timers, node);
        engine_markers_end(node);
        timers->unusual--;
        engine_update_plain(timers);
    }
    if (engine_wants_span(timers, node)) engine_span(node, node->begin_ticks, now);
    return now;
}

/* Regions that are still open inside `outer` stop with it, so that later ones get the right parent
 * whether or not their ends ever come. An end that does come gives its region the rest. */
static void cut_off_inside(struct timers *timers, const struct node *outer) {
    struct string inner = engine_name_text(timers->current->name);
    struct string names[] = {engine_name_text(outer->name), inner, inner};
    engine_warn(inner,
                "region \"%\" ended while \"%\" was still open inside it; "
                "later regions are placed outside \"%\"",
                names);
    while (timers->current != outer) {
        struct node *node = timers->current;
        uint32_t level = GET(node->level);
        uint64_t now = stop_current(timers);
        struct expected_ends *ends = engine_expected(timers, engine_name_text(node->name), true);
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
    if (node->parent && engine_name_is(node->bare, bare.data, bare.size)) return node;
    while (node->parent && !engine_name_is(node->name, full.data, full.size)) node = node->parent;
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
    struct timers *timers = engine_enter_with(bare, &full);
    if (!timers) return out_of_memory();
    struct node *node = find_open(timers, full, bare);
    if (end_ignored(timers, bare, node)) return 0;
    if (!node) {
        if (end_late(timers, full)) return 0;
        engine_warn(full, "region \"%\" ended but was not open on this thread; ignored", &full);
        return -1;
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
    engine_forget_expected(timers);
    timers->ignored = 0;
    engine_update_plain(timers);
}
