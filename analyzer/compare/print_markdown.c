#include "analyzer/base/each.h"
#include "analyzer/base/text.h"
#include "analyzer/compare/wording.h"
#include "analyzer/table/print.h"

#include <string.h>

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MARKDOWN_ROWS = 100, MARKDOWN_EDITS = 5, EDIT_COLUMNS = 120 };

static void print_table(struct table *table, FILE *out) {
    if (table) table_print_markdown(table, out);
    g_clear_pointer(&table, table_free);
}

/* No line of an edit starts with a backtick, so none can end the block. */
static void print_edits(const struct comparison_row *row, FILE *out) {
    fputs("\nWhat changed in ", out);
    markdown_print_code(row->title, out);
    fputs(":\n\n```diff\n", out);
    g_auto(GStrv) lines = g_strsplit(row->edits, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_safe(g_strdelimit(*line, "\t", ' ')),
                        *shown = text_shorten(safe, EDIT_COLUMNS);
        fprintf(out, "%s\n", shown);
    }
    fputs("```\n", out);
}

void comparison_print_markdown(const struct comparison *comparison, bool all, FILE *out) {
    g_autofree char *title = wording_headline(comparison);
    g_autofree char *how = wording_method(comparison);
    g_autofree char *note = wording_footnote(comparison, all);
    fprintf(out, "### clprof %s\n\n%s\n", title, how);
    g_autoptr(GPtrArray) remarks = wording_remarks(comparison);
    for (guint i = 0; i < MIN(remarks->len, MARKDOWN_ROWS); i++) {
        fputc('\n', out);
        markdown_print_code(remarks->pdata[i], out);
        fputc('\n', out);
    }

    size_t wanted = wording_row_count(comparison, all);
    size_t shown = all ? wanted : MIN(wanted, MARKDOWN_ROWS);
    struct table *table = wording_table(comparison, shown, true);
    table->left_out = wanted - shown;
    print_table(table, out);
    guint edits = 0;
    FOR_EACH (const struct comparison_row, row, comparison->rows)
        if (row->edits && (all || edits++ < MARKDOWN_EDITS)) print_edits(row, out);
    print_table(wording_noted_table(comparison, all), out);
    print_table(wording_host_table(comparison, all), out);
    for (guint i = 0; i < comparison->warnings->len; i++) {
        fputs("\n**Warning:** ", out);
        markdown_print_code(comparison->warnings->pdata[i], out);
        fputc('\n', out);
    }
    if (*note) fprintf(out, "\n%s\n", note);
}
