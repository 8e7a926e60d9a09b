#include "analyzer/compare/comparison.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/compare/edits.h"
#include "analyzer/compare/wording.h"

#include <math.h>
#include <string.h>

struct task {
    struct run_set *const *sides;
    struct settings *settings;
    struct comparison *result;
};

enum { LEAST_BUILD_GROWTH_NS = 5000000 }; /* to be worth a note */

static const double NO_ERROR[SIDES] = {0, 0};

static void warn(struct task *task, char *sentence) {
    g_ptr_array_add(task->result->warnings, sentence);
}

/* `values` may be NULL for a side that lacks the figure. */
static struct evidence weigh(struct task *task, const double *base, const double *new,
                             const double error[SIDES], bool counted) {
    const double *values[SIDES] = {base, new};
    struct sample samples[SIDES];
    for (enum side side = BASE; side < SIDES; side++) {
        size_t runs = task->sides[side]->run_count;
        double *kept = g_new(double, 2 * runs);
        g_ptr_array_add(task->result->values, kept);
        for (size_t run = 0; run < runs; run++)
            kept[run] = values[side] ? values[side][run] : counted ? 0 : NAN;
        samples[side] = run_set_sample(task->sides[side], values[side] = kept, kept + runs);
    }
    struct evidence evidence = verdict_weigh(samples, error, counted);
    memcpy(evidence.by_run, values, sizeof values);
    return evidence;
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
    bool fell = row->evidence.change.estimate < 0 || row->evidence.samples[NEW].count == 0;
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

static struct launch_evidence weigh_launches(struct task *task, GPtrArray *const groups[SIDES]) {
    struct launches base = run_set_launches(task->sides[BASE], groups[BASE]);
    struct launches new = run_set_launches(task->sides[NEW], groups[NEW]);
    struct launch_evidence evidence = {
        .count = weigh(task, base.count, new.count, NO_ERROR, true),
        .each = weigh(task, base.each_ns, new.each_ns, (double[]){base.error, new.error}, false),
        .total = weigh(task, base.total_ns, new.total_ns, NO_ERROR, true),
    };
    launches_clear(&base);
    launches_clear(&new);
    return evidence;
}

static void set_groups(struct comparison_row *row, const struct match *match) {
    for (enum side side = BASE;
         side < SIDES && match->items[BASE]->len == 1 && match->items[NEW]->len == 1; side++)
        row->groups[side] = match->items[side]->pdata[0];
}

static void add_part(struct comparison_row *time, const struct match *match,
                     const struct evidence *evidence) {
    const struct launch_group *group = match_item(match);
    struct comparison_row *part = comparison_row_add(time->parts, time);
    set_groups(part, match);
    part->parts = NULL;
    part->is_part = true;
    part->evidence = *evidence;
    part->caller = *group->caller ? group->caller : NULL;
    if (*group->global)
        part->size =
            g_strdup_printf("%s / %s", group->global, *group->local ? group->local : "auto");
}

/* Weighs each work size and caller on its own, and finds the callers behind both rows. */
static void split_kernel(struct task *task, GPtrArray *const groups[SIDES],
                         struct comparison_row *time, struct comparison_row *launches) {
    g_autoptr(GPtrArray) matches = match_groups(groups[BASE], groups[NEW]);
    struct blame slower = {0};
    struct blame more = {0};
    time->parts_cover = true;
    if (matches->len > 1) time->parts = g_ptr_array_new_with_free_func(comparison_row_free);
    FOR_EACH (const struct match, match, matches) {
        const struct launch_group *group = match_item(match);
        struct launch_evidence part = weigh_launches(task, match->items);
        bool timed = part.each.samples[BASE].count > 0 && part.each.samples[NEW].count > 0;
        blame_add(&more, group->caller, growth_of(&part.count));
        blame_add(&slower, group->caller,
                  timed ? growth_of(&part.each) * part.count.median[NEW] : growth_of(&part.total));
        if (timed) (time->parts ? add_part(time, match, &part.each) : set_groups(time, match));
        time->parts_cover &= timed || !part.each.samples[NEW].count;
    }
    blame_settle(&slower, time);
    blame_settle(&more, launches);
}

static void warn_of_match(struct task *task, const struct match *match) {
    const struct kernel_figures *base = match->items[BASE]->pdata[0];
    const struct kernel_figures *new = match->items[NEW]->pdata[0];
    if (match->ambiguous)
        warn(task,
             g_strdup_printf("The match of %s is ambiguous: several kernels have its name and "
                             "build options, and their call paths do not tell them apart.",
                             new->label));
    else if (strcmp(base->options, new->options) != 0)
        warn(task, g_strdup_printf("The build options of %s changed from \"%s\" to \"%s\".",
                                   new->label, base->options, new->options));
}

/* Starts a row, unless the settings ignore its name. */
static bool wanted(struct task *task, struct comparison_row *like, const struct match *match) {
    struct rule rule = settings_rule(task->settings, like->name, like->label);
    task->result->ignored += rule.ignore;
    like->threshold = rule.threshold;
    like->verdict = VERDICT_SAME;
    if (!match_has_both(match) && metric_is_time(like->metric))
        like->verdict = match->items[NEW]->len > 0 ? VERDICT_ADDED : VERDICT_REMOVED;
    return !rule.ignore;
}

/* Whether a figure that is affected by a correction on one side lacks that on the other. */
static bool differs_in_meaning(const struct task *task, const bool affected[SIDES],
                               int since_format) {
    for (enum side side = BASE; side < SIDES; side++)
        if (affected[side] && task->sides[side]->runs[0].trace_format >= since_format &&
            task->sides[!side]->runs[0].trace_format < since_format)
            return true;
    return false;
}

static void doubt(struct task *task, struct comparison_row *row, const char *reason) {
    row->doubt = reason;
    warn(task, g_strdup_printf("%s, %s: %s", row->label, wording_metric(row), reason));
}

static void doubt_times(struct task *task, const struct match *match, struct comparison_row *time) {
    bool invalid = false, affected[SIDES] = {false, false};
    for (enum side side = BASE; side < SIDES; side++) {
        FOR_EACH (const struct kernel_figures, kernel, match->items[side]) {
            invalid |= kernel->invalid;
            affected[side] |= kernel->invalid || kernel->inferred;
            time->evidence.estimated[side] |= kernel->inferred;
        }
    }
    time->incomparable = differs_in_meaning(task, affected, 1);
    if (time->incomparable)
        doubt(task, time,
              "One side is from a clprof that took this driver's false times as they were. Record "
              "it again.");
    else if (invalid)
        doubt(task, time, "Some launches have invalid times, in which a slowdown could hide.");
}

static void compare_kernel(struct task *task, const struct match *match) {
    const struct kernel_figures *kernel = match_item(match);
    struct comparison_row like = {
        .name = kernel->name, .label = kernel->label, .metric = METRIC_TIME};
    if (!wanted(task, &like, match)) return;

    GPtrArray *groups[SIDES] = {g_ptr_array_new(), g_ptr_array_new()};
    for (enum side side = BASE; side < SIDES; side++) {
        for (guint i = 0; i < match->items[side]->len; i++) {
            const struct kernel_figures *namesake = match->items[side]->pdata[i];
            g_ptr_array_extend(groups[side], namesake->groups, NULL, NULL);
        }
    }
    struct launch_evidence whole = weigh_launches(task, groups);
    struct comparison_row *time = comparison_row_add(task->result->rows, &like);
    time->evidence = whole.each;
    time->total_change = whole.total.change.estimate;
    for (enum side side = BASE; side < SIDES && match_has_both(match); side++)
        time->kernels[side] = match->items[side]->pdata[0];
    like.metric = METRIC_LAUNCHES;
    like.evidence = whole.count;
    split_kernel(task, groups, time, &like);
    if (match_has_both(match)) {
        comparison_row_add(task->result->rows, &like);
        warn_of_match(task, match);
        doubt_times(task, match, time);
    }
    for (enum side side = BASE; side < SIDES; side++) g_ptr_array_unref(groups[side]);
}

/* ---- Regions, transfers and memory ---- */

static struct evidence weigh_series(struct task *task, const struct match *match) {
    const double *values[SIDES] = {NULL, NULL};
    for (enum side side = BASE; side < SIDES; side++) {
        if (match->items[side]->len > 0)
            values[side] = ((const struct series *)match->items[side]->pdata[0])->values;
    }
    const struct series *series = match_item(match);
    static const double never[MAX_RUNS];
    if (series->metric == METRIC_HOST_TIME)
        return weigh(task, values[BASE] ?: never, values[NEW] ?: never, NO_ERROR, false);
    return weigh(task, values[BASE], values[NEW], NO_ERROR, !metric_is_time(series->metric));
}

/* A line that only one side has took no time on the other. */
static void blame_series(struct task *task, const GPtrArray *matches, struct comparison_row *row) {
    struct blame blame = {0};
    for (guint i = 0; i < matches->len; i++) {
        const struct series *share = match_item(matches->pdata[i]);
        if (!*share->caller || share->metric != row->metric || strcmp(share->name, row->name) != 0)
            continue;
        struct evidence evidence = weigh_series(task, matches->pdata[i]);
        blame_add(&blame, share->caller,
                  fmax(evidence.median[NEW], 0) - fmax(evidence.median[BASE], 0));
    }
    blame_settle(&blame, row);
    /* A kernel that has one caller has no shares. */
    FOR_EACH (const struct kernel_figures, kernel, task->sides[NEW]->kernels)
        if ((row->metric == METRIC_MEAN_TIME || row->metric == METRIC_FIRST_TIME) &&
            kernel->groups->len == 1 && strcmp(kernel->label, row->name) == 0)
            row->caller = ((const struct launch_group *)kernel->groups->pdata[0])->caller;
}

static void doubt_bytes(struct task *task, struct comparison_row *row) {
    g_autofree char *word = g_strdup_printf(" %s ", row->name);
    bool affected[SIDES];
    for (enum side side = BASE; side < SIDES; side++)
        affected[side] = strstr(task->sides[side]->runs[0].corrected, word);
    row->incomparable = growth_of(&row->evidence) != 0 && differs_in_meaning(task, affected, 2);
    if (row->incomparable)
        doubt(task, row,
              "One side is from a clprof that counted these bytes differently. Record it again.");
}

static bool can_fail(const struct task *task, enum metric metric) {
    return metric < METRIC_HOST_TIME || task->settings->fail_on >> metric & 1;
}

static void compare_series(struct task *task, const GPtrArray *matches) {
    unsigned compared = 0;
    FOR_EACH (const struct match, match, matches) {
        const struct series *series = match_item(match);
        struct comparison_row like = {
            .name = series->name, .label = series->name, .metric = series->metric};
        if (*series->caller || !can_fail(task, like.metric) ||
            (metric_is_optional(like.metric) && !match_has_both(match)))
            continue;
        compared |= 1U << like.metric;
        if (!wanted(task, &like, match)) continue;
        like.evidence = weigh_series(task, match);
        blame_series(task, matches, &like);
        if (!metric_is_time(like.metric)) doubt_bytes(task, &like);
        comparison_row_add(task->result->rows, &like);
    }
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if ((task->settings->fail_on & ~compared) >> metric & 1)
            warn(task, g_strdup_printf(
                           "%s cannot fail: a side has no such figure, or is an older baseline.",
                           metric_names[metric]));
}

static int by_growth(const void *left, const void *right) {
    const struct comparison_row *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(growth_of(&b->evidence), growth_of(&a->evidence));
}

/* For a row that fails nothing, among so many of its kind. */
static bool is_slower(const struct comparison *result, struct comparison_row *row, guint count) {
    struct standard standard = comparison_standard(result);
    standard.threshold = row->threshold;
    standard.tests = count;
    verdict_settle(&row->evidence, standard);
    row->verdict = verdict_of(&row->evidence, standard);
    return row->verdict == VERDICT_REGRESSED;
}

static bool has_regressed(const struct comparison *result, const char *label) {
    FOR_EACH (const struct comparison_row, row, result->rows)
        if (row->verdict == VERDICT_REGRESSED && strcmp(row->label, label) == 0) return true;
    return false;
}

/* The optional figures that nobody has asked to fail on, where no other row tells the same. */
static void note_series(struct task *task, const GPtrArray *matches) {
    struct comparison *result = task->result;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(comparison_row_free);
    FOR_EACH (const struct match, match, matches) {
        const struct series *series = match_item(match);
        if (*series->caller || !metric_is_optional(series->metric) ||
            can_fail(task, series->metric) || !match_has_both(match))
            continue;
        struct rule rule = settings_rule(task->settings, series->name, series->name);
        if (!rule.ignore && !has_regressed(result, series->name))
            comparison_row_add(rows,
                               &(struct comparison_row){series->name, series->name, series->metric,
                                                        .evidence = weigh_series(task, match),
                                                        .threshold = rule.threshold});
    }
    FOR_EACH (struct comparison_row, row, rows) {
        if (!is_slower(result, row, rows->len) ||
            (row->metric == METRIC_BUILD_TIME && growth_of(&row->evidence) < LEAST_BUILD_GROWTH_NS))
            continue;
        blame_series(task, matches, row);
        comparison_row_add(result->noted, row);
    }
    g_ptr_array_sort(result->noted, by_growth);
}

/* ---- Host code ---- */

/* The time that a sample stands for, at most; 0 unless every run has samples. */
static double sample_period_ns(const struct task *task) {
    int rate = G_MAXINT;
    for (enum side side = BASE; side < SIDES; side++)
        for (size_t run = 0; run < task->sides[side]->run_count; run++)
            rate = MIN(rate, task->sides[side]->runs[run].host_rate);
    return rate ? 1e9 / rate : 0;
}

/* A function is judged like a region, if it grew by a hundredth of all host time, and by three
 * standard deviations of its count of samples. */
static void compare_host(struct task *task, const GPtrArray *matches) {
    double period_ns = sample_period_ns(task), all_ns = 0;
    if (period_ns == 0) return;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(comparison_row_free);
    FOR_EACH (const struct match, match, matches) {
        const struct series *series = match_item(match);
        if (series->metric != METRIC_HOST_TIME || *series->caller) continue;
        struct rule rule = settings_rule(task->settings, series->name, series->name);
        struct comparison_row like = {series->name, series->name, series->metric,
                                      .evidence = weigh_series(task, match),
                                      .threshold = rule.threshold};
        like.evidence.estimated[BASE] = like.evidence.estimated[NEW] = true;
        all_ns += like.evidence.median[NEW];
        if (!rule.ignore) comparison_row_add(rows, &like);
    }
    struct comparison *result = task->result;
    result->host = g_ptr_array_new_with_free_func(comparison_row_free);
    FOR_EACH (struct comparison_row, row, rows) {
        const struct evidence *evidence = &row->evidence;
        double deviation_ns =
            sqrt(period_ns * (evidence->median[BASE] / (double)result->runs[BASE] +
                              evidence->median[NEW] / (double)result->runs[NEW]));
        if (!is_slower(result, row, rows->len) ||
            growth_of(evidence) < fmax(all_ns / 100, 3 * deviation_ns))
            continue;
        blame_series(task, matches, row);
        comparison_row_add(result->host, row);
    }
    g_ptr_array_sort(result->host, by_growth);
}

/* ---- The whole ---- */

static void warn_of_setup(struct task *task) {
    const struct run_facts *first = &task->sides[BASE]->runs[0];
    bool warned = false;
    for (enum side side = BASE; side < SIDES; side++) {
        for (size_t i = 0; i < task->sides[side]->run_count && !warned; i++) {
            const char *devices = task->sides[side]->runs[i].devices;
            warned = strcmp(devices, first->devices) != 0;
            if (warned)
                warn(task, g_strdup_printf("The device or driver differs, so times may too: the "
                                           "baseline ran on %s, but %s on %s.",
                                           first->devices, side == BASE ? "also" : "the new build",
                                           devices));
        }
    }
    if (first->missing_ranks > 0)
        warn(task, g_strdup_printf("Every run lacks the traces of %d of its ranks.",
                                   first->missing_ranks));
    FOR_EACH_IN (const struct rule, rule, task->settings->rules)
        if (!rule->used)
            warn(task, g_strdup_printf("The pattern \"%s\" matches nothing.", rule->pattern));
}

struct comparison *comparison_new(struct run_set *const sides[SIDES], struct settings *settings,
                                  GHashTable *replays, GError **error) {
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
    result->rows = g_ptr_array_new_with_free_func(comparison_row_free);
    result->warnings = g_ptr_array_new_with_free_func(g_free);
    result->noted = g_ptr_array_new_with_free_func(comparison_row_free);
    result->to_replay = g_ptr_array_new_with_free_func(comparison_row_free);
    result->values = g_ptr_array_new_with_free_func(g_free);
    result->replays = replays;
    struct task task = {sides, settings, result};
    for (enum side side = BASE; side < SIDES; side++) result->runs[side] = sides[side]->run_count;
    for (guint i = 0; i < kernels->len; i++) compare_kernel(&task, kernels->pdata[i]);
    g_autoptr(GPtrArray) series = match_series(sides[BASE]->series, sides[NEW]->series);
    compare_series(&task, series);
    comparison_judge(result);
    FOR_EACH (struct comparison_row, row, result->rows)
        if (row->verdict == VERDICT_REGRESSED && row->kernels[NEW])
            row->edits = edits_between(row->kernels[BASE], row->kernels[NEW]);
    note_series(&task, series);
    compare_host(&task, series);
    warn_of_setup(&task);
    comparison_title(result);
    return result;
}

void comparison_free(struct comparison *comparison) {
    if (!comparison) return;
    g_ptr_array_unref(comparison->rows);
    g_clear_pointer(&comparison->host, g_ptr_array_unref);
    g_ptr_array_unref(comparison->warnings);
    g_ptr_array_unref(comparison->noted);
    g_ptr_array_unref(comparison->to_replay);
    g_ptr_array_unref(comparison->values);
    g_free(comparison);
}
