#include "analyzer/text/text.h"

enum { GAP = 2, MIN_WIDTH = 8 }; /* a gap also comes before the first column */

struct column {
    bool left;
    unsigned width; /* 0: left out */
};

struct table {
    GPtrArray *cells; /* row by row, titles first */
    struct column *columns;
    guint count;
    bool titled;
};

struct table *table_new(const char *columns) {
    g_auto(GStrv) titles = g_strsplit(columns, "|", -1);
    struct table *table = g_new0(struct table, 1);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    table->count = g_strv_length(titles);
    table->columns = g_new0(struct column, table->count);
    for (guint i = 0; i < table->count; i++) {
        table->columns[i].left = titles[i][0] == '<';
        const char *title = titles[i] + table->columns[i].left;
        table->titled |= *title != '\0';
        table_cell(table, title);
    }
    return table;
}

void table_cell(struct table *table, const char *text) {
    g_ptr_array_add(table->cells, text_safe(text ?: ""));
}

void table_cellf(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_cell(table, text);
}

void table_end_row(struct table *table) {
    while (table->cells->len % table->count) table_cell(table, "");
}

static void fit_columns(struct table *table) {
    unsigned total = 0;
    for (guint k = 0; k < table->count; k++) {
        unsigned width = 0;
        for (guint i = table->count + k; i < table->cells->len; i += table->count)
            width = MAX(width, text_width(table->cells->pdata[i]));
        if (!width) continue;
        table->columns[k].width = MIN(MAX(width, text_width(table->cells->pdata[k])), TEXT_COLUMNS);
        total += GAP + table->columns[k].width;
    }
    for (; total > TEXT_COLUMNS; total--) {
        struct column *widest = NULL;
        for (struct column *at = table->columns; at < table->columns + table->count; at++)
            if (at->left && at->width > MIN_WIDTH && (!widest || at->width >= widest->width))
                widest = at;
        if (!widest) break;
        widest->width--;
    }
}

static void print_row(const struct table *table, char *const *cells, FILE *out) {
    g_autoptr(GString) line = g_string_new("");
    for (guint k = 0; k < table->count; k++) {
        const struct column *column = &table->columns[k];
        if (!column->width) continue;
        g_autofree char *text = text_shorten(cells[k], column->width);
        int padding = (int)(column->width - text_width(text));
        g_string_append_printf(line, "%*s%s%*s", GAP + (column->left ? 0 : padding), "", text,
                               column->left ? padding : 0, "");
    }
    fprintf(out, "%s\n", g_strchomp(line->str));
}

void table_print(struct table *table, FILE *out, size_t left_out) {
    table_end_row(table);
    fit_columns(table);
    bool titled = table->titled && table->cells->len > table->count;
    for (guint i = titled ? 0 : table->count; i < table->cells->len; i += table->count)
        print_row(table, (char *const *)table->cells->pdata + i, out);
    if (left_out)
        text_line(out, "  ... and %s more; --all shows %s.", COUNT(left_out),
                  left_out == 1 ? "it" : "them");
    g_ptr_array_unref(table->cells);
    g_free(table->columns);
    g_free(table);
}
