#include "analyzer/explain/loop.h"

#include "analyzer/base/each.h"

#include <string.h>

/* Sites of an outer loop make it the iteration once they have a fifth of the commands or of their
 * time. A residual that is read every hundredth step does not. */
enum { OUTER_SHARE_DIVISOR = 5 };

enum { MAIN_WORK_FACTOR = 4 };

void loop_survey(struct loop *loop, const struct event *event, uint64_t duration_ns) {
    struct loop_site *site = &loop->sites[event->site_id];
    if (!site->count++) site->events.first = event->ordinal;
    site->events.last = event->ordinal;
    site->time_ns += duration_ns;
}

/* Whether the one is there for half of the other. */
static bool is_beside(struct range one, struct range other) {
    return overlap_ns(one.first, one.last, other.first, other.last) >=
           (other.last - other.first) / 2;
}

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
    return COMPARE(a->count, b->count) ?: COMPARE(a->events.first, b->events.first) ?: COMPARE(a, b);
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
            is_beside(site->events, heaviest->events))
            g_ptr_array_add(members, site);
    }
    g_ptr_array_sort(members, by_count_then_start);
    return members;
}

/* For each site that is in use, the first that differs only in its memory and maybe its size. */
static uint32_t *find_firsts(const struct loop *loop, const struct trace *trace, bool any_size) {
    uint32_t *firsts = g_new0(uint32_t, trace->site_count);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (uint32_t id = 1; id < trace->site_count; id++) {
        if (!loop->sites[id].count) continue;
        struct site place = *trace->sites[id].site;
        place.buffer = place.source_buffer = NULL;
        place.argument_bytes = place.local_bytes = 0;
        if (any_size)
            place = (struct site){place.function, place.stack,  place.region,
                                  place.device,   place.kernel, .op = place.op};
        void *key = (void *)intern(&place, sizeof place);
        firsts[id] = GPOINTER_TO_UINT(g_hash_table_lookup(places, key)) ?: id;
        if (firsts[id] == id) g_hash_table_insert(places, key, GUINT_TO_POINTER(id));
    }
    return firsts;
}

static void add_site(struct loop_site *into, const struct loop_site *from) {
    if (!into->count || from->events.first < into->events.first)
        into->events.first = from->events.first;
    into->events.last = MAX(into->events.last, from->events.last);
    into->count += from->count;
    into->time_ns += from->time_ns;
}

static void join(struct loop *loop, uint32_t id, uint32_t into) {
    if (into == id || !loop->sites[id].count) return;
    add_site(&loop->sites[into], &loop->sites[id]);
    loop->sites[id].count = 0;
}

/* Sizes that take turns, as the levels of a multigrid cycle do, make one iteration together. Sizes
 * that pass, as a shrinking matrix's do, are one site. */
static void join_passing_sizes(struct loop *loop, const struct trace *trace, uint32_t *firsts) {
    uint32_t *lines = find_firsts(loop, trace, true);
    struct loop_site *sums = g_new0(struct loop_site, trace->site_count);
    uint64_t *lasting = g_new0(uint64_t, trace->site_count);
    for (uint32_t id = 1; id < trace->site_count; id++)
        if (lines[id]) add_site(&sums[lines[id]], &loop->sites[id]);
    for (uint32_t id = 1; id < trace->site_count; id++)
        if (repeats(loop, id) && is_beside(loop->sites[id].events, sums[lines[id]].events))
            lasting[lines[id]] += loop->sites[id].count;
    for (uint32_t id = 1; id < trace->site_count; id++) {
        uint32_t line = lines[firsts[id]];
        if (!line || lasting[line] > sums[line].count / 2) continue;
        join(loop, id, line);
        firsts[id] = line;
    }
    g_free(lines);
    g_free(sums);
    g_free(lasting);
}

/* A solver swaps two buffers in each step, and a pool hands out many. Sites that differ only in
 * their memory are summed in the first of them. Returns that one's id for each site. */
static uint32_t *join_sites(struct loop *loop, const struct trace *trace) {
    uint32_t *firsts = find_firsts(loop, trace, false);
    for (uint32_t id = 1; id < trace->site_count; id++) join(loop, id, firsts[id]);
    join_passing_sizes(loop, trace, firsts);
    return firsts;
}

/* A loop that loads the input or clears a few buffers is start-up, when the work comes after it. */
static bool is_main_work(const struct loop *loop, const struct trace *trace, uint32_t heaviest) {
    const struct site *site = trace->sites[heaviest].site;
    uint64_t repeated_ns = 0, other_ns = 0;
    for (uint32_t id = 1; id < trace->site_count; id++)
        if (loop->sites[id].count && op_is_command(trace->sites[id].site->op))
            *(repeats(loop, id) ? &repeated_ns : &other_ns) += loop->sites[id].time_ns;
    if (site->op == OP_KERNEL) return repeated_ns >= other_ns / MAIN_WORK_FACTOR;
    return !op_is_command(site->op) || repeated_ns / MAIN_WORK_FACTOR >= other_ns;
}

static void choose_beside(struct loop *loop, const struct trace *trace, uint32_t heaviest) {
    g_autoptr(GPtrArray) members = sites_beside(loop, trace, heaviest);
    uint64_t all_count = 0, all_ns = 0, count = 0, time_ns = 0;
    FOR_EACH (const struct loop_site, site, members) {
        all_count += site->count;
        all_ns += site->time_ns;
    }
    FOR_EACH (const struct loop_site, site, members) {
        if (site->count != loop->sites[loop->head].count)
            loop->head = (uint32_t)(site - loop->sites);
        count += site->count;
        time_ns += site->time_ns;
        if (count > all_count / OUTER_SHARE_DIVISOR || time_ns > all_ns / OUTER_SHARE_DIVISOR)
            break;
    }
}

void loop_choose_head(struct loop *loop, const struct trace *trace) {
    uint32_t *firsts = join_sites(loop, trace), heaviest = heaviest_site(loop, trace);
    if (heaviest && is_main_work(loop, trace, heaviest)) choose_beside(loop, trace, heaviest);
    for (uint32_t id = 1; loop->head && id < trace->site_count; id++)
        loop->sites[id].is_head = firsts[id] == loop->head;
    g_free(firsts);
}

void loop_start_iteration(struct loop *loop, const struct breakdown *breakdown, uint32_t thread) {
    struct iteration *start = &loop->last;
    start->iteration++;
    start->time_ns = breakdown->now_ns;
    start->commands = loop->commands;
    memcpy(start->part_ns, breakdown->part_ns, sizeof start->part_ns);
    /* Early iterations that compile belong to start-up. */
    if (start->iteration == 1 ||
        (loop->warming_up && start->iteration <= loop->sites[loop->head].count / 2))
        loop->first = *start;
    struct loop_thread *starts = &loop->threads[thread];
    if (starts->iterations.first < loop->first.iteration)
        *starts =
            (struct loop_thread){.first_ns = start->time_ns, .iterations.first = start->iteration};
    starts->iterations.last = start->iteration;
    starts->count++;
    starts->last_ns = start->time_ns;
    loop->warming_up = false;
    loop->is_running = start->iteration < loop->sites[loop->head].count;
}

/* Threads that run the loop side by side each have iterations of their own. Threads that follow one
 * another, such as one for each job, share theirs. */
static void tell_threads_apart(const struct loop *loop, struct phases *phases) {
    const struct range steady = {loop->first.iteration, loop->last.iteration};
    uint64_t threads = 0, periods = 0, periods_ns = 0;
    for (uint32_t id = 0; id < loop->thread_count; id++) {
        const struct loop_thread *starts = &loop->threads[id];
        if (starts->count < LEAST_ITERATIONS - 1 || !is_beside(starts->iterations, steady))
            continue;
        threads++;
        periods += starts->count - 1;
        periods_ns += starts->last_ns - starts->first_ns;
    }
    if (threads < 2) return;
    phases->threads = threads;
    phases->iterations = (phases->iterations + threads / 2) / threads;
    phases->iteration_ns = periods_ns / periods;
}

struct phases loop_phases(const struct loop *loop, uint64_t start_ns, uint64_t work_end_ns,
                          uint64_t end_ns) {
    const struct iteration *first = &loop->first, *last = &loop->last;
    uint64_t periods = last->iteration - first->iteration;
    if (!periods || last->time_ns == first->time_ns) return (struct phases){0};
    struct phases phases = {
        .iterations = periods + 1,
        .threads = 1,
        .iteration_ns = (last->time_ns - first->time_ns) / periods,
        .startup_ns = first->time_ns - start_ns,
        .commands = last->commands - first->commands,
    };
    tell_threads_apart(loop, &phases);
    for (int part = 0; part < PART_COUNT; part++)
        phases.part_ns[part] = last->part_ns[part] - MIN(first->part_ns[part], last->part_ns[part]);
    uint64_t steady_end_ns =
        last->time_ns + overlap_ns(last->time_ns, last->time_ns + phases.iteration_ns, start_ns,
                                   MIN(work_end_ns, end_ns));
    phases.steady_ns = steady_end_ns - first->time_ns;
    phases.teardown_ns = end_ns - MIN(end_ns, steady_end_ns);
    return phases;
}
