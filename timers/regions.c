#include "timers/regions.h"

#include "timers/fast_path.h"
#include "timers/messages.h"
#include "timers/threads.h"

/* A begin or an end that fails returns -1, as in GPTL. */
static int out_of_memory(void) {
    engine_out_of_memory();
    return -1;
}

static bool may_begin_under(const struct timers *timers, const struct node *parent) {
    return (int)parent->depth < timers->depth_limit;
}

/* NULL when out of memory. */
static struct node *node_named(struct timers *timers, struct node *parent, struct string base) {
    if (!timers->affix) return engine_node(timers, parent, base);
    struct string full = engine_full_name(timers, base);
    return full.data ? engine_node(timers, parent, full) : NULL;
}

/* ---- Begin ---- */

/* Remembered by the base name, since the prefix and the detail level may change before the end. */
static int ignore_begin(struct timers *timers, struct string base) {
    struct expected_ends *ends = engine_expected_ends(timers, base, true);
    if (!ends) return out_of_memory();
    ends->ignored++;
    ends->ignored_under = timers->current;
    timers->ignored_begins++;
    visit_update_fast_path(timers);
    return 0;
}

/* Neither this nor end() is inlined, so that their callers need no stack frame. */
__attribute__((noinline)) static int begin(struct string base, bool excluded) {
    struct timers *timers = engine_enter();
    if (!timers) return out_of_memory();
    if (!may_begin_under(timers, timers->current)) return ignore_begin(timers, base);
    struct node *node = fast_path_cached(timers, base.data);
    if (!node || !engine_name_is(node->base, base)) {
        node = node_named(timers, timers->current, base);
        if (!node) return out_of_memory();
        if (GET(node->level)) { /* a recursion */
            ADD(node->level, 1);
            return 0;
        }
        if (node->affix != timers->affix) {
            const struct clprof_name *name = engine_intern(base);
            if (!name) return out_of_memory();
            engine_set_base_name(node, name);
            node->affix = timers->affix;
        }
        *fast_path_cache_slot(timers, base.data) = node;
    }
    *timers->prediction = node;
    visit_start(timers, node, excluded);
    return 0;
}

int engine_begin(const char *name, size_t size) {
    return fast_path_begin(name, &size) ? 0 : begin((struct string){name, size}, false);
}

int engine_begin_terminated(const char *name) {
    return fast_path_begin(name, NULL) ? 0 : begin(engine_text(name), false);
}

int engine_begin_excluded(const char *name, size_t size) {
    return begin((struct string){name, size}, true);
}

clprof_handle engine_handle(const char *name, size_t size) {
    return engine_intern((struct string){name, size});
}

int engine_begin_handle(clprof_handle handle) {
    struct timers *timers = engine_self;
    struct node *node = fast_path_predicted(timers);
    if (LIKELY(node && node->base == handle)) {
        visit_start_clocks(timers, node, clock_fast_ticks);
        return 0;
    }
    node = fast_path_is_open(timers) ? fast_path_cached(timers, handle->text) : NULL;
    if (!node || node->base != handle) return begin(engine_name_text(handle), false);
    fast_path_start_unpredicted(timers, node);
    return 0;
}

/* ---- End ---- */

static _Atomic uint64_t failed_ends, ends_out_of_order;

uint64_t engine_failed_ends(void) {
    return failed_ends;
}

uint64_t engine_ends_out_of_order(void) {
    return ends_out_of_order;
}

/* Regions that are still open inside `outer` stop with it, so that later ones get the right parent
 * whether or not their ends ever come. */
static void close_inner_regions(struct timers *timers, const struct node *outer) {
    struct string inner = engine_name_text(timers->current->name);
    struct string names[] = {engine_name_text(outer->name), inner, inner};
    ends_out_of_order++;
    engine_warn(inner,
                "region \"%\" ended while \"%\" was still open inside it; "
                "later regions are placed outside \"%\"",
                names);
    while (timers->current != outer) {
        struct node *node = timers->current;
        uint32_t level = GET(node->level);
        uint64_t now = visit_stop(timers);
        struct expected_ends *ends =
            engine_expected_ends(timers, engine_name_text(node->name), true);
        if (!ends) continue;
        ends->late = level;
        ends->closed = node;
        ends->closed_ticks = now;
        ends->closed_count = GET(node->count);
    }
}

/* The late end of a region that close_inner_regions() closed gives it the rest of its time, unless
 * it has had another visit since. */
static bool end_late(struct timers *timers, struct string full) {
    struct expected_ends *ends = engine_expected_ends(timers, full, false);
    if (!ends || !ends->late) return false;
    struct node *node = ends->closed;
    if (--ends->late || GET(node->count) != ends->closed_count) return true;
    uint64_t rest = clock_ticks() - ends->closed_ticks;
    ADD(node->total.ticks, rest);
    ADD(node->self.ticks, rest);
    ADD(node->ended_ticks, rest);
    if (GET(node->measured.latest) != NO_VISIT) ADD(node->measured.latest, rest);
    return true;
}

/* Whether the end belongs to an ignored begin. `open` is the open region of that name, or NULL. */
static bool end_ignored(struct timers *timers, struct string base, const struct node *open) {
    struct expected_ends *ends = engine_expected_ends(timers, base, false);
    if (!ends || !ends->ignored) return false;
    /* A region of this name that was begun after the ignored one ends first. */
    if (open && open->depth > ends->ignored_under->depth) return false;
    ends->ignored--;
    timers->ignored_begins--;
    visit_update_fast_path(timers);
    return true;
}

__attribute__((noinline)) static int end(struct string base) {
    struct timers *timers = engine_enter();
    if (!timers) return out_of_memory();
    /* The current region matches by its base name, in case the prefix or the detail level has
     * changed since its begin. */
    struct node *node = timers->current;
    struct string full = base;
    if (UNLIKELY(!node->parent || !engine_name_is(node->base, base))) {
        if (timers->affix && !(full = engine_full_name(timers, base)).data) return out_of_memory();
        while (node->parent && !engine_name_is(node->name, full)) node = node->parent;
        if (!node->parent) node = NULL;
    }
    if (timers->ignored_begins && end_ignored(timers, base, node)) return 0;
    if (!node) {
        if (end_late(timers, full)) return 0;
        failed_ends++;
        engine_warn(full, "region \"%\" ended but was not open on this thread; ignored",
                    (struct string[]){full});
        return -1;
    }
    if (GET(node->level) > 1) {
        visit_end_recursions(node, 1);
        return 0;
    }
    if (node != timers->current) close_inner_regions(timers, node);
    visit_stop(timers);
    return 0;
}

int engine_end(const char *name, size_t size) {
    return fast_path_end(name, &size) ? 0 : end((struct string){name, size});
}

int engine_end_terminated(const char *name) {
    return fast_path_end(name, NULL) ? 0 : end(engine_text(name));
}

int engine_end_handle(clprof_handle handle) {
    struct timers *timers = engine_self;
    if (UNLIKELY(!fast_path_may_end(timers) || timers->current->base != handle))
        return end(engine_name_text(handle));
    fast_path_stop(timers, timers->current);
    return 0;
}

/* ---- Times and counts that the program has measured itself ---- */

/* Stops at half the range, so that a wild value leaves room for the sum. NaN counts as 0. */
static uint64_t to_ns(double seconds) {
    return seconds > 9e9 ? INT64_MAX : seconds > 0 ? (uint64_t)(seconds * 1e9 + 0.5) : 0;
}

/* With 0 calls the time extends the latest call, whether that was added or measured. */
static void add_calls(struct node *node, uint64_t ns, uint64_t calls) {
    struct recent *added = &node->cold->added;
    uint64_t each_ns = calls ? ns / calls : ns, count = GET(node->count);
    uint64_t latest_ns = GET(added->latest), latest_ticks = GET(node->measured.latest);
    if (calls == 0 && count == GET(node->cold->count_at_add)) {
        each_ns = latest_ns == NO_VISIT ? NO_VISIT : latest_ns + ns;
    } else {
        visit_add_to_extremes(added, latest_ns);
        if (calls > 1) visit_add_to_extremes(added, each_ns);
        if (calls == 0 && latest_ticks != NO_VISIT) {
            each_ns += clock_to_ns(latest_ticks, clock_ns_per_tick());
            PUT(node->measured.latest, NO_VISIT);
        }
    }
    PUT(added->latest, each_ns);
    ADD(node->cold->added_ns, ns);
    PUT(node->cold->count_at_add, count + calls);
    PUT(node->count, count + calls);
}

static int add(struct string base, uint64_t ns, uint64_t calls, bool interval) {
    struct timers *timers = engine_enter();
    if (!timers) return engine_out_of_memory();
    struct node *parent = interval ? &timers->root : timers->current;
    if (!may_begin_under(timers, parent)) return 0;
    struct node *node = node_named(timers, parent, base);
    if (!node) return engine_out_of_memory();
    add_calls(node, ns, calls);
    if (!interval) {
        PUT(node->cold->added_ticks, clock_ticks());
        return 0;
    }
    PUT(node->cold->interval, true);
    if (engine_wants_span(timers, node)) {
        uint64_t now = clock_ticks();
        engine_span(node, now - (uint64_t)((double)ns / clock_ns_per_tick()), now);
    }
    return 0;
}

int engine_add_time(const char *name, size_t size, double seconds, uint64_t calls) {
    return add((struct string){name, size}, to_ns(seconds), calls, false);
}

int engine_add_interval(const char *name, size_t size, double start) {
    return add((struct string){name, size}, to_ns(clock_seconds(CLOCK_MONOTONIC) - start), 1, true);
}

void engine_count(uint64_t operations, uint64_t bytes) {
    struct timers *timers = engine_enter();
    if (!timers || timers->settings.values[ENGINE_DISABLED]) return;
    ADD(timers->current->cold->operations, operations);
    ADD(timers->current->cold->bytes, bytes);
}
