/* A table for spreadsheets and scripts. */
#include "analyzer/base/each.h"
#include "analyzer/base/text.h"
#include "analyzer/table/table.h"

#include <inttypes.h>

/* A spreadsheet would run a cell that starts like a formula, even a quoted one. */
static void append_text(GString *line, const char *text) {
    g_autofree char *safe = text_safe(text);
    char first = safe[strspn(safe, " ")];
    bool quoted = strpbrk(safe, ",;\"");
    if (quoted) g_string_append_c(line, '"');
    if (first && strchr("=+-@", first)) g_string_append_c(line, '\'');
    for (const char *at = safe; *at; at++) {
        if (*at == '"') g_string_append_c(line, '"');
        g_string_append_c(line, *at);
    }
    g_string_append(line, quoted ? "\"," : ",");
}

void csv_append(GString *line, const struct column *first, const struct cell *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct column *column = &first[i];
        const struct cell *cell = &cells[i];
        if (column_is_picture(column)) continue;
        if (cell->state == CELL_EMPTY || cell->state == CELL_UNKNOWN) {
            g_string_append_c(line, ',');
        } else if (column_is_text(column)) {
            g_autofree char *path = cell->path ? cell_text(column, cell) : NULL;
            append_text(line, path ?: cell->text ?: "");
        } else if (column->type >= COLUMN_RATE) {
            g_string_append_printf(line, "%.6g,", cell_number(column, cell));
        } else if (column->type == COLUMN_ID || column->type == COLUMN_OFFSET) {
            g_string_append_printf(line, "%" PRId64 ",", (int64_t)cell->value);
        } else {
            g_string_append_printf(line, "%" PRIu64 ",", cell->value);
        }
    }
}

void csv_print_line(GString *line, FILE *out) {
    line->str[line->len - 1] = '\n';
    fwrite(line->str, 1, line->len, out);
    g_string_truncate(line, 0);
}

static bool is_marked(const struct cell *cell) {
    return cell->state == CELL_ESTIMATE || cell->state == CELL_AT_LEAST;
}

/* Such as "~total >device". */
static void append_marks(GString *line, const struct table *table, guint row) {
    g_autoptr(GString) marks = g_string_new("");
    for (guint k = 0; k < table->column_count; k++) {
        const struct cell *cell = table_cell(table, row, k);
        if (is_marked(cell))
            g_string_append_printf(marks, " %c%s", cell->state == CELL_ESTIMATE ? '~' : '>',
                                   table->columns[k].title);
    }
    append_text(line, g_strchug(marks->str));
}

/* For a table that has only words. */
static void print_words(const struct table *table, FILE *out) {
    g_autoptr(GString) line = g_string_new("text\n");
    g_autofree char *heading = g_strconcat(table->title, table->detail, NULL);
    if (*heading) append_text(line, heading);
    csv_print_line(line, out);
    FOR_EACH (const char, note, table->notes) {
        append_text(line, note);
        csv_print_line(line, out);
    }
}

void table_print_csv(const struct table *table, FILE *out) {
    if (!table->column_count) return print_words(table, out);
    bool has_depths = false, has_marks = false;
    FOR_EACH_IN (const unsigned, depth, table->depths) has_depths |= *depth > 0;
    FOR_EACH_IN (const struct cell, cell, table->cells) has_marks |= is_marked(cell);
    g_autoptr(GString) line = g_string_new("");
    for (guint k = 0; k < table->column_count; k++)
        if (!column_is_picture(&table->columns[k])) append_text(line, table->columns[k].title);
    if (has_depths) append_text(line, "depth");
    if (has_marks) append_text(line, "marks");
    csv_print_line(line, out);
    for (guint row = 0; row < table->depths->len; row++) {
        csv_append(line, table->columns, table_cell(table, row, 0), table->column_count);
        if (has_depths) g_string_append_printf(line, "%u,", table_depth(table, row));
        if (has_marks) append_marks(line, table, row);
        csv_print_line(line, out);
    }
}
