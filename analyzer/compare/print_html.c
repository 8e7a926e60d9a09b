/* A page of differences. It has no script, and loads nothing. */
#include "analyzer/base/each.h"
#include "analyzer/base/text.h"
#include "analyzer/compare/wording.h"

#include <math.h>

enum { MAX_ROWS = 300, MAX_DOTS = 200, PLOT_WIDTH = 260, LANE_HEIGHT = 18, MARGIN = 6 };

static const char start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>clprof comparison</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif; }\n"
    "body { max-width: 1400px; margin: auto; padding: 16px 20px; overflow-wrap: anywhere; }\n"
    "h1 { font-size: 20px; } h2 { font-size: 15px; margin-top: 24px; }\n"
    "div, pre { overflow-x: auto; } pre { padding: 8px; background: #8882; }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: 3px 10px; border-bottom: 1px solid #8884; text-align: left; overflow-wrap: "
    "normal; }\n"
    ".number { text-align: right; white-space: nowrap; } .strong { color: #d33; font-weight: bold; "
    "}\n"
    ".base { color: #3a80de; } .new { color: #d9730d; } svg { display: block; }\n"
    "circle { fill: currentColor; opacity: 0.45; } line { stroke: currentColor; stroke-width: 2; "
    "}\n"
    "text { fill: currentColor; font-size: 10px; }\n"
    "</style>\n";

static void put_text(const char *text, FILE *out) {
    g_autofree char *safe = text_safe(text), *escaped = g_markup_escape_text(safe, -1);
    fputs(escaped, out);
}

/* The tag may have attributes, and the prefix is markup. */
static void put_element(const char *tag, const char *prefix, const char *text, FILE *out) {
    fprintf(out, "<%s>%s", tag, prefix);
    put_text(text, out);
    fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

/* On a logarithmic axis, on which a few slow runs leave room for the rest. */
static double place_of(double value, struct range all) {
    double span = log1p(all.max) - log1p(all.min);
    return MARGIN +
           (PLOT_WIDTH - 2 * MARGIN) * (span > 0 ? (log1p(value) - log1p(all.min)) / span : 0.5);
}

/* A dot for each run or launch, and a line at each side's median. */
static void put_plot(const struct comparison_row *row, FILE *out) {
    const struct sample *samples = row->evidence.samples;
    struct range all = {INFINITY, .max = 0};
    for (enum side side = BASE; side < SIDES; side++) {
        if (!samples[side].count) continue;
        all.min = fmin(all.min, stats_range(samples[side]).min);
        all.max = fmax(all.max, stats_range(samples[side]).max);
    }
    if (all.min > all.max) return;
    fprintf(out,
            "<svg width=\"%d\" height=\"%d\" role=\"img\" aria-label=\"values of both sides\">",
            PLOT_WIDTH, 2 * LANE_HEIGHT + 12);
    for (enum side side = BASE; side < SIDES; side++) {
        size_t count = samples[side].count, dots = MIN(count, MAX_DOTS),
               top = (size_t)side * LANE_HEIGHT;
        if (!count) continue;
        fprintf(out, "<g class=\"%s\">", side_names[side]);
        for (size_t i = 0; i < dots; i++)
            fprintf(out, "<circle cx=\"%.1f\" cy=\"%zu\" r=\"2.5\"/>",
                    place_of(samples[side].values[i * count / dots], all), top + 4 + i * 7 % 11);
        double x = place_of(stats_range(samples[side]).median, all);
        fprintf(out, "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%zu\" y2=\"%zu\"/></g>", x, x, top,
                top + LANE_HEIGHT);
    }
    fprintf(out, "<text y=\"%d\">%s</text>", 2 * LANE_HEIGHT + 10, wording_value(row, all.min));
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text></svg>", PLOT_WIDTH,
            2 * LANE_HEIGHT + 10, wording_value(row, all.max));
}

/* `rows` are those that the table starts with. Frees the table. */
static void put_table(struct table *table, const GPtrArray *rows, FILE *out) {
    if (!table) return;
    if (*table->title) put_element("h2", table->title, table->detail, out);
    fputs("<div><table>\n<tr>", out);
    for (guint k = 0; k < table->column_count; k++)
        if (table_column_is_used(table, k))
            put_element(column_is_text(&table->columns[k]) ? "th" : "th class=\"number\"", "",
                        table->columns[k].title, out);
    fputs("<th><span class=\"base\">base</span> and <span class=\"new\">new</span>, a dot for each "
          "run or replayed launch</th></tr>\n",
          out);
    for (guint row = 0; row < table->depths->len; row++) {
        fputs("<tr>", out);
        for (guint k = 0; k < table->column_count; k++) {
            if (!table_column_is_used(table, k)) continue;
            const struct cell *cell = table_cell(table, row, k);
            g_autofree char *text = cell_text(&table->columns[k], cell);
            fprintf(out, "<td class=\"%s%s\">", column_is_text(&table->columns[k]) ? "" : "number",
                    cell->strong ? " strong" : "");
            put_text(text, out);
            fputs("</td>", out);
        }
        fputs("<td>", out);
        put_plot(rows->pdata[row], out);
        fputs("</td></tr>\n", out);
    }
    fputs("</table></div>\n", out);
    if (table->left_out) put_element("p", "", left_out_text(table->left_out), out);
    table_free(table);
}

void comparison_print_html(const struct comparison *comparison, bool all, FILE *out) {
    g_autofree char *title = wording_headline(comparison), *how = wording_method(comparison),
                    *note = wording_footnote(comparison, true);
    g_autoptr(GPtrArray) remarks = wording_remarks(comparison);
    fputs(start, out);
    put_element("h1", "", title, out);
    put_element("p", "", how, out);
    FOR_EACH (const char, remark, remarks) put_element("p", "", remark, out);
    FOR_EACH (const char, warning, comparison->warnings)
        put_element("p", "<b>Warning:</b> ", warning, out);
    size_t shown = all ? comparison->rows->len : MIN(comparison->rows->len, MAX_ROWS);
    struct table *table = wording_table(comparison, shown, true);
    table->left_out = comparison->rows->len - shown;
    put_table(table, comparison->rows, out);
    FOR_EACH (const struct comparison_row, row, comparison->rows) {
        if (!row->edits) continue;
        put_element("h2", "What changed in ", row->title, out);
        g_auto(GStrv) lines = g_strsplit(row->edits, "\n", -1);
        fputs("<pre>", out);
        for (char **line = lines; *line; line++)
            put_element(**line == '-'   ? "span class=\"base\""
                        : **line == '+' ? "span class=\"new\""
                                        : "span",
                        "", g_strdelimit(*line, "\t", ' '), out);
        fputs("</pre>\n", out);
    }
    put_table(wording_noted_table(comparison, all), comparison->noted, out);
    put_table(wording_host_table(comparison, all), comparison->host, out);
    put_element("p", "", note, out);
    fputs("</html>\n", out);
}
