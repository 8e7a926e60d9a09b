#include "analyzer/compare/rows.h"

#include "analyzer/base/each.h"
#include "analyzer/base/units.h"
#include "analyzer/model/model.h"
#include "analyzer/symbols/demangle.h"

#include <math.h>
#include <string.h>

void comparison_row_free(void *data) {
    struct comparison_row *row = data;
    if (row->parts) g_ptr_array_unref(row->parts);
    g_free(row->size);
    g_free(row);
}

struct comparison_row *comparison_row_add(GPtrArray *rows, const struct comparison_row *like) {
    struct comparison_row *row = g_memdup2(like, sizeof *like);
    g_ptr_array_add(rows, row);
    return row;
}

static bool is_judged(const struct comparison_row *row) {
    return row->verdict != VERDICT_ADDED && row->verdict != VERDICT_REMOVED;
}

const char *row_replay_key(const struct comparison_row *row) {
    const struct launch_group *group = row->groups[NEW];
    return intern_printf("%s\n%s\n%s\n%s\n%s", row->label, group->global, group->local, group->path,
                         group->lines);
}

/* A replay has other caches, and a busy machine gives a kernel now one core and now all. */
const char *replay_disagreement(const struct replay *replay, const struct evidence *runs) {
    enum { AGREEING_FACTOR = 2 };
    for (enum side side = BASE; side < SIDES; side++) {
        const GArray *times_ns = replay->times_ns[side];
        struct range in_runs = stats_range(runs->samples[side]);
        double time_ns =
            stats_range((struct sample){(double *)times_ns->data, times_ns->len}).median;
        if (time_ns * AGREEING_FACTOR < in_runs.min || time_ns > in_runs.max * AGREEING_FACTOR)
            return intern_printf("it took %s in the replay, and %s in the %s runs.",
                                 DURATION((uint64_t)time_ns), DURATION((uint64_t)in_runs.median),
                                 side_names[side]);
    }
    return NULL;
}

/* Runs too few for an interval still have a range, which misses their median by a chance of
 * 2^(1 - n). However few they are, a replay cannot put the change beyond a threshold from them all.
 */
static const char *contradiction(const struct comparison *result, const struct comparison_row *row,
                                 struct relative_change replayed) {
    const struct evidence *runs = &row->evidence;
    double least = INFINITY, most = -1;
    size_t pairs = 0;
    for (size_t run = 0; run < result->runs[NEW]; run++) {
        double change = runs->by_run[NEW][run] / runs->by_run[BASE][run] - 1;
        pairs += !isnan(change);
        least = fmin(least, change);
        most = fmax(most, change);
    }
    bool overlaps = fmax(least, runs->change.low) <= replayed.high &&
                    replayed.low <= fmin(most, runs->change.high);
    double limit = row->threshold, change = replayed.estimate;
    bool turns_verdict =
        change > limit ? most <= limit : least > limit || (change < -limit && least >= -limit);
    if (overlaps || (pairs < PAIRS_TO_CHECK_REPLAY && !turns_verdict)) return NULL;
    return intern_printf("it shows %+.1f%%, and the runs do not.", 100 * replayed.estimate);
}

static const char unpaired[] = "its work sizes or callers differ between the sides.";

/* For a row that the runs leave undecided. */
static void consult_replay(struct comparison *result, struct comparison_row *row,
                           struct standard standard) {
    if (!row->kernels[NEW] || row->evidence.is_decided || row->doubt) return;
    if (!row->groups[NEW]) {
        row->why_undecided = unpaired;
        return;
    }
    const struct replay *replay = g_hash_table_lookup(result->replays, row_replay_key(row));
    if (!replay) {
        struct comparison_row *wanted = comparison_row_add(result->to_replay, row);
        wanted->size = NULL;
        wanted->error_rate = verdict_error_rate(standard);
        return;
    }
    const char *refusal = replay->refusal ?: replay_disagreement(replay, &row->evidence);
    row->why_undecided = refusal ?: contradiction(result, row, replay->change);
    if (row->why_undecided || stats_margin(replay->change) >= row->evidence.detectable) return;
    struct evidence *evidence = &row->evidence;
    *evidence = (struct evidence){.source = BY_REPLAY};
    for (enum side side = BASE; side < SIDES; side++)
        evidence->samples[side] =
            (struct sample){(double *)replay->times_ns[side]->data, replay->times_ns[side]->len};
    evidence->median[BASE] = stats_range(evidence->samples[BASE]).median;
    evidence->median[NEW] = round(evidence->median[BASE] * (1 + replay->change.estimate));
    verdict_take_change(evidence, replay->change, standard.threshold);
}

static bool is_suspect(const struct comparison_row *part) {
    return !part->evidence.is_decided && part->evidence.change.estimate > part->threshold;
}

/* A kernel is decided once each of its parts is. It then has the figures of the worst. */
static void consult_replays(struct comparison *result, struct comparison_row *row,
                            const GPtrArray *parts, struct standard standard) {
    const struct comparison_row *worst = NULL;
    bool are_decided = row->parts_cover;
    FOR_EACH (struct comparison_row, part, parts) {
        if (!row->evidence.is_decided || is_suspect(part)) consult_replay(result, part, standard);
        are_decided &= part->evidence.is_decided;
        row->why_undecided = row->why_undecided ?: part->why_undecided;
        if (!worst || part->evidence.change.estimate > worst->evidence.change.estimate)
            worst = part;
    }
    if (!row->parts_cover && !row->evidence.is_decided && !row->why_undecided)
        row->why_undecided = unpaired;
    if (!worst || !are_decided || row->evidence.is_decided) return;
    row->evidence = worst->evidence;
    row->total_change = worst->evidence.change.estimate;
    row->caller = worst->caller;
    row->is_part = parts->len > 1;
    if (row->is_part) row->size = g_strdup(worst->size);
}

/* A part that looks slower, and is not yet shown to be, keeps the kernel from passing. */
static void keep_open(struct comparison_row *row, const struct comparison_row *part) {
    row->evidence.is_decided = false;
    row->evidence.detectable = fmax(row->evidence.detectable, part->evidence.detectable);
    row->caller = part->caller;
    if (row->evidence.source != BY_RUNS) row->verdict = VERDICT_UNSURE;
}

/* Moves the row to the result. Where some of a kernel's work sizes or callers regressed and the
 * whole did not, they take its place. */
static void judge(struct comparison *result, struct comparison_row *row, struct standard standard) {
    g_autoptr(GPtrArray) parts = g_steal_pointer(&row->parts);
    GPtrArray *rows = result->rows;
    guint first = rows->len;
    standard.threshold = row->threshold;
    /* The whole and its parts take half each of the kernel's share of false alarms. */
    if (parts) standard.tests *= 2;
    /* Parts keep to their own noise: with fewer launches, it is not that of whole kernels. */
    struct standard for_parts = standard;
    for_parts.shared = (struct noise){0, 0};
    for_parts.tests *= parts ? parts->len : 1;
    verdict_settle(&row->evidence, standard);
    for (guint i = 0; parts && i < parts->len; i++)
        verdict_settle(&((struct comparison_row *)parts->pdata[i])->evidence, for_parts);
    if (result->replays && !row->doubt)
        parts ? consult_replays(result, row, parts, for_parts)
              : consult_replay(result, row, standard);
    if (is_judged(row)) row->verdict = verdict_of(&row->evidence, standard);

    /* A mean over several groups also moves when only their mix does. */
    bool rose = row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_UNSURE;
    if (parts && isfinite(row->evidence.change.estimate) &&
        (row->evidence.is_decided || !result->replays) &&
        ((rose && row->total_change <= row->threshold) ||
         (row->verdict == VERDICT_IMPROVED && row->total_change >= -row->threshold)))
        row->verdict = VERDICT_SAME;

    if (row->doubt && is_judged(row) && (row->incomparable || row->verdict != VERDICT_REGRESSED))
        row->verdict = VERDICT_UNSURE;
    if (row->incomparable) g_clear_pointer(&parts, g_ptr_array_unref);

    for (guint i = 0; parts && row->verdict != VERDICT_REGRESSED && i < parts->len; i++) {
        struct comparison_row *part = parts->pdata[i];
        part->verdict = verdict_of(&part->evidence, for_parts);
        if (is_suspect(part)) keep_open(row, part);
        if (part->verdict != VERDICT_REGRESSED) continue;
        comparison_row_add(rows, part);
        part->size = NULL;
    }
    if (rows->len == first)
        g_ptr_array_add(rows, row);
    else
        comparison_row_free(row);
}

static int worst_first(const void *left, const void *right) {
    const struct comparison_row *a = *(struct comparison_row *const *)left;
    const struct comparison_row *b = *(struct comparison_row *const *)right;
    if (a->verdict != b->verdict) return a->verdict < b->verdict ? -1 : 1;
    if (row_is_open(a) != row_is_open(b)) return row_is_open(a) ? -1 : 1;
    double a_change = isnan(a->evidence.change.estimate) ? 0 : a->evidence.change.estimate;
    double b_change = isnan(b->evidence.change.estimate) ? 0 : b->evidence.change.estimate;
    if (a_change != b_change) return a_change > b_change ? -1 : 1;
    if (a->metric != b->metric) return a->metric < b->metric ? -1 : 1;
    return strcmp(a->label, b->label);
}

static struct noise shared_noise(struct comparison_row *const *rows, size_t count) {
    struct noise *noises = g_new(struct noise, count);
    for (size_t i = 0; i < count; i++) noises[i] = rows[i]->evidence.contrast.noise;
    struct noise shared = pooled_noise(noises, count);
    g_free(noises);
    return shared;
}

struct standard comparison_standard(const struct comparison *comparison) {
    return (struct standard){.tests = fmax(1, (double)comparison->tests),
                             comparison->tested,
                             comparison->replays ? comparison->runs[NEW] : 0};
}

/* Overloads read alike, and so keep their mangled names. */
void comparison_title(struct comparison *result) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    GPtrArray *lists[] = {result->rows, result->noted, result->to_replay, result->host};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i]) g_ptr_array_extend(rows, lists[i], NULL, NULL);
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL); /* NULL: several have the title */
    FOR_EACH (struct comparison_row, row, rows) {
        row->title = kernel_readable(row->label);
        void *label = (void *)intern_text(row->label), *other;
        bool is_shared =
            g_hash_table_lookup_extended(labels, row->title, NULL, &other) && other != label;
        g_hash_table_insert(labels, (void *)row->title, is_shared ? NULL : label);
    }
    FOR_EACH (struct comparison_row, row, rows)
        if (!g_hash_table_lookup(labels, row->title)) row->title = intern_text(row->label);
}

void comparison_judge(struct comparison *result) {
    gsize count = 0;
    g_autofree struct comparison_row **rows =
        (struct comparison_row **)g_ptr_array_steal(result->rows, &count);
    for (gsize i = 0; i < count; i++)
        result->tests += is_judged(rows[i]) && !rows[i]->evidence.exact;
    result->tested = result->replays || verdict_can_test(result->runs[BASE], result->runs[NEW]);
    struct standard standard = comparison_standard(result);
    standard.shared = shared_noise(rows, count);
    for (gsize i = 0; i < count; i++) judge(result, rows[i], standard);

    g_ptr_array_sort(result->rows, worst_first);
    FOR_EACH (const struct comparison_row, row, result->rows) {
        result->verdicts[row->verdict]++;
        result->open += row_is_open(row);
    }
}
