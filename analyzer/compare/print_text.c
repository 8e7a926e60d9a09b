#include "analyzer/base/each.h"
#include "analyzer/compare/wording.h"
#include "analyzer/table/print.h"

/* Call sites are too wide to share a line with the figures. */
static void print_call_sites(const struct comparison *comparison, size_t shown,
                             const struct terminal *terminal) {
    bool any = false;
    for (size_t i = 0; i < shown; i++) {
        const struct comparison_row *row = comparison->rows->pdata[i];
        g_autofree char *call_site = wording_call_site(row);
        if (!*call_site) continue;
        if (!any) terminal_heading(terminal, "CALL SITE BEHIND MOST OF EACH CHANGE");
        any = true;
        terminal_line(terminal, STYLE_PLAIN, "  %s, %s: %s", row->title, wording_metric(row),
                      call_site);
    }
}

static void print_edits(const struct comparison *comparison, const struct terminal *terminal) {
    FOR_EACH (const struct comparison_row, row, comparison->rows) {
        if (!row->edits) continue;
        terminal_heading(terminal, "WHAT CHANGED IN %s", row->title);
        g_auto(GStrv) lines = g_strsplit(row->edits, "\n", -1);
        for (char **line = lines; *line; line++)
            terminal_line(terminal, STYLE_PLAIN, "  %s", g_strdelimit(*line, "\t", ' '));
    }
}

static void print_table(struct table *table, const struct terminal *terminal) {
    if (table) table_print_text(table, terminal);
    g_clear_pointer(&table, table_free);
}

void comparison_print_text(const struct comparison *comparison, bool all, FILE *out) {
    struct terminal *terminal = (struct terminal[]){terminal_of(out)};
    terminal->whole = all;
    g_autofree char *title = wording_headline(comparison);
    g_autofree char *how = wording_method(comparison);
    g_autofree char *note = wording_footnote(comparison, all);
    terminal_line(terminal, STYLE_BOLD, "%s", title);
    terminal_line(terminal, STYLE_PLAIN, "%s", how);
    g_autoptr(GPtrArray) remarks = wording_remarks(comparison);
    FOR_EACH (const char, remark, remarks) terminal_line(terminal, STYLE_PLAIN, "%s", remark);
    for (guint i = 0; i < comparison->warnings->len; i++)
        terminal_line(terminal, STYLE_PLAIN, "Warning: %s",
                      (const char *)comparison->warnings->pdata[i]);

    size_t shown = wording_row_count(comparison, all);
    if (shown > 0) fputc('\n', out);
    print_table(wording_table(comparison, shown, false), terminal);
    print_call_sites(comparison, shown, terminal);
    print_edits(comparison, terminal);
    print_table(wording_noted_table(comparison, all), terminal);
    print_table(wording_host_table(comparison, all), terminal);
    if (*note) fputc('\n', out);
    if (*note) terminal_line(terminal, STYLE_PLAIN, "%s", note);
}
