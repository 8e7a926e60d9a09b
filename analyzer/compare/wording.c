#include "analyzer/compare/wording.h"

#include "analyzer/base/each.h"

#include <math.h>

static const char *const metric_titles[METRIC_COUNT] = {
    [METRIC_TIME] = "time/launch",        [METRIC_LAUNCHES] = "launches",
    [METRIC_REGION_TIME] = "region time", [METRIC_BYTES] = "bytes moved",
    [METRIC_PEAK_BYTES] = "peak",         [METRIC_LEAKED_BYTES] = "leaked",
    [METRIC_HOST_TIME] = "host time",
};

/* The rows differ in their units, so these cells bring their own text. */
static struct cell value_cell(const struct comparison_row *row, enum side side) {
    double value = row->evidence.median[side];
    if (isnan(value)) return KNOWN_IF(false, 0);
    struct cell cell = NUMBER((uint64_t)fmin(round(value), 0x1p63));
    cell.text = intern_text(metric_is_time(row->metric)
                                ? estimate_text(cell.value, row->evidence.estimated[side]).text
                            : row->metric == METRIC_LAUNCHES ? COUNT(cell.value)
                                                             : BYTES(cell.value));
    return cell;
}

static struct figure_text change_text(double change) {
    struct figure_text result = {""};
    if (isinf(change))
        g_strlcpy(result.text, "new", sizeof result.text);
    else if (change >= 9)
        g_snprintf(result.text, sizeof result.text, "%.0fx", change + 1);
    else if (!isnan(change))
        g_snprintf(result.text, sizeof result.text, "%+.*f%%", fabs(change) < 1, 100 * change);
    return result;
}

char *wording_call_site(const struct comparison_row *row) {
    const char *caller = row->caller && row->verdict != VERDICT_SAME ? row->caller : "";
    if (!row->is_part) return g_strdup(caller);
    return g_strconcat("only", *caller ? " from " : "", caller, row->size ? " at size " : "",
                       row->size, NULL);
}

const char *wording_metric(const struct comparison_row *row) {
    return metric_titles[row->metric];
}

struct table *wording_table(const struct comparison *comparison, size_t shown,
                            bool with_call_sites) {
    struct table *table = table_new("", "",
                                    intern_printf("verdict:word|name:name|figure:word|base:count|"
                                                  "new:count|change:ratio|%s:ratio|call site:name",
                                                  comparison->tested ? "95% interval" : "range"));
    for (size_t i = 0; i < shown; i++) {
        const struct comparison_row *row = comparison->rows->pdata[i];
        const struct relative_change *change = &row->evidence.change;
        struct cell verdict = TEXT(verdict_names[row->verdict]),
                    estimate = TEXT(intern_text(change_text(change->estimate).text));
        verdict.strong = estimate.strong = row->verdict == VERDICT_REGRESSED;
        const char *interval = isfinite(change->low) && isfinite(change->high)
                                   ? intern_printf("%s to %s", change_text(change->low).text,
                                                   change_text(change->high).text)
                                   : "";
        g_autofree char *call_site = with_call_sites ? wording_call_site(row) : NULL;
        ROW(table, verdict, TEXT(row->label), TEXT(wording_metric(row)), value_cell(row, BASE),
            value_cell(row, NEW), estimate, TEXT(interval), TEXT(call_site));
    }
    return table;
}

struct table *wording_host_table(const struct comparison *comparison, bool all) {
    enum { USUAL_ROWS = 10 };
    if (!comparison->host || !comparison->host->len) return NULL;
    struct table *table =
        table_new("Slower host code", ": estimated from samples, and no failure",
                  "function:name|base:count|new:count|change:ratio|mostly in:name");
    guint shown =
        table_limit(table, comparison->host->len, &(struct options){.all = all}, USUAL_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct comparison_row *row = comparison->host->pdata[i];
        ROW(table, TEXT(row->label), value_cell(row, BASE), value_cell(row, NEW),
            TEXT(intern_text(change_text(row->evidence.change.estimate).text)), TEXT(row->caller));
    }
    return table;
}

char *wording_headline(const struct comparison *comparison) {
    size_t count = comparison->verdicts[VERDICT_REGRESSED];
    if (count == 0) return g_strdup("PASSED: no regression");
    return g_strdup_printf("FAILED: %zu regression%s", count, PLURAL(count));
}

char *wording_method(const struct comparison *comparison) {
    size_t base = comparison->runs[BASE];
    size_t new = comparison->runs[NEW];
    size_t good = verdict_good_runs((double)comparison->tests);
    GString *text = g_string_new("");
    g_string_printf(text, "%zu run%s against %zu, threshold %g%%. ", base, PLURAL(base), new,
                    100 * comparison->threshold);
    if (!comparison->tested)
        g_string_append_printf(text,
                               "Too few runs for a statistical test, so the threshold alone "
                               "decides: %zu runs a side would do (clprof --runs %zu).",
                               good, good);
    else
        g_string_append_printf(
            text, "Mann-Whitney U and t tests across runs, corrected for %zu figure%s.",
            comparison->tests, PLURAL(comparison->tests));
    if (comparison->tested && stats_least_p(base, new) > stats_least_p(good, good))
        g_string_append_printf(text, " The correction needs %zu runs a side to hold in full.",
                               good);
    return g_string_free(text, FALSE);
}

char *wording_footnote(const struct comparison *comparison, bool all) {
    size_t same = comparison->verdicts[VERDICT_SAME];
    bool estimated = false, noisy = false;
    FOR_EACH (const struct comparison_row, row, comparison->rows) {
        estimated |= (row->evidence.estimated[BASE] || row->evidence.estimated[NEW]) &&
                     (all || row->verdict != VERDICT_SAME);
        noisy |= row->verdict == VERDICT_UNSURE && !row->doubt;
    }
    GString *text = g_string_new("");
    if (noisy)
        g_string_append(text, "Unsure: these runs cannot tell the change from noise; it does not "
                              "fail the build. ");
    if (estimated)
        g_string_append(
            text, "~ marks an estimate: some launches were not timed, or their times inferred. ");
    if (same > 0 && !all)
        g_string_append_printf(text, "%zu figure%s the same; --all shows them. ", same,
                               same == 1 ? " is" : "s are");
    if (comparison->ignored > 0) g_string_append_printf(text, "%zu ignored.", comparison->ignored);
    return g_strchomp(g_string_free(text, FALSE));
}

size_t wording_row_count(const struct comparison *comparison, bool all) {
    return comparison->rows->len - (all ? 0 : comparison->verdicts[VERDICT_SAME]);
}
