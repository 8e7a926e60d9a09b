#include "timers/added.h"

#include "timers/clock.h"
#include "timers/messages.h"
#include "timers/traced.h"
#include "timers/tree.h"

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
    struct timers *timers = engine_enter_with(name, &full);
    if (!timers) return engine_out_of_memory();
    struct node *parent = interval ? &timers->root : timers->current;
    if (!engine_records_under(timers, parent)) return 0;
    struct node *node = engine_node(timers, parent, full);
    if (!node) return engine_out_of_memory();
    add_calls(node, ns, calls);
    if (!interval) return 0;
    PUT(node->rest->interval, true);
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
    return add((struct string){name, size}, to_ns(clprof_now() - start), 1, true);
}

void engine_count(uint64_t operations, uint64_t bytes) {
    struct timers *timers = engine_enter();
    if (!timers || timers->settings.values[ENGINE_DISABLED]) return;
    ADD(timers->current->rest->operations, operations);
    ADD(timers->current->rest->bytes, bytes);
}
