/* A table in GitHub's Markdown. */
#include "analyzer/base/each.h"
#include "analyzer/base/text.h"
#include "analyzer/table/table.h"

enum { CELL_WIDTH = 120, PARAGRAPH_WIDTH = 480 };

/* In a code span nothing is markup, and no @name or #1 becomes a mention. A table cuts at pipes
 * even there, unless they are escaped. */
static void print_code(const char *text, unsigned width, bool in_table, FILE *out) {
    if (!*text) return;
    g_autofree char *safe = text_safe(text);
    g_autofree char *shown = text_shorten(safe, width);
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

void markdown_print_code(const char *text, FILE *out) {
    print_code(text, PARAGRAPH_WIDTH, false, out);
}

static void print_cell(const struct table *table, guint row, guint k, FILE *out) {
    const struct column *column = &table->columns[k];
    const struct cell *cell = table_cell(table, row, k);
    g_autofree char *text = cell_text(column, cell);
    for (unsigned depth = k || !*text ? 0 : table_depth(table, row); depth; depth--)
        fputs("&emsp;", out);
    if (column->type == COLUMN_CODE)
        print_code(text, G_MAXUINT, true, out);
    else if (column_is_text(column) && column->type != COLUMN_WORD)
        print_code(text,
                   table->layout == LAYOUT_LIST || column->type == COLUMN_LINE ? PARAGRAPH_WIDTH
                                                                               : CELL_WIDTH,
                   true, out);
    else
        fprintf(out, cell->strong ? "**%s**" : "%s", text);
}

static void print_rows(const struct table *table, FILE *out) {
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint k = 0; k < table->column_count; k++)
        if (!column_is_picture(&table->columns[k]) && table_column_is_used(table, k))
            g_array_append_val(shown, k);
    fputs("\n|", out);
    FOR_EACH_IN (const guint, k, shown)
        fprintf(out, " %c%s |", g_ascii_toupper(*table->columns[*k].title),
                table->columns[*k].title + 1);
    fputs("\n|", out);
    FOR_EACH_IN (const guint, k, shown)
        fputs(column_is_text(&table->columns[*k]) ? " --- |" : " ---: |", out);
    for (guint row = 0; row < table->depths->len; row++) {
        fputs("\n|", out);
        FOR_EACH_IN (const guint, k, shown) {
            fputc(' ', out);
            print_cell(table, row, *k, out);
            fputs(" |", out);
        }
    }
    fputc('\n', out);
}

static void print_heading(const struct table *table, FILE *out) {
    g_autofree char *detail = text_safe(table->detail);
    fprintf(out, "\n### %s", table->title);
    for (const char *at = detail; *at; at++)
        fprintf(out, "%s%c", strchr("\\`*_[]<&#~", *at) ? "\\" : "", *at);
    fputc('\n', out);
}

void table_print_markdown(const struct table *table, FILE *out) {
    if (*table->title) print_heading(table, out);
    if (table->depths->len) print_rows(table, out);
    if (table->left_out) fprintf(out, "\n%s\n", left_out_text(table->left_out));
    FOR_EACH (const char, note, table->notes) {
        fputc('\n', out);
        markdown_print_code(note, out);
        fputc('\n', out);
    }
}
