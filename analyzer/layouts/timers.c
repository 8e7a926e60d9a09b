#include "analyzer/layouts/timers.h"

#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/reducer.h"
#include "analyzer/profile/tree.h"
#include "analyzer/regions/regions.h"
#include "analyzer/regions/rows.h"
#include "analyzer/timeline/check.h"
#include "analyzer/trace/open.h"

struct filling {
    const struct profile *run;
    GHashTable *host_names; /* interned: of the run's regions, or else of its functions */
    const char *root;       /* to add above all rows, or NULL */
    struct timer_table *table;
    GHashTable *numbers; /* of the threads */
    const struct trace *trace;
    struct reducer *reducer;
    bool counts_bytes; /* the program does, so its transfers would count a second time */
};

static GHashTable *host_names(const struct profile *profile) {
    GHashTable *names = g_hash_table_new(NULL, NULL), *regions = regions_of(profile);
    if (regions) {
        FOR_EACH_VALUE (const struct region_row, row, regions)
            g_hash_table_add(names, (void *)row->region->name);
        return names;
    }
    for (guint i = 0; i < profile->rows->len; i++) {
        const struct stack *stack = ((struct row *)profile->rows->pdata[i])->site->stack;
        for (uint32_t at = 0; at < stack->depth; at++)
            g_hash_table_add(names, (void *)frame_name(stack->frames[at]));
    }
    return names;
}

static void note_caller(void *calls, const struct event *event) {
    if (event->record.kind != RECORD_HOST_SAMPLE) ((bool *)calls)[event->thread] = true;
}

/* A profile counts threads of one name as one, and these layouts keep them apart. So each gets its
 * number for a name: 0 for the main thread, and the rest in the order of their first calls. */
static GHashTable *number_threads(struct trace *trace) {
    GHashTable *numbers = g_hash_table_new(NULL, NULL);
    g_autofree bool *calls = trace->sampling.id ? g_new0(bool, trace->thread_count) : NULL;
    if (calls) timeline_survey(trace, note_caller, calls);
    for (uint32_t id = 0, others = 0; id < trace->thread_count; id++) {
        if (id && calls && !calls[id]) continue; /* it was only sampled */
        const struct thread **thread = &trace->threads[id].thread;
        guint number = id == 0 || (*thread)->is_main ? 0 : ++others;
        g_autofree char *name = g_strdup_printf("%u", number);
        *thread = INTERN(struct thread, .name = intern_text(name), .is_main = number == 0);
        g_hash_table_insert(numbers, (void *)*thread, GUINT_TO_POINTER(number));
    }
    return numbers;
}

static struct timer_row *row_under(const struct filling *filling, const struct thread *thread,
                                   struct timer_row *parent, const char *name) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(filling->numbers, thread));
    if (!parent && filling->root) {
        parent = timer_table_row(filling->table, number, NULL, filling->root);
        timers_check(parent);
    }
    struct timer_row *row = timer_table_row(filling->table, number, parent, name);
    timers_check(row);
    return row;
}

/* NULL for no region. */
static struct timer_row *region_row(const struct filling *filling, const struct thread *thread,
                                    const struct region *region) {
    if (!region) return NULL;
    return row_under(filling, thread, region_row(filling, thread, region->parent), region->name);
}

static void survey(void *data, const struct event *event) {
    struct filling *filling = data;
    reducer_take(filling->reducer, event);
    if (event->record.kind != RECORD_REGION_TOTAL || !event->selected) return;
    const struct region_total_record *total = &event->record.region_total;
    struct timer_row *row = region_row(filling, filling->trace->threads[event->thread].thread,
                                       filling->trace->regions[total->region]);
    timer_figures_add(&row->figures, &(struct timer_figures){.count = total->count,
                                                             .recursions = total->recursions,
                                                             .total_ns = total->total_ns,
                                                             .self_ns = total->self_ns,
                                                             .min_ns = total->min_ns,
                                                             .max_ns = total->max_ns,
                                                             .operations = total->operations,
                                                             .bytes = total->bytes});
    filling->counts_bytes |= total->bytes > 0;
    if (total->open) row->figures.running = total->open > 0;
}

static void add_device_time(struct timer_row *row, const struct figures *figures, bool is_leaf) {
    struct timer_figures added = {.count = figures->count,
                                  .total_ns = figures_total_ns(figures),
                                  .self_ns = is_leaf ? figures_total_ns(figures) : 0,
                                  .min_ns = figures->time.min_ns,
                                  .max_ns = figures->time.max_ns,
                                  .bytes = is_leaf ? figures->bytes : 0};
    timer_figures_add(&row->figures, &added);
}

/* Rows of one name are added up, so device time never takes a name that host time has. */
static void add_leaf(const struct filling *filling, const struct thread *thread,
                     struct timer_row *parent, const struct site *site,
                     const struct figures *figures) {
    g_autoptr(GString) name = g_string_new("");
    g_string_printf(name, site->op == OP_KERNEL ? "%s" : "[%s]", site_label(filling->run, site));
    while (g_hash_table_contains(filling->host_names, intern_text(name->str)))
        g_string_append(name, " [device]");
    struct timer_row *row = row_under(filling, thread, parent, name->str);
    add_device_time(row, figures, true);
    row->figures.keeps_bytes = filling->counts_bytes;
}

static void add_under_regions(const struct filling *filling, const struct profile *profile) {
    g_autoptr(GPtrArray) groups =
        rows_group(profile->rows, ROWS_WORK, BY_THREAD | BY_REGION | BY_NAME);
    FOR_EACH (const struct row, group, groups) {
        if (!group->figures.count) continue;
        add_leaf(filling, group->thread, region_row(filling, group->thread, group->site->region),
                 group->site, &group->figures);
    }
}

static void add_children(const struct filling *filling, const struct thread *thread,
                         struct timer_row *parent, const struct node *node) {
    FOR_EACH (const struct node, child, node->children) {
        if (child->site) {
            add_leaf(filling, thread, parent, child->site, &child->figures);
            continue;
        }
        struct timer_row *row = row_under(filling, thread, parent, child->name);
        add_device_time(row, &child->figures, false);
        add_children(filling, thread, row, child);
    }
}

static void add_functions(const struct filling *filling, const struct profile *profile) {
    struct node *tree = tree_build(filling->run, profile->rows, ROWS_WORK, TREE_BY_FUNCTION);
    FOR_EACH (const struct node, thread, tree->children)
        add_children(filling, thread->thread, NULL, thread);
    tree_free(tree);
}

static bool has_region(const struct trace *trace, const char *name) {
    for (uint32_t id = 1; id < trace->region_count; id++)
        if (trace->regions[id] && strcmp(trace->regions[id]->name, name) == 0) return true;
    return false;
}

static void time_root(const struct filling *filling, uint64_t wall_ns) {
    struct timer_row *root = timer_table_row(filling->table, 0, NULL, filling->root);
    timers_check(root);
    uint64_t self_ns = wall_ns;
    for (struct timer_row *row = root->first_child; row; row = row->next_sibling)
        self_ns -= MIN(self_ns, row->figures.total_ns);
    root->figures = (struct timer_figures){
        .count = 1, .total_ns = wall_ns, .self_ns = self_ns, .min_ns = wall_ns, .max_ns = wall_ns};
}

static void fill(struct filling filling, struct trace *trace, uint64_t wall_ns) {
    if (filling.root && has_region(trace, filling.root)) filling.root = NULL;
    filling.numbers = number_threads(trace);
    filling.trace = trace;
    filling.reducer = reducer_new(trace);
    timeline_survey(trace, survey, &filling);
    struct profile *profile = reducer_finish(filling.reducer, 0);
    profile_sort(profile);
    /* A trace has the time of a visit that never ended, so the visit counts. */
    for (struct timer_row *row = filling.table->first; row; row = timer_row_next(row))
        row->figures.count += row->figures.running;
    (regions_of(filling.run) ? add_under_regions : add_functions)(&filling, profile);
    if (filling.root) time_root(&filling, wall_ns);
    profile_free(profile);
    g_hash_table_unref(filling.numbers);
}

bool timers_each(const struct report *report, const char *root, table_visitor *visit, void *data,
                 GError **error) {
    const struct profile *run = report->profile;
    g_autoptr(GHashTable) names = host_names(run);
    int64_t spare = 0, previous = NO_RANK;
    for (guint i = 0; i < run->processes->len; i++)
        spare = MAX(spare, ((struct process *)run->processes->pdata[i])->identity.rank + 1);
    FOR_EACH (const struct process, process, run->processes) {
        struct trace *trace = trace_open(process->identity.path, report->options, error);
        if (!trace) return false;
        if (process->corrected) trace_correct(trace);
        int64_t rank = process->identity.rank; /* processes come in its order */
        if (rank == NO_RANK || rank == previous) rank = spare++;
        previous = process->identity.rank;
        struct process_table own = {.rank = (uint32_t)rank};
        fill((struct filling){run, names, root, .table = &own.table}, trace, process->wall_ns);
        trace_close(trace);
        bool visited = visit(&own, data, error);
        timer_table_clear(&own.table);
        if (!visited) return false;
    }
    return true;
}

bool timers_estimated(const struct profile *profile) {
    struct figures sum = rows_sum(profile->rows, ROWS_WORK);
    return figures_are_estimate(&sum);
}

void timers_explain(FILE *out, const struct profile *profile, const char *lead) {
    fprintf(out, "%s%s\n", lead,
            regions_of(profile)
                ? "Regions have host time. The kernels and [transfers] under them have device time."
                : "Each host function has the commands enqueued under it, and their device time.");
    if (timers_estimated(profile))
        fprintf(out, "%sDevice time is an estimate: some commands were not timed.\n", lead);
}
