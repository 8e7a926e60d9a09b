#include "analyzer/compare/print.h"
#include "analyzer/compare/wording.h"
#include "analyzer/text/text.h"

/* Call sites are too wide to share a line with the figures. */
static void print_call_sites(const struct comparison *comparison, size_t shown, FILE *out) {
    bool any = false;
    for (size_t i = 0; i < shown; i++) {
        g_auto(GStrv) cells = wording_cells(comparison->rows->pdata[i]);
        if (!*cells[WHERE]) continue;
        if (!any) text_heading(out, "CALL SITE BEHIND MOST OF EACH CHANGE");
        any = true;
        text_line(out, "  %s, %s: %s", cells[NAME], cells[METRIC], cells[WHERE]);
    }
}

void comparison_print_text(const struct comparison *comparison, bool all, FILE *out) {
    g_autofree char *title = wording_headline(comparison);
    g_autofree char *how = wording_method(comparison);
    g_autofree char *note = wording_footnote(comparison, all);
    text_line(out, "%s", title);
    text_line(out, "%s", how);
    for (guint i = 0; i < comparison->warnings->len; i++)
        text_line(out, "Warning: %s", (const char *)comparison->warnings->pdata[i]);

    size_t shown = wording_row_count(comparison, all);
    if (shown > 0) {
        g_autofree char *titles = g_strconcat("<VERDICT|<name|<figure|base|new|change|",
                                              comparison->tested ? "95% interval" : "range", NULL);
        struct table *table = table_new(titles);
        for (size_t i = 0; i < shown; i++) {
            g_auto(GStrv) cells = wording_cells(comparison->rows->pdata[i]);
            for (enum column column = 0; column < WHERE; column++) table_cell(table, cells[column]);
        }
        fputc('\n', out);
        table_print(table, out, 0);
    }
    print_call_sites(comparison, shown, out);
    if (*note) fputc('\n', out);
    if (*note) text_line(out, "%s", note);
}
