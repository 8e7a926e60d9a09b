/* A comparison as text, Markdown and JSON. */
#include "analyzer/compare/baseline.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/json/json.h"
#include "analyzer/text/text.h"

#include <math.h>
#include <string.h>

enum column { VERDICT, NAME, METRIC, BASE_VALUE, NEW_VALUE, CHANGE, INTERVAL, WHERE, COLUMNS };

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MARKDOWN_ROWS = 100, MARKDOWN_WIDTH = 120 };

static const char *const metric_titles[METRIC_COUNT] = {
    [METRIC_TIME] = "time/launch",        [METRIC_LAUNCHES] = "launches",
    [METRIC_REGION_TIME] = "region time", [METRIC_BYTES] = "bytes moved",
    [METRIC_PEAK_BYTES] = "peak",         [METRIC_LEAKED_BYTES] = "leaked",
};

static char *value_text(const struct comparison_row *row, enum side side) {
    double value = row->evidence.median[side];
    if (isnan(value)) return g_strdup("-");
    uint64_t whole = (uint64_t)fmin(round(value), 0x1p63);
    if (metric_is_time(row->metric))
        return g_strconcat(row->evidence.estimated[side] ? "~" : "", DURATION(whole), NULL);
    return g_strdup(row->metric == METRIC_LAUNCHES ? COUNT(whole) : BYTES(whole));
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

static char *where_text(const struct comparison_row *row) {
    const char *caller = row->caller && row->verdict != VERDICT_SAME ? row->caller : "";
    if (!row->is_part) return g_strdup(caller);
    return g_strconcat("only", *caller ? " from " : "", caller, row->size ? " at size " : "",
                       row->size, NULL);
}

static char **cells_of(const struct comparison_row *row) {
    const struct change *change = &row->evidence.change;
    char **cells = g_new0(char *, COLUMNS + 1);
    cells[VERDICT] = g_strdup(verdict_names[row->verdict]);
    cells[NAME] = g_strdup(row->label);
    cells[METRIC] = g_strdup(metric_titles[row->metric]);
    cells[BASE_VALUE] = value_text(row, BASE);
    cells[NEW_VALUE] = value_text(row, NEW);
    cells[CHANGE] = g_strdup(change_text(change->estimate).text);
    cells[INTERVAL] = isfinite(change->low) && isfinite(change->high)
                          ? g_strdup_printf("%s to %s", change_text(change->low).text,
                                            change_text(change->high).text)
                          : g_strdup("");
    cells[WHERE] = where_text(row);
    return cells;
}

static bool is_tested(const struct comparison *comparison) {
    return verdict_can_test(comparison->runs[BASE], comparison->runs[NEW]);
}

static char *headline(const struct comparison *comparison) {
    size_t count = comparison->verdicts[VERDICT_REGRESSED];
    if (count == 0) return g_strdup("PASSED: no regression");
    return g_strdup_printf("FAILED: %zu regression%s", count, PLURAL(count));
}

static char *method(const struct comparison *comparison) {
    size_t base = comparison->runs[BASE];
    size_t new = comparison->runs[NEW];
    size_t good = verdict_good_runs((double)comparison->tests);
    GString *text = g_string_new("");
    g_string_printf(text, "%zu run%s against %zu, threshold %g%%. ", base, PLURAL(base), new,
                    100 * comparison->threshold);
    if (!is_tested(comparison))
        g_string_append_printf(text,
                               "Too few runs for a statistical test, so the threshold alone "
                               "decides: %zu runs a side would do (clprof --runs %zu).",
                               good, good);
    else
        g_string_append_printf(
            text, "Mann-Whitney U and t tests across runs, corrected for %zu figure%s.",
            comparison->tests, PLURAL(comparison->tests));
    if (is_tested(comparison) && stats_least_p(base, new) > stats_least_p(good, good))
        g_string_append_printf(text, " The correction needs %zu runs a side to hold in full.",
                               good);
    return g_string_free(text, FALSE);
}

/* What the table leaves out, and what its words mean. */
static char *footnote(const struct comparison *comparison, bool all) {
    size_t same = comparison->verdicts[VERDICT_SAME];
    bool estimated = false;
    for (guint i = 0; i < comparison->rows->len; i++) {
        const struct comparison_row *row = comparison->rows->pdata[i];
        estimated |= row->evidence.error > 0 && (all || row->verdict != VERDICT_SAME);
    }
    GString *text = g_string_new("");
    if (comparison->verdicts[VERDICT_UNSURE] > 0)
        g_string_append(text, "Unsure: these runs cannot tell the change from noise; it does not "
                              "fail the build. ");
    if (estimated) g_string_append(text, "~ marks an estimate: some launches were not timed. ");
    if (same > 0 && !all)
        g_string_append_printf(text, "%zu figure%s the same; --all shows them. ", same,
                               same == 1 ? " is" : "s are");
    if (comparison->ignored > 0) g_string_append_printf(text, "%zu ignored.", comparison->ignored);
    return g_strchomp(g_string_free(text, FALSE));
}

static size_t rows_shown(const struct comparison *comparison, bool all) {
    return comparison->rows->len - (all ? 0 : comparison->verdicts[VERDICT_SAME]);
}

static const char *interval_title(const struct comparison *comparison) {
    return is_tested(comparison) ? "95% interval" : "range";
}

/* ---- Text ---- */

/* Call sites are too wide to share a line with the figures. */
static void print_call_sites(const struct comparison *comparison, size_t shown, FILE *out) {
    bool any = false;
    for (size_t i = 0; i < shown; i++) {
        g_auto(GStrv) cells = cells_of(comparison->rows->pdata[i]);
        if (!*cells[WHERE]) continue;
        if (!any) text_heading(out, "CALL SITE BEHIND MOST OF EACH CHANGE");
        any = true;
        text_line(out, "  %s, %s: %s", cells[NAME], cells[METRIC], cells[WHERE]);
    }
}

void comparison_print_text(const struct comparison *comparison, bool all, FILE *out) {
    g_autofree char *title = headline(comparison);
    g_autofree char *how = method(comparison);
    g_autofree char *note = footnote(comparison, all);
    text_line(out, "%s", title);
    text_line(out, "%s", how);
    for (guint i = 0; i < comparison->warnings->len; i++)
        text_line(out, "Warning: %s", (const char *)comparison->warnings->pdata[i]);

    size_t shown = rows_shown(comparison, all);
    if (shown > 0) {
        g_autofree char *titles = g_strconcat("<VERDICT|<name|<figure|base|new|change|",
                                              interval_title(comparison), NULL);
        struct table *table = table_new(titles);
        for (size_t i = 0; i < shown; i++) {
            g_auto(GStrv) cells = cells_of(comparison->rows->pdata[i]);
            for (enum column column = 0; column < WHERE; column++) table_cell(table, cells[column]);
        }
        fputc('\n', out);
        table_print(table, out, 0);
    }
    print_call_sites(comparison, shown, out);
    if (*note) fputc('\n', out);
    if (*note) text_line(out, "%s", note);
}

/* ---- Markdown ---- */

/* In a code span nothing is markup, and no @name or #1 becomes a mention. A table cuts at pipes
 * even there, unless they are escaped. */
static void print_code(const char *text, bool in_table, FILE *out) {
    if (!*text) return;
    g_autofree char *safe = text_safe(text);
    g_autofree char *shown = text_shorten(safe, in_table ? MARKDOWN_WIDTH : 4 * MARKDOWN_WIDTH);
    size_t longest = 0;
    for (const char *at = shown; *at; at++) longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    const char *pad = longest > 0 ? " " : "";
    fprintf(out, "%s%s", fence, pad);
    for (const char *at = shown; *at; at++) {
        /* After a backslash of the name's own, parsers differ on whether the pipe is escaped. */
        if (*at == '|' && in_table) fputs(at > shown && at[-1] == '\\' ? " \\" : "\\", out);
        fputc(*at, out);
    }
    fprintf(out, "%s%s", pad, fence);
}

static void print_markdown_row(const struct comparison_row *row, FILE *out) {
    g_auto(GStrv) cells = cells_of(row);
    for (enum column column = 0; column < COLUMNS; column++) {
        bool bold = row->verdict == VERDICT_REGRESSED && (column == VERDICT || column == CHANGE);
        fputs("| ", out);
        if (column == NAME || column == WHERE)
            print_code(cells[column], true, out);
        else
            fprintf(out, bold ? "**%s**" : "%s", cells[column]);
        fputc(' ', out);
    }
    fputs("|\n", out);
}

void comparison_print_markdown(const struct comparison *comparison, bool all, FILE *out) {
    g_autofree char *title = headline(comparison);
    g_autofree char *how = method(comparison);
    g_autofree char *note = footnote(comparison, all);
    fprintf(out, "### clprof %s\n\n%s\n", title, how);

    size_t wanted = rows_shown(comparison, all);
    size_t shown = all ? wanted : MIN(wanted, MARKDOWN_ROWS);
    if (shown > 0)
        fprintf(out,
                "\n| Verdict | Name | Figure | Base | New | Change | %s | Call site |\n"
                "| --- | --- | --- | ---: | ---: | ---: | ---: | --- |\n",
                is_tested(comparison) ? "95% interval" : "Range");
    for (size_t i = 0; i < shown; i++) print_markdown_row(comparison->rows->pdata[i], out);
    if (shown < wanted) fprintf(out, "\n%zu more rows; --all shows them.\n", wanted - shown);
    for (guint i = 0; i < comparison->warnings->len; i++) {
        fputs("\n**Warning:** ", out);
        print_code(comparison->warnings->pdata[i], false, out);
        fputc('\n', out);
    }
    if (*note) fprintf(out, "\n%s\n", note);
}

/* ---- JSON ---- */

static json_t *row_json(const struct comparison_row *row) {
    const struct evidence *evidence = &row->evidence;
    json_t *object = json_pack("{ss ss ss ss}", "name", row->name, "label", row->label, "metric",
                               metric_names[row->metric], "verdict", verdict_names[row->verdict]);
    const struct {
        const char *key;
        double value;
    } numbers[] = {
        {"base", evidence->median[BASE]},      {"new", evidence->median[NEW]},
        {"change", evidence->change.estimate}, {"low", evidence->change.low},
        {"high", evidence->change.high},       {"p", evidence->p.larger},
        {"p_t", evidence->p_t.larger},         {"threshold", row->threshold},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_set_new(object, numbers[i].key, baseline_number(numbers[i].value));
    set_text(object, "caller", row->caller);
    set_text(object, "size", row->size);
    json_object_set_new(object, "part", json_boolean(row->is_part));
    json_object_set_new(object, "estimated", json_boolean(evidence->error > 0));
    return object;
}

void comparison_print_json(const struct comparison *comparison, bool all G_GNUC_UNUSED, FILE *out) {
    json_t *rows = json_array();
    json_t *warnings = json_array();
    for (guint i = 0; i < comparison->rows->len; i++)
        json_array_append_new(rows, row_json(comparison->rows->pdata[i]));
    for (guint i = 0; i < comparison->warnings->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(comparison->warnings->pdata[i], -1);
        json_array_append_new(warnings, json_string(valid));
    }
    g_autofree char *how = method(comparison);
    json_auto_t *document =
        json_pack("{si sb sb si si si ss so so}", "schema", JSON_SCHEMA, "regressed",
                  comparison->verdicts[VERDICT_REGRESSED] > 0, "tested", is_tested(comparison),
                  "base_runs", (int)comparison->runs[BASE], "new_runs", (int)comparison->runs[NEW],
                  "runs_needed", (int)verdict_good_runs((double)comparison->tests), "method", how,
                  "warnings", warnings, "rows", rows);
    json_dumpf(document, out, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    fputc('\n', out);
}
