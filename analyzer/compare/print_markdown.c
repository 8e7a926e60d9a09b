#include "analyzer/compare/wording.h"
#include "analyzer/table/print.h"

#include <string.h>

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MARKDOWN_ROWS = 100 };

void comparison_print_markdown(const struct comparison *comparison, bool all, FILE *out) {
    g_autofree char *title = wording_headline(comparison);
    g_autofree char *how = wording_method(comparison);
    g_autofree char *note = wording_footnote(comparison, all);
    fprintf(out, "### clprof %s\n\n%s\n", title, how);

    size_t wanted = wording_row_count(comparison, all);
    size_t shown = all ? wanted : MIN(wanted, MARKDOWN_ROWS);
    struct table *table = wording_table(comparison, shown, true);
    table->left_out = wanted - shown;
    table_print_markdown(table, out);
    table_free(table);
    table = wording_host_table(comparison, all);
    if (table) table_print_markdown(table, out);
    g_clear_pointer(&table, table_free);
    for (guint i = 0; i < comparison->warnings->len; i++) {
        fputs("\n**Warning:** ", out);
        markdown_print_code(comparison->warnings->pdata[i], out);
        fputc('\n', out);
    }
    if (*note) fprintf(out, "\n%s\n", note);
}
