#include "analyzer/compare/wording.h"

#include "analyzer/base/each.h"

#include <math.h>

enum { USUAL_ROWS = 10 };

static const char *const metric_titles[METRIC_COUNT] = {
    [METRIC_TIME] = "time/launch",        [METRIC_LAUNCHES] = "launches",
    [METRIC_REGION_TIME] = "region time", [METRIC_BYTES] = "bytes moved",
    [METRIC_PEAK_BYTES] = "peak",         [METRIC_LEAKED_BYTES] = "leaked",
    [METRIC_HOST_TIME] = "host time",     [METRIC_MEAN_TIME] = "mean/launch",
    [METRIC_FIRST_TIME] = "first launch", [METRIC_TRANSFER_TIME] = "transfer time",
    [METRIC_BUILD_TIME] = "build time",
};

const char *wording_value(const struct comparison_row *row, double value) {
    uint64_t whole = (uint64_t)fmin(round(value), 0x1p63);
    return intern_text(metric_is_time(row->metric)      ? DURATION(whole)
                       : row->metric == METRIC_LAUNCHES ? COUNT(whole)
                                                        : BYTES(whole));
}

/* The rows differ in their units, so these cells bring their own text. */
static struct cell value_cell(const struct comparison_row *row, enum side side) {
    double value = row->evidence.median[side];
    if (isnan(value)) return KNOWN_IF(false, 0);
    struct cell cell = NUMBER((uint64_t)fmin(round(value), 0x1p63));
    cell.text =
        intern_printf("%s%s", row->evidence.estimated[side] ? "~" : "", wording_value(row, value));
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

static const char *margin_text(double margin) {
    if (isinf(margin)) return "any";
    return isnan(margin) ? "" : intern_printf("%.*f%%", margin < 0.1, 100 * margin);
}

const char *wording_source(const struct comparison_row *row) {
    return row->evidence.source == BY_REPLAY ? "replay" : "runs";
}

struct table *wording_table(const struct comparison *comparison, size_t shown,
                            bool with_call_sites) {
    struct table *table = table_new(
        "", "",
        intern_printf("verdict:word|name:name|figure:word|base:count|"
                      "new:count|change:ratio|%s:ratio|could hide:ratio|by:word|call site:name",
                      comparison->replays  ? "interval"
                      : comparison->tested ? "95% interval"
                                           : "range"));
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
        ROW(table, verdict, TEXT(row->title), TEXT(wording_metric(row)), value_cell(row, BASE),
            value_cell(row, NEW), estimate, TEXT(interval),
            row_is_open(row) ? TEXT(margin_text(row->evidence.detectable)) : EMPTY,
            comparison->replays ? TEXT(wording_source(row)) : EMPTY, TEXT(call_site));
    }
    return table;
}

/* Rows that fail nothing. Host code has only one kind of figure, which needs no column. */
static struct table *add_slower(struct table *table, const GPtrArray *rows, bool all) {
    guint shown = table_limit(table, rows->len, &(struct options){.all = all}, USUAL_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct comparison_row *row = rows->pdata[i];
        ROW(table, TEXT(row->title),
            row->metric == METRIC_HOST_TIME ? EMPTY : TEXT(wording_metric(row)),
            value_cell(row, BASE), value_cell(row, NEW),
            TEXT(intern_text(change_text(row->evidence.change.estimate).text)), TEXT(row->caller));
    }
    return table;
}

struct table *wording_noted_table(const struct comparison *comparison, bool all) {
    if (!comparison->noted->len) return NULL;
    return add_slower(
        table_new("Also slower", ": no failure without --fail-on",
                  "name:name|figure:word|base:count|new:count|change:ratio|call site:name"),
        comparison->noted, all);
}

struct table *wording_host_table(const struct comparison *comparison, bool all) {
    if (!comparison->host || !comparison->host->len) return NULL;
    return add_slower(
        table_new("Slower host code", ": estimated from samples, and no failure",
                  "function:name|figure:word|base:count|new:count|change:ratio|mostly in:name"),
        comparison->host, all);
}

char *wording_headline(const struct comparison *comparison) {
    size_t count = comparison->verdicts[VERDICT_REGRESSED];
    if (comparison_is_inconclusive(comparison))
        return g_strdup_printf("INCONCLUSIVE: a slowdown could hide in %zu figure%s",
                               comparison->open, PLURAL(comparison->open));
    if (count == 0) return g_strdup("PASSED: no regression");
    return g_strdup_printf("FAILED: %zu regression%s", count, PLURAL(count));
}

char *wording_method(const struct comparison *comparison) {
    size_t base = comparison->runs[BASE];
    size_t new = comparison->runs[NEW];
    size_t good = verdict_good_runs((double)comparison->tests);
    if (comparison->replays)
        return g_strdup_printf("%zu pair%s of runs in turns, threshold %g%%. Sequential sign "
                               "tests, corrected for %zu figure%s.",
                               new, PLURAL(new), 100 * comparison->threshold, comparison->tests,
                               PLURAL(comparison->tests));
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

/* The figure with the most noise, of those that have not moved; or NULL. */
static const struct comparison_row *least_certain(const struct comparison *comparison) {
    const struct comparison_row *found = NULL;
    FOR_EACH (const struct comparison_row, row, comparison->rows)
        if ((row->verdict == VERDICT_SAME || row->verdict == VERDICT_UNSURE) &&
            !row->evidence.exact &&
            row->evidence.detectable > (found ? found->evidence.detectable : -1))
            found = row;
    return found;
}

/* Nine in ten, and more than one, by over half their threshold. */
static const char *common_move(const struct comparison *comparison) {
    size_t kernels = 0, slower = 0, faster = 0, moved = 0;
    FOR_EACH (const struct comparison_row, row, comparison->rows) {
        double change = row->evidence.change.estimate;
        if (row->metric != METRIC_TIME || isnan(change)) continue;
        kernels++;
        slower += change > row->threshold / 2 && !row->is_part;
        faster += change < -row->threshold / 2 && !row->is_part;
        moved += fabs(change) > row->threshold;
    }
    if (kernels < 2 || !moved || 10 * MAX(slower, faster) < 9 * kernels) return NULL;
    return slower > faster ? "slower" : "faster";
}

GPtrArray *wording_remarks(const struct comparison *comparison) {
    GPtrArray *remarks = g_ptr_array_new_with_free_func(g_free);
    const struct comparison_row *row = least_certain(comparison);
    const char *remedy = !comparison->open ? ""
                         : comparison->replays
                             ? " A larger --budget would lower that."
                             : " More runs, or clprof --against, would lower that.";
    if (row && isinf(row->evidence.detectable))
        g_ptr_array_add(
            remarks,
            g_strdup_printf("These data cannot tell any slowdown in %s, %s, from noise. Take %s.",
                            row->title, wording_metric(row),
                            comparison->replays ? "a larger --budget" : "more runs"));
    else if (row)
        g_ptr_array_add(remarks,
                        g_strdup_printf("The least slowdown that these data could have shown is %s "
                                        "in %s, %s, and no more in the others.%s",
                                        margin_text(row->evidence.detectable), row->title,
                                        wording_metric(row), remedy));
    if (common_move(comparison))
        g_ptr_array_add(
            remarks,
            g_strdup_printf("The kernels got %s together, so the machine may be the cause%s.",
                            common_move(comparison),
                            comparison->replays ? ", or something else that they share"
                                                : ": clprof --against takes the runs in turns"));
    FOR_EACH (const struct comparison_row, each, comparison->rows)
        if (row_is_open(each) && each->why_undecided)
            g_ptr_array_add(remarks, g_strdup_printf("No replay speaks for %s: %s", each->title,
                                                     each->why_undecided));
    return remarks;
}

char *wording_footnote(const struct comparison *comparison, bool all) {
    size_t same = comparison->rows->len - wording_row_count(comparison, false);
    bool estimated = false, noisy = false;
    FOR_EACH (const struct comparison_row, row, comparison->rows) {
        estimated |= (row->evidence.estimated[BASE] || row->evidence.estimated[NEW]) &&
                     (all || row->verdict != VERDICT_SAME || row_is_open(row));
        noisy |= row->verdict == VERDICT_UNSURE && !row->doubt;
    }
    GString *text = g_string_new("");
    if (noisy)
        g_string_append(text, "Unsure: these runs cannot tell the change from noise; it fails "
                              "the build only with --strict. ");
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
    size_t open_same = comparison->open - comparison->verdicts[VERDICT_UNSURE];
    return comparison->rows->len - (all ? 0 : comparison->verdicts[VERDICT_SAME] - open_same);
}
