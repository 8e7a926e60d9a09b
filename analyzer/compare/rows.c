#include "analyzer/compare/rows.h"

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

    if (row->doubt && is_judged(row) && (row->incomparable || row->verdict != VERDICT_REGRESSED))
        row->verdict = VERDICT_UNSURE;
    if (row->incomparable) g_clear_pointer(&parts, g_ptr_array_unref);

    if (parts) standard.tests *= parts->len;
    for (guint i = 0; parts && row->verdict != VERDICT_REGRESSED && i < parts->len; i++) {
        struct comparison_row *part = parts->pdata[i];
        part->verdict = verdict_of(&part->evidence, standard);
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

void comparison_judge(struct comparison *result) {
    gsize count = 0;
    g_autofree struct comparison_row **rows =
        (struct comparison_row **)g_ptr_array_steal(result->rows, &count);
    for (gsize i = 0; i < count; i++)
        result->tests += is_judged(rows[i]) && !rows[i]->evidence.exact;
    result->tested = verdict_can_test(result->runs[BASE], result->runs[NEW]);
    struct standard standard = {
        .tests = fmax(1, (double)result->tests),
        .enough_runs = result->tested,
    };
    share_noise(rows, count);
    for (gsize i = 0; i < count; i++) judge(rows[i], standard, result->rows);

    g_ptr_array_sort(result->rows, worst_first);
    for (guint i = 0; i < result->rows->len; i++)
        result->verdicts[((struct comparison_row *)result->rows->pdata[i])->verdict]++;
}
