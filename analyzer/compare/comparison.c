#include "analyzer/compare/comparison.h"

#include <math.h>
#include <string.h>

struct job {
    struct run_set *const *sides;
    struct settings *settings;
    struct comparison *result;
    double *space[SIDES]; /* for one sample */
};

static const double NO_ERROR[SIDES] = {0, 0};

static void row_free(void *data) {
    struct comparison_row *row = data;
    if (row->parts) g_ptr_array_unref(row->parts);
    g_free(row->size);
    g_free(row);
}

static struct comparison_row *add_row(GPtrArray *rows, const struct comparison_row *like) {
    struct comparison_row *row = g_memdup2(like, sizeof *like);
    g_ptr_array_add(rows, row);
    return row;
}

static void warn(struct job *job, char *sentence) {
    g_ptr_array_add(job->result->warnings, sentence);
}

/* `values` may be NULL for a side that lacks the figure. */
static struct evidence weigh(struct job *job, const double *base, const double *new,
                             const double error[SIDES], bool counted) {
    const double *values[SIDES] = {base, new};
    struct sample samples[SIDES];
    for (enum side side = BASE; side < SIDES; side++) {
        size_t runs = job->sides[side]->run_count;
        memset(job->space[side], 0, runs * sizeof(double));
        samples[side] = values[side]
                            ? run_set_sample(job->sides[side], values[side], job->space[side])
                            : (struct sample){job->space[side], counted ? runs : 0};
    }
    return verdict_weigh(samples, error, counted);
}

/* ---- Who is behind a change ---- */

struct blame {
    GHashTable *growth; /* caller -> double */
    GPtrArray *callers; /* in order of appearance, which settles ties */
};

static void blame_add(struct blame *blame, const char *caller, double growth) {
    if (!*caller || isnan(growth)) return;
    if (!blame->growth) {
        blame->growth = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        blame->callers = g_ptr_array_new();
    }
    double *sum = g_hash_table_lookup(blame->growth, caller);
    if (!sum) {
        sum = g_new0(double, 1);
        g_hash_table_insert(blame->growth, (void *)caller, sum);
        g_ptr_array_add(blame->callers, (void *)caller);
    }
    *sum += growth;
}

/* Names the caller that moved furthest in the direction of the row, and frees the rest. */
static void blame_settle(struct blame *blame, struct comparison_row *row) {
    if (!blame->growth) return;
    bool fell = row->evidence.change.estimate < 0 || row->evidence.runs[NEW] == 0;
    double most = 0;
    for (guint i = 0; i < blame->callers->len; i++) {
        const double *growth = g_hash_table_lookup(blame->growth, blame->callers->pdata[i]);
        double moved = fell ? -*growth : *growth;
        if (moved <= most) continue;
        most = moved;
        row->caller = blame->callers->pdata[i];
    }
    g_hash_table_unref(blame->growth);
    g_ptr_array_unref(blame->callers);
}

static double growth_of(const struct evidence *evidence) {
    return evidence->median[NEW] - evidence->median[BASE];
}

/* ---- Kernels ---- */

struct launch_evidence {
    struct evidence count, each, total;
};

static struct launch_evidence weigh_launches(struct job *job, GPtrArray *const groups[SIDES]) {
    struct launches base = run_set_launches(job->sides[BASE], groups[BASE]);
    struct launches new = run_set_launches(job->sides[NEW], groups[NEW]);
    struct launch_evidence evidence = {
        .count = weigh(job, base.count, new.count, NO_ERROR, true),
        .each = weigh(job, base.each_ns, new.each_ns, (double[]){base.error, new.error}, false),
        .total = weigh(job, base.total_ns, new.total_ns, NO_ERROR, true),
    };
    launches_clear(&base);
    launches_clear(&new);
    return evidence;
}

static void add_part(struct comparison_row *time, const struct launch_group *group,
                     const struct evidence *evidence) {
    struct comparison_row *part = add_row(time->parts, time);
    part->parts = NULL;
    part->is_part = true;
    part->evidence = *evidence;
    part->caller = *group->caller ? group->caller : NULL;
    if (*group->global)
        part->size =
            g_strdup_printf("%s / %s", group->global, *group->local ? group->local : "auto");
}

/* Weighs each work size and caller on its own, and finds the callers behind both rows. */
static void split_kernel(struct job *job, GPtrArray *const groups[SIDES],
                         struct comparison_row *time, struct comparison_row *launches) {
    g_autoptr(GPtrArray) matches = match_groups(groups[BASE], groups[NEW]);
    struct blame slower = {0};
    struct blame more = {0};
    if (matches->len > 1) time->parts = g_ptr_array_new_with_free_func(row_free);
    for (guint i = 0; i < matches->len; i++) {
        const struct match *match = matches->pdata[i];
        const struct launch_group *group = match_item(match);
        struct launch_evidence part = weigh_launches(job, match->items);
        bool timed = part.each.runs[BASE] > 0 && part.each.runs[NEW] > 0;
        blame_add(&more, group->caller, growth_of(&part.count));
        blame_add(&slower, group->caller,
                  timed ? growth_of(&part.each) * part.count.median[NEW] : growth_of(&part.total));
        if (timed && time->parts) add_part(time, group, &part.each);
    }
    blame_settle(&slower, time);
    blame_settle(&more, launches);
}

static void warn_of_match(struct job *job, const struct match *match) {
    const struct kernel_figures *base = match->items[BASE]->pdata[0];
    const struct kernel_figures *new = match->items[NEW]->pdata[0];
    if (match->ambiguous)
        warn(job, g_strdup_printf("The match of %s is ambiguous: several kernels have its name and "
                                  "build options, and their call paths do not tell them apart.",
                                  new->label));
    else if (strcmp(base->options, new->options) != 0)
        warn(job, g_strdup_printf("The build options of %s changed from \"%s\" to \"%s\".",
                                  new->label, base->options, new->options));
}

/* Starts a row, unless the settings ignore its name. */
static bool wanted(struct job *job, struct comparison_row *like, const struct match *match) {
    struct rule rule = settings_rule(job->settings, like->name, like->label);
    job->result->ignored += rule.ignore;
    like->threshold = rule.threshold;
    like->verdict = VERDICT_SAME;
    if (!match_has_both(match) && metric_is_time(like->metric))
        like->verdict = match->items[NEW]->len > 0 ? VERDICT_ADDED : VERDICT_REMOVED;
    return !rule.ignore;
}

static void compare_kernel(struct job *job, const struct match *match) {
    const struct kernel_figures *kernel = match_item(match);
    struct comparison_row like = {
        .name = kernel->name, .label = kernel->label, .metric = METRIC_TIME};
    if (!wanted(job, &like, match)) return;

    GPtrArray *groups[SIDES] = {g_ptr_array_new(), g_ptr_array_new()};
    for (enum side side = BASE; side < SIDES; side++) {
        for (guint i = 0; i < match->items[side]->len; i++) {
            const struct kernel_figures *namesake = match->items[side]->pdata[i];
            g_ptr_array_extend(groups[side], namesake->groups, NULL, NULL);
        }
    }
    struct launch_evidence whole = weigh_launches(job, groups);
    struct comparison_row *time = add_row(job->result->rows, &like);
    time->evidence = whole.each;
    time->total_change = whole.total.change.estimate;
    like.metric = METRIC_LAUNCHES;
    like.evidence = whole.count;
    split_kernel(job, groups, time, &like);
    if (match_has_both(match)) {
        add_row(job->result->rows, &like);
        warn_of_match(job, match);
    }
    for (enum side side = BASE; side < SIDES; side++) g_ptr_array_unref(groups[side]);
}

/* ---- Regions, transfers and memory ---- */

static struct evidence weigh_series(struct job *job, const struct match *match) {
    const double *values[SIDES] = {NULL, NULL};
    for (enum side side = BASE; side < SIDES; side++) {
        if (match->items[side]->len > 0)
            values[side] = ((const struct series *)match->items[side]->pdata[0])->values;
    }
    const struct series *series = match_item(match);
    return weigh(job, values[BASE], values[NEW], NO_ERROR, !metric_is_time(series->metric));
}

static void blame_series(struct job *job, const GPtrArray *matches, struct comparison_row *row) {
    struct blame blame = {0};
    for (guint i = 0; i < matches->len; i++) {
        const struct series *share = match_item(matches->pdata[i]);
        if (!*share->caller || share->metric != row->metric || strcmp(share->name, row->name) != 0)
            continue;
        struct evidence evidence = weigh_series(job, matches->pdata[i]);
        blame_add(&blame, share->caller, growth_of(&evidence));
    }
    blame_settle(&blame, row);
}

static void compare_series(struct job *job) {
    g_autoptr(GPtrArray) matches = match_series(job->sides[BASE]->series, job->sides[NEW]->series);
    for (guint i = 0; i < matches->len; i++) {
        const struct series *series = match_item(matches->pdata[i]);
        struct comparison_row like = {
            .name = series->name, .label = series->name, .metric = series->metric};
        if (*series->caller || !wanted(job, &like, matches->pdata[i])) continue;
        like.evidence = weigh_series(job, matches->pdata[i]);
        if (!metric_is_time(like.metric)) blame_series(job, matches, &like);
        add_row(job->result->rows, &like);
    }
}

/* ---- Verdicts ---- */

static bool is_judged(const struct comparison_row *row) {
    return row->verdict != VERDICT_ADDED && row->verdict != VERDICT_REMOVED;
}

/* Moves the row to `rows`. Where some of a kernel's work sizes or callers regressed and the whole
 * did not, they take its place. */
static void judge(struct comparison_row *row, struct standard standard, GPtrArray *rows) {
    g_autoptr(GPtrArray) parts = g_steal_pointer(&row->parts);
    guint first = rows->len;
    standard.threshold = row->threshold;
    /* The whole and its parts take half each of the kernel's share of false alarms. */
    if (parts) standard.tests *= 2;
    if (is_judged(row)) row->verdict = verdict_of(&row->evidence, standard);

    /* A mean over several groups also moves when only their mix does. */
    bool rose = row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_UNSURE;
    if (parts && isfinite(row->evidence.change.estimate) &&
        ((rose && row->total_change <= row->threshold) ||
         (row->verdict == VERDICT_IMPROVED && row->total_change >= -row->threshold)))
        row->verdict = VERDICT_SAME;

    if (parts) standard.tests *= parts->len;
    for (guint i = 0; parts && row->verdict != VERDICT_REGRESSED && i < parts->len; i++) {
        struct comparison_row *part = parts->pdata[i];
        part->verdict = verdict_of(&part->evidence, standard);
        if (part->verdict != VERDICT_REGRESSED) continue;
        add_row(rows, part);
        part->size = NULL;
    }
    if (rows->len == first)
        g_ptr_array_add(rows, row);
    else
        row_free(row);
}

static int worst_first(const void *left, const void *right) {
    const struct comparison_row *a = *(struct comparison_row *const *)left;
    const struct comparison_row *b = *(struct comparison_row *const *)right;
    if (a->verdict != b->verdict) return a->verdict < b->verdict ? -1 : 1;
    double a_change = isnan(a->evidence.change.estimate) ? 0 : a->evidence.change.estimate;
    double b_change = isnan(b->evidence.change.estimate) ? 0 : b->evidence.change.estimate;
    if (a_change != b_change) return a_change > b_change ? -1 : 1;
    if (a->metric != b->metric) return a->metric < b->metric ? -1 : 1;
    return strcmp(a->label, b->label);
}

/* Parts keep to their own noise: with fewer launches, it is not that of whole kernels. */
static void share_noise(struct comparison_row *const *rows, size_t count) {
    struct noise *noises = g_new(struct noise, count);
    for (size_t i = 0; i < count; i++) noises[i] = rows[i]->evidence.contrast.noise;
    struct noise shared = pooled_noise(noises, count);
    g_free(noises);
    for (size_t i = 0; i < count; i++)
        rows[i]->evidence.p_t = pooled_test(rows[i]->evidence.contrast, shared);
}

static void judge_all(struct comparison *result) {
    gsize count = 0;
    g_autofree struct comparison_row **rows =
        (struct comparison_row **)g_ptr_array_steal(result->rows, &count);
    for (gsize i = 0; i < count; i++)
        result->tests += is_judged(rows[i]) && !rows[i]->evidence.exact;
    struct standard standard = {
        .tests = fmax(1, (double)result->tests),
        .enough_runs = verdict_can_test(result->runs[BASE], result->runs[NEW]),
    };
    share_noise(rows, count);
    for (gsize i = 0; i < count; i++) judge(rows[i], standard, result->rows);

    g_ptr_array_sort(result->rows, worst_first);
    for (guint i = 0; i < result->rows->len; i++)
        result->verdicts[((struct comparison_row *)result->rows->pdata[i])->verdict]++;
}

static void warn_of_setup(struct job *job) {
    const struct run_facts *first = &job->sides[BASE]->runs[0];
    bool warned = false;
    for (enum side side = BASE; side < SIDES; side++) {
        for (size_t i = 0; i < job->sides[side]->run_count && !warned; i++) {
            const char *devices = job->sides[side]->runs[i].devices;
            warned = strcmp(devices, first->devices) != 0;
            if (warned)
                warn(job, g_strdup_printf("The device or driver differs, so times may too: the "
                                          "baseline ran on %s, but %s on %s.",
                                          first->devices, side == BASE ? "also" : "the new build",
                                          devices));
        }
    }
    if (first->missing_ranks > 0)
        warn(job, g_strdup_printf("Every run lacks the traces of %d of its ranks.",
                                  first->missing_ranks));
    for (guint i = 0; i < job->settings->rules->len; i++) {
        const struct rule *rule = &g_array_index(job->settings->rules, struct rule, i);
        if (!rule->used)
            warn(job, g_strdup_printf("The pattern \"%s\" matches nothing.", rule->pattern));
    }
}

struct comparison *comparison_new(struct run_set *const sides[SIDES], struct settings *settings,
                                  GError **error) {
    int missing[SIDES] = {sides[BASE]->runs[0].missing_ranks, sides[NEW]->runs[0].missing_ranks};
    if (missing[BASE] != missing[NEW]) {
        fail(error, "one is incomplete: the first lacks %d of its ranks, and the second %d",
             missing[BASE], missing[NEW]);
        return NULL;
    }
    g_autoptr(GPtrArray) kernels = match_kernels(sides[BASE]->kernels, sides[NEW]->kernels);
    bool in_common = false;
    for (guint i = 0; i < kernels->len; i++) in_common |= match_has_both(kernels->pdata[i]);
    if (!in_common) {
        fail(error, "they have no kernel in common");
        return NULL;
    }

    struct comparison *result = g_new0(struct comparison, 1);
    result->threshold = settings->threshold;
    result->rows = g_ptr_array_new_with_free_func(row_free);
    result->warnings = g_ptr_array_new_with_free_func(g_free);
    struct job job = {sides, settings, result, {NULL, NULL}};
    for (enum side side = BASE; side < SIDES; side++) {
        result->runs[side] = sides[side]->run_count;
        job.space[side] = g_new(double, sides[side]->run_count);
    }
    for (guint i = 0; i < kernels->len; i++) compare_kernel(&job, kernels->pdata[i]);
    compare_series(&job);
    judge_all(result);
    warn_of_setup(&job);
    for (enum side side = BASE; side < SIDES; side++) g_free(job.space[side]);
    return result;
}

void comparison_free(struct comparison *comparison) {
    if (!comparison) return;
    g_ptr_array_unref(comparison->rows);
    g_ptr_array_unref(comparison->warnings);
    g_free(comparison);
}
