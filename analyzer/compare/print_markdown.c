#include "analyzer/compare/print.h"
#include "analyzer/compare/wording.h"
#include "analyzer/text/text.h"

#include <string.h>

/* GitHub refuses a comment of more than 65,536 characters. */
enum { MARKDOWN_ROWS = 100, MARKDOWN_WIDTH = 120 };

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
    g_auto(GStrv) cells = wording_cells(row);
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
    g_autofree char *title = wording_headline(comparison);
    g_autofree char *how = wording_method(comparison);
    g_autofree char *note = wording_footnote(comparison, all);
    fprintf(out, "### clprof %s\n\n%s\n", title, how);

    size_t wanted = wording_row_count(comparison, all);
    size_t shown = all ? wanted : MIN(wanted, MARKDOWN_ROWS);
    if (shown > 0)
        fprintf(out,
                "\n| Verdict | Name | Figure | Base | New | Change | %s | Call site |\n"
                "| --- | --- | --- | ---: | ---: | ---: | ---: | --- |\n",
                comparison->tested ? "95% interval" : "Range");
    for (size_t i = 0; i < shown; i++) print_markdown_row(comparison->rows->pdata[i], out);
    if (shown < wanted) fprintf(out, "\n%zu more rows; --all shows them.\n", wanted - shown);
    for (guint i = 0; i < comparison->warnings->len; i++) {
        fputs("\n**Warning:** ", out);
        print_code(comparison->warnings->pdata[i], false, out);
        fputc('\n', out);
    }
    if (*note) fprintf(out, "\n%s\n", note);
}
