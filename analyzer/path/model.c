#include "analyzer/path/model.h"

#include "analyzer/base/each.h"
#include "analyzer/path/messages.h"
#include "analyzer/path/nodes.h"
#include "analyzer/path/threads.h"
#include "analyzer/ranks/ranks.h"

/* What the processes of one replay share. */
struct run {
    struct model *model;
    GHashTable *cuts;   /* site -> struct cut, by column */
    GHashTable *stacks; /* stack or region -> struct stretch_facts */
    struct moment end;  /* of the process that is the longest in column 0 */
    int64_t wall_ns;
};

static const struct cut *cuts_of(struct run *run, const struct site *site) {
    struct cut *cuts = g_hash_table_lookup(run->cuts, site);
    if (cuts) return cuts;
    g_hash_table_insert(run->cuts, (void *)site,
                        cuts = g_new(struct cut, run->model->column_count));
    for (unsigned i = 0; i < run->model->column_count; i++)
        cuts[i] = scenario_cut_of(run->model->columns[i].scenario, site);
    return cuts;
}

static void open_site(struct run *run, struct model_process *process, struct model_site *to,
                      const struct site *site) {
    const char *function = site->function;
    *to = (struct model_site){site, cuts_of(run, site), NO_FACTS,
                              .is_finish = strcmp(function, "clFinish") == 0,
                              .is_barrier = g_str_has_prefix(function, "clEnqueueBarrier") ||
                                            strcmp(function, "clEnqueueWaitForEvents") == 0};
    to->is_fence = to->is_barrier || g_str_has_prefix(function, "clEnqueueMarker");
    for (const struct cut *cut = to->cuts; cut < to->cuts + process->columns; cut++) {
        process->hides |= cut->hidden != 0 || cut->hidden_lead != 0;
        process->cuts_leads |= cut->lead != 0 || cut->hidden_lead != 0;
    }
}

/* Of a blocked thread. libc's wrappers for sleep and files have names, even where its futex code
 * has none. */
static bool may_await_thread(const struct stack *stack) {
    static char *const waits[] = {"*wait*", "*futex*", "*_lock*", "*join*", "syscall", NULL};
    const struct frame *frame = stack->depth ? stack->frames[stack->depth - 1] : NULL;
    return !frame || !frame->function || patterns_match(waits, frame->function);
}

/* As if all of a stretch were like this tally. */
static struct stretch_facts facts_of(struct run *run, const struct tally *tally) {
    const void *key = (const void *)tally->stack ?: tally->region;
    struct stretch_facts *facts = g_hash_table_lookup(run->stacks, key);
    if (facts) return *facts;
    g_hash_table_insert(run->stacks, (void *)key, facts = g_new0(struct stretch_facts, 1));
    facts->waiting = tally->stack && may_await_thread(tally->stack);
    const GArray *changes = run->model->columns[0].scenario->changes;
    for (guint i = 0; changes && i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        if (change_covers(change, tally->stack, tally->region))
            facts->cut = 1 - (1 - facts->cut) * change->factor;
    }
    return *facts;
}

static struct stretch_facts facts_of_all(struct run *run, const struct tally *tally,
                                         const struct tally *end) {
    struct {
        double all_ns, cut_ns, waiting_ns;
    } sums[2] = {0}; /* by samples, and by regions */
    for (; tally < end; tally++) {
        struct stretch_facts facts = facts_of(run, tally);
        double time_ns = (double)tally->time_ns;
        sums[tally->kind == TALLY_REGION].all_ns += time_ns;
        sums[tally->kind == TALLY_REGION].cut_ns += time_ns * facts.cut;
        if (tally->kind == TALLY_BLOCKED) sums[0].waiting_ns += time_ns * facts.waiting;
    }
    return (struct stretch_facts){1 - (1 - sums[0].cut_ns / MAX(sums[0].all_ns, 1)) *
                                          (1 - sums[1].cut_ns / MAX(sums[1].all_ns, 1)),
                                  sums[0].all_ns > 0 ? sums[0].waiting_ns / sums[0].all_ns : -1};
}

static void open_stretches(struct run *run, struct model_process *process) {
    process->stretches = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH_IN (const struct tally, tally, process->history->tallies) {
        const struct tally *end = tallies_end(process->history, tally);
        struct stretch_facts facts = facts_of_all(run, tally, end);
        if (tally->class == STRETCH_SHORT)
            process->sites[tally->site].short_stretches = facts;
        else
            g_hash_table_insert(process->stretches, stretch_key(tally->site, tally->class),
                                g_memdup2(&facts, sizeof facts));
        tally = end - 1;
    }
}

static const struct process *process_at(const struct run *run, guint index) {
    return run->model->profile->processes->pdata[index];
}

static struct model_process *process_open(struct run *run, guint index) {
    const struct history *history = run->model->histories->pdata[index];
    const struct identity *identity = &process_at(run, index)->identity;
    struct model_process *process = g_new(struct model_process, 1);
    *process = (struct model_process){run->model,
                                      history,
                                      index,
                                      run->model->column_count,
                                      process_clock(run->model->profile, identity),
                                      g_new0(struct model_site, history->sites->len),
                                      .threads = g_new0(struct model_thread, history->last_ns->len),
                                      .last_kernels = g_new0(struct node *, history->overlaps->len),
                                      .flushed = NO_MOMENT,
                                      .kernels_end_ns = NEVER,
                                      .transfers_end_ns = NEVER,
                                      .ended = NO_MOMENT,
                                      .seen = {{.moment = NO_MOMENT}, {.moment = NO_MOMENT}},
                                      .in.bytes.spool = history->spool};
    process->start.time_ns = shared_ns(process, identity->start_ns);
    for (guint id = 0; id < history->sites->len; id++)
        if (history_site(history, id)->site)
            open_site(run, process, &process->sites[id], history_site(history, id)->site);
    for (guint id = 0; id < history->last_ns->len; id++)
        process->threads[id].now = process->threads[id].polling = NO_MOMENT;
    process->threads[history->main_thread].now = process->start;
    open_stretches(run, process);
    queues_open(process);
    process->has_next = action_read(&process->in, &process->next);
    return process;
}

static void process_free(struct model_process *process) {
    const struct history *history = process->history;
    queues_close(process);
    g_hash_table_unref(process->stretches);
    for (guint id = 0; id < history->last_ns->len; id++)
        nodes_unref(process, process->threads[id].listed);
    for (guint id = 0; id < history->overlaps->len; id++)
        node_unref(process, process->last_kernels[id]);
    for (int i = 0; i < RECENT_COMMANDS; i++) node_unref(process, process->recent[i]);
    for (struct node *node; (node = process->spare); g_free(node)) process->spare = node->next;
    g_free(process->sites);
    g_free(process->threads);
    g_free(process->last_kernels);
    g_free(process->due.entries);
    g_free(process);
}

static void process_finish(struct run *run, struct model_process *process) {
    struct moment end = threads_finish(process);
    int64_t wall_ns = clock_bounded_ns((int64_t)process_at(run, process->index)->wall_ns);
    for (unsigned i = 0; i < process->columns; i++) {
        struct model_column *column = &run->model->columns[i];
        double gain_ns = MIN(-end.shift_ns[i], (double)wall_ns);
        column->wall_ns = MAX(column->wall_ns, (double)wall_ns - gain_ns);
        column->mean_gain_ns += gain_ns / run->model->histories->len;
        column->most_gain_ns = MAX(column->most_gain_ns, gain_ns);
    }
    wall_ns += moment_ns(&end) - end.time_ns;
    if (wall_ns > run->wall_ns) {
        run->wall_ns = wall_ns;
        run->end = end;
    }
    process_free(process);
}

void model_run(struct model *model) {
    g_autoptr(GHashTable) cuts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct run run = {model, cuts, .stacks = stacks};
    for (unsigned i = 0; i < model->column_count; i++) model->columns[i].most_gain_ns = -HUGE_VAL;
    const struct job *job = profile_job(model->profile);
    guint alone = model->histories->len - (job ? job->lanes->len : 0); /* the ranks come last */
    for (guint i = 0; i < alone; i++) process_finish(&run, process_open(&run, i));
    if (job) {
        g_autoptr(GPtrArray) ranks = g_ptr_array_new();
        for (guint i = alone; i < model->histories->len; i++)
            g_ptr_array_add(ranks, process_open(&run, i));
        messages_replay(job, (struct model_process **)ranks->pdata);
        FOR_EACH (struct model_process, process, ranks) process_finish(&run, process);
    }
    if (model->trail) trail_end(model->trail, run.end.segment, moment_ns(&run.end), run.wall_ns);
}
