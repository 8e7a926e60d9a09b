/* Sites that play the same part are joined first. Then the sites of the loop that takes most time
 * are put in levels by how often they come, and the outermost level that is a real step wins. */
#include "analyzer/explain/head.h"

#include "analyzer/base/each.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/trace/filter.h"

enum {
    MAIN_WORK_FACTOR = 4,
    OUTER_SHARE_DIVISOR = 5,
    OCCASIONAL = 5, /* what comes once in so many inner steps is a summary or a check */
};

/* The most frequent of some ids, if it has a majority (Boyer and Moore). */
struct vote {
    uint32_t id, lead;
};

struct use {
    uint64_t count, time_ns, first_ns;
    struct range events; /* by their place in the trace, which a delay or a pause does not warp */
    uint32_t kind;       /* the first site that does the same from the same innermost line */
    uint32_t joined;     /* the site that it is summed in, or itself */
    struct vote before, after; /* kinds */
};

struct head_survey {
    const struct trace *trace;
    struct use *uses;        /* by site id */
    uint32_t *last_sites;    /* by thread */
    uint64_t *region_visits; /* by region id */
    enum role *roles;
};

static uint32_t first_with(GHashTable *firsts, const void *key, uint32_t id) {
    if (!g_hash_table_contains(firsts, key))
        g_hash_table_insert(firsts, (void *)key, GUINT_TO_POINTER(id));
    return GPOINTER_TO_UINT(g_hash_table_lookup(firsts, key));
}

/* A solver swaps two buffers in each step, and a pool hands out many, so memory does not count. */
static const struct site *likeness(const struct site *site, const struct stack *stack,
                                   bool any_size) {
    struct site like = {site->function, stack, .device = site->device, .kernel = site->kernel,
                        .op = site->op};
    if (!any_size) memcpy(like.global, site->global, sizeof like.global);
    if (!any_size) memcpy(like.local, site->local, sizeof like.local);
    return intern(&like, sizeof like);
}

struct head_survey *head_survey_new(const struct trace *trace) {
    struct head_survey survey = {
        trace, g_new0(struct use, trace->site_count), g_new0(uint32_t, trace->thread_count),
        g_new0(uint64_t, trace->region_count), g_new0(enum role, trace->site_count)};
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (uint32_t id = 1; id < trace->site_count; id++) {
        const struct site *site = trace->sites[id].site;
        if (!site) continue;
        uint32_t depth = MIN(site->stack->depth, 1);
        const struct stack *innermost =
            intern_stack(site->stack->frames + site->stack->depth - depth, depth, false);
        survey.uses[id] = (struct use){
            .kind = first_with(firsts, likeness(site, innermost, false), id), .joined = id};
    }
    return g_memdup2(&survey, sizeof survey);
}

void head_survey_free(struct head_survey *survey) {
    g_free(survey->uses);
    g_free(survey->last_sites);
    g_free(survey->region_visits);
    g_free(survey->roles);
    g_free(survey);
}

static void vote(struct vote *vote, uint32_t id) {
    if (!vote->lead) vote->id = id;
    vote->lead += vote->id == id ? 1 : -1;
}

void head_survey(struct head_survey *survey, const struct event *event) {
    if (!event->site) {
        survey->region_visits[event->record.region_span.region]++;
        return;
    }
    struct use *use = &survey->uses[event->site_id],
               *last = &survey->uses[survey->last_sites[event->thread]];
    if (!use->count) use->events.first = event->ordinal;
    if (!use->count++ || event->start_ns < use->first_ns) use->first_ns = event->start_ns;
    use->events.last = event->ordinal;
    use->time_ns += event->timed                 ? event_device_ns(event)
                    : op_is_mpi(event->site->op) ? event->end_ns - event->start_ns
                                                 : 0;
    vote(&use->before, last->kind);
    vote(&last->after, use->kind);
    survey->last_sites[event->thread] = event->site_id;
}

/* ---- Joining sites ---- */

static void add_use(struct use *into, const struct use *from) {
    if (!into->count || from->events.first < into->events.first)
        into->events.first = from->events.first;
    if (!into->count || from->first_ns < into->first_ns) into->first_ns = from->first_ns;
    into->events.last = MAX(into->events.last, from->events.last);
    into->count += from->count;
    into->time_ns += from->time_ns;
}

static void join(struct head_survey *survey, uint32_t id, uint32_t into) {
    if (into == id) return;
    add_use(&survey->uses[into], &survey->uses[id]);
    survey->uses[id].count = 0;
    survey->uses[id].joined = into;
}

static const struct site *site_of(const struct head_survey *survey, const struct use *use) {
    return survey->trace->sites[use - survey->uses].site;
}

#define FOR_EACH_USE(name, survey)                                                                 \
    for (struct use *name = (survey)->uses + 1;                                                    \
         name < (survey)->uses + (survey)->trace->site_count; name++)                              \
        if (name->count)

static void join_by_stack(struct head_survey *survey) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    FOR_EACH_USE(use, survey) {
        const struct site *site = site_of(survey, use);
        join(survey, use->joined,
             first_with(firsts, likeness(site, site->stack, false), use->joined));
    }
}

/* The last round may be unfinished. */
static bool is_multiple(uint64_t count, uint64_t rarer) {
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): both count sites that were used */
    return count % rarer <= count / rarer;
}

/* Sizes that take turns, as the levels of a multigrid cycle do, make one iteration together. Sizes
 * that pass, as a shrinking matrix's do, or that come at random, are one site. */
static void join_passing_sizes(struct head_survey *survey, bool all) {
    uint32_t count = survey->trace->site_count;
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    struct line {
        uint32_t first; /* site of the line that this site has; that one holds the rest */
        struct use sum;
        uint64_t lasting, rarest;
    } *lines = g_new0(struct line, count);
    FOR_EACH_USE(use, survey) {
        const struct site *site = site_of(survey, use);
        lines[use->joined].first =
            first_with(firsts, likeness(site, site->stack, true), use->joined);
        add_use(&lines[lines[use->joined].first].sum, use);
    }
    g_autoptr(GPtrArray) lasting = g_ptr_array_new();
    FOR_EACH_USE(use, survey) {
        struct line *line = &lines[lines[use->joined].first];
        if (use->count < LEAST_ITERATIONS || !range_is_beside(use->events, line->sum.events))
            continue;
        g_ptr_array_add(lasting, use);
        line->lasting += use->count;
        line->rarest = MIN(line->rarest ?: UINT64_MAX, use->count);
    }
    FOR_EACH (const struct use, use, lasting) {
        struct line *line = &lines[lines[use->joined].first];
        if (!is_multiple(use->count, line->rarest)) line->lasting = 0;
    }
    FOR_EACH_USE(use, survey) {
        uint32_t first = lines[use->joined].first;
        if (all || lines[first].lasting <= lines[first].sum.count / 2)
            join(survey, use->joined, first);
    }
    g_free(lines);
}

/* A step that is called now from one line and now from another has each of its sites twice, at the
 * same time, between the same neighbours, and with different counts. */
static void join_alternatives(struct head_survey *survey) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    FOR_EACH_USE(use, survey) {
        if (use->count < LEAST_ITERATIONS ||
            (use->before.id == use->kind && use->after.id == use->kind))
            continue;
        const void *key =
            intern((uint32_t[]){use->before.id, use->kind, use->after.id}, 3 * sizeof(uint32_t));
        struct use *other = &survey->uses[first_with(firsts, key, use->joined)];
        if (other->count % use->count && use->count % other->count &&
            (range_is_beside(use->events, other->events) ||
             range_is_beside(other->events, use->events)))
            join(survey, use->joined, other->joined);
    }
}

/* ---- Levels ---- */

/* The sites of the loop that come equally often. */
struct level {
    const struct use *head; /* the first command, or else the first call */
    uint64_t sites, events, time_ns;
    bool works, computes, waits;
};

static bool is_wait(const struct site *site) {
    return op_is_wait(site->op) || op_is_mpi(site->op) || site->blocking;
}

static int kind_rank(const struct site *site) {
    return site->op == OP_KERNEL ? 3 : op_is_command(site->op) ? 2 : op_is_mpi(site->op);
}

/* The repeating site that matters most: a kernel before a transfer, and that before MPI. */
static const struct use *heaviest_use(const struct head_survey *survey) {
    const struct use *best = NULL;
    FOR_EACH_USE(use, survey) {
        int rank = kind_rank(site_of(survey, use));
        if (use->count >= LEAST_ITERATIONS && rank &&
            (!best || (COMPARE(rank, kind_rank(site_of(survey, best))) ?: COMPARE(use->time_ns, best->time_ns) ?: COMPARE(use->count, best->count)) > 0))
            best = use;
    }
    return best;
}

/* A loop that loads the input or clears a few buffers is start-up, when the work comes after it. */
static bool is_main_work(const struct head_survey *survey, const struct site *heaviest) {
    uint64_t repeated_ns = 0, other_ns = 0;
    FOR_EACH_USE(use, survey)
    if (op_is_command(site_of(survey, use)->op))
        *(use->count >= LEAST_ITERATIONS ? &repeated_ns : &other_ns) += use->time_ns;
    if (heaviest->op == OP_KERNEL) return repeated_ns >= other_ns / MAIN_WORK_FACTOR;
    return !op_is_command(heaviest->op) || repeated_ns / MAIN_WORK_FACTOR >= other_ns;
}

static int by_count_then_start(const void *left, const void *right) {
    const struct use *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(a->count, b->count) ?: COMPARE(a->first_ns, b->first_ns);
}

/* The rarest first. */
static GArray *levels_of(const struct head_survey *survey, GPtrArray *members) {
    g_ptr_array_sort(members, by_count_then_start);
    GArray *levels = g_array_new(FALSE, TRUE, sizeof(struct level));
    struct level *level = NULL;
    FOR_EACH (const struct use, use, members) {
        const struct site *site = site_of(survey, use);
        if (!level || level->head->count != use->count)
            level = &g_array_index(g_array_set_size(levels, levels->len + 1), struct level,
                                   levels->len - 1);
        if (!level->head || (op_is_command(site->op) && !level->works)) level->head = use;
        level->sites++;
        level->events += use->count;
        level->time_ns += op_is_command(site->op) ? use->time_ns : 0;
        level->works |= op_is_command(site->op);
        level->computes |= site->op == OP_KERNEL;
        level->waits |= is_wait(site);
    }
    return levels;
}

/* Whether the first of these levels is the step, and not something that a step does now and then.
 * `outer` sums that level and the rarer ones. */
static bool is_step(const struct level *level, const struct level *end, struct level outer) {
    struct level inner = {0}, largest = {0};
    for (const struct level *at = level + 1; at < end; at++) {
        inner = (struct level){.events = inner.events + at->events,
                               .time_ns = inner.time_ns + at->time_ns,
                               .computes = inner.computes || at->computes,
                               .waits = inner.waits || at->waits};
        if (at->sites > largest.sites) largest = *at;
    }
    if (!largest.head || (level->computes && !inner.computes)) return true;
    uint64_t count = level->head->count, inner_count = largest.head->count;
    bool is_occasional = inner_count >= OCCASIONAL * count;
    /* What launches and waits is a step, unless it comes a fixed few times in a larger one. */
    if (inner.waits && inner.computes && (is_occasional || !is_multiple(inner_count, count)))
        return false;
    if (outer.events * OUTER_SHARE_DIVISOR >= outer.events + inner.events &&
        level->sites >= largest.sites)
        return true;
    /* Launches from one site that nobody waits for are no step of their own. */
    return !inner.waits && (level->time_ns > inner.time_ns || (level->waits && largest.sites == 1 &&
                                                               !(level->works && is_occasional)));
}

static const struct use *outermost_step(const GArray *levels) {
    struct level outer = {0};
    FOR_EACH_IN (const struct level, level, levels) {
        outer.events += level->events;
        if (is_step(level, level_end, outer)) return level->head;
    }
    return NULL;
}

static const struct use *commonest(const GArray *levels) {
    const struct level *best = NULL;
    FOR_EACH_IN (const struct level, level, levels)
        if (!best || level->sites > best->sites) best = level;
    return best ? best->head : NULL;
}

/* ---- The choice ---- */

static bool site_matches(const struct site *site, char *const *patterns) {
    return stack_matches(site->stack, patterns) || patterns_match(patterns, site_name(site)) ||
           patterns_match(patterns, kernel_readable(site_name(site))) ||
           patterns_match(patterns, site->function);
}

static struct head head_of_region(const struct head_survey *survey, char *const *patterns) {
    struct head head = {.roles = survey->roles};
    for (uint32_t id = 0; id < survey->trace->region_count; id++) {
        const struct region *region = survey->trace->regions[id];
        if (region && survey->region_visits[id] > head.count && region_matches(region, patterns))
            head = (struct head){INTERN(struct site, intern_text(""), intern_stack(NULL, 0, false),
                                        .region = region),
                                 region, survey->region_visits[id], survey->roles};
    }
    return head;
}

static uint32_t joined_site(const struct head_survey *survey, uint32_t id) {
    while (survey->uses[id].joined != id && survey->uses[id].joined) id = survey->uses[id].joined;
    return id;
}

static struct head head_of_use(struct head_survey *survey, const struct use *head) {
    if (!head) return (struct head){.roles = survey->roles};
    const struct site *site = site_of(survey, head);
    bool at_end = op_is_wait(site->op);
    for (uint32_t id = 1; id < survey->trace->site_count; id++) {
        const struct use *use = &survey->uses[joined_site(survey, id)];
        if (use == head)
            survey->roles[id] = at_end ? ROLE_ENDS : ROLE_STARTS;
        else if (at_end && use->count >= head->count && range_is_beside(use->events, head->events))
            survey->roles[id] = ROLE_FOLLOWS;
    }
    return (struct head){site, NULL, head->count, survey->roles};
}

struct head head_choose(struct head_survey *survey) {
    char *patterns[] = {survey->trace->options->iteration, NULL};
    struct head region = head_of_region(survey, patterns);
    if (region.site) return region;
    join_by_stack(survey);
    join_passing_sizes(survey, *patterns);
    join_alternatives(survey);
    const struct use *heaviest = heaviest_use(survey);
    bool has_loop = heaviest && is_main_work(survey, site_of(survey, heaviest));
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    FOR_EACH_USE(use, survey)
    if (*patterns ? use->count > 1 && site_matches(site_of(survey, use), patterns)
                  : has_loop && use->count >= LEAST_ITERATIONS &&
                        range_is_beside(use->events, heaviest->events))
        g_ptr_array_add(members, use);
    g_autoptr(GArray) levels = levels_of(survey, members);
    return head_of_use(survey, *patterns ? commonest(levels) : outermost_step(levels));
}
