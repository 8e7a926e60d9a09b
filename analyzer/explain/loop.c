#include "analyzer/explain/loop.h"

#include <string.h>

/* Sites of an outer loop make it the iteration once they have a fifth of the commands or of their
 * time. A residual that is read every hundredth step does not. */
enum { OUTER_SHARE_DIVISOR = 5 };

static bool repeats(const struct loop *loop, uint32_t id) {
    return loop->sites[id].count >= LEAST_ITERATIONS;
}

static int kind_rank(const struct site *site) {
    return site->op == OP_KERNEL ? 2 : op_is_command(site->op);
}

/* The repeating site that matters most: a kernel before a transfer, and that before MPI. */
static uint32_t heaviest_site(const struct loop *loop, const struct trace *trace) {
    uint32_t best = 0;
    for (uint32_t id = 1; id < trace->site_count; id++) {
        if (!repeats(loop, id)) continue;
        const struct loop_site *a = &loop->sites[id], *b = &loop->sites[best];
        if (!best || (COMPARE(kind_rank(trace->sites[id].site), kind_rank(trace->sites[best].site))
                          ?: COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->count, b->count)) > 0)
            best = id;
    }
    return best;
}

static int by_count_then_start(const void *left, const void *right) {
    const struct loop_site *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(a->count, b->count) ?: COMPARE(a->first_ns, b->first_ns) ?: COMPARE(a, b);
}

/* The sites that take turns with the heaviest, the rarest first. */
static GPtrArray *sites_beside(const struct loop *loop, const struct trace *trace, uint32_t with) {
    const struct loop_site *heaviest = &loop->sites[with];
    GPtrArray *members = g_ptr_array_new();
    for (uint32_t id = 1; id < trace->site_count; id++) {
        struct loop_site *site = &loop->sites[id];
        if (repeats(loop, id) &&
            op_is_command(trace->sites[id].site->op) ==
                op_is_command(trace->sites[with].site->op) &&
            overlap_ns(site->first_ns, site->last_ns, heaviest->first_ns, heaviest->last_ns) >=
                (heaviest->last_ns - heaviest->first_ns) / 2)
            g_ptr_array_add(members, site);
    }
    g_ptr_array_sort(members, by_count_then_start);
    return members;
}

/* A solver swaps two buffers in each step, and a pool hands out many. Sites that differ only in
 * their memory are summed in the first of them. Returns that one's id for each site. */
static uint32_t *join_sites(struct loop *loop, const struct trace *trace) {
    uint32_t *firsts = g_new0(uint32_t, trace->site_count);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (uint32_t id = 1; id < trace->site_count; id++) {
        struct loop_site *site = &loop->sites[id];
        if (!site->count) continue;
        struct site place = *trace->sites[id].site;
        place.buffer = place.source_buffer = NULL;
        place.argument_bytes = place.local_bytes = 0;
        void *key = (void *)intern(&place, sizeof place);
        struct loop_site *first = g_hash_table_lookup(places, key) ?: site;
        firsts[id] = (uint32_t)(first - loop->sites);
        if (first == site) {
            g_hash_table_insert(places, key, site);
            continue;
        }
        first->count += site->count;
        first->time_ns += site->time_ns;
        first->first_ns = MIN(first->first_ns, site->first_ns);
        first->last_ns = MAX(first->last_ns, site->last_ns);
        site->count = 0;
    }
    return firsts;
}

static void choose_beside(struct loop *loop, const struct trace *trace, uint32_t heaviest) {
    g_autoptr(GPtrArray) members = sites_beside(loop, trace, heaviest);
    uint64_t all_count = 0, all_ns = 0, count = 0, time_ns = 0;
    for (guint i = 0; i < members->len; i++) {
        const struct loop_site *site = members->pdata[i];
        all_count += site->count;
        all_ns += site->time_ns;
    }
    for (guint i = 0; i < members->len; i++) {
        const struct loop_site *site = members->pdata[i];
        if (site->count != loop->sites[loop->marker].count)
            loop->marker = (uint32_t)(site - loop->sites);
        count += site->count;
        time_ns += site->time_ns;
        if (count > all_count / OUTER_SHARE_DIVISOR || time_ns > all_ns / OUTER_SHARE_DIVISOR)
            break;
    }
}

void loop_choose_marker(struct loop *loop, const struct trace *trace) {
    uint32_t *firsts = join_sites(loop, trace), heaviest = heaviest_site(loop, trace);
    if (heaviest) choose_beside(loop, trace, heaviest);
    for (uint32_t id = 1; loop->marker && id < trace->site_count; id++)
        loop->sites[id].is_marker = firsts[id] == loop->marker;
    g_free(firsts);
}

void loop_mark(struct loop *loop, const struct ledger *ledger) {
    struct loop_mark *mark = &loop->last;
    mark->iteration++;
    mark->time_ns = ledger->now_ns;
    mark->commands = loop->commands;
    memcpy(mark->part_ns, ledger->part_ns, sizeof mark->part_ns);
    /* Early iterations that compile belong to start-up. */
    if (mark->iteration == 1 ||
        (loop->warming_up && mark->iteration <= loop->sites[loop->marker].count / 2))
        loop->first = *mark;
    loop->warming_up = false;
    loop->is_running = mark->iteration < loop->sites[loop->marker].count;
}

struct phases loop_phases(const struct loop *loop, uint64_t start_ns, uint64_t work_end_ns,
                          uint64_t end_ns) {
    const struct loop_mark *first = &loop->first, *last = &loop->last;
    uint64_t periods = last->iteration - first->iteration;
    if (!periods || last->time_ns == first->time_ns) return (struct phases){0};
    struct phases phases = {
        .iterations = periods + 1,
        .iteration_ns = (last->time_ns - first->time_ns) / periods,
        .startup_ns = first->time_ns - start_ns,
        .commands = last->commands - first->commands,
    };
    for (int part = 0; part < PART_COUNT; part++)
        phases.part_ns[part] = last->part_ns[part] - MIN(first->part_ns[part], last->part_ns[part]);
    uint64_t steady_end_ns =
        last->time_ns + overlap_ns(last->time_ns, last->time_ns + phases.iteration_ns, start_ns,
                                   MIN(work_end_ns, end_ns));
    phases.steady_ns = steady_end_ns - first->time_ns;
    phases.teardown_ns = end_ns - MIN(end_ns, steady_end_ns);
    return phases;
}
