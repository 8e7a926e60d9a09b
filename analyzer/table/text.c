/* A table for a terminal. */
#include "analyzer/base/text.h"
#include "analyzer/base/each.h"
#include "analyzer/table/table.h"

enum {
    GAP = 2, /* also before the first column */
    MIN_WIDTH = 8,
    BAR_WIDTH = 24,
    PATH_WIDTH = 52,
    MAX_INDENT = 24,
};

/* The safe text of the cells, line by line, with the titles first. */
struct grid {
    const struct table *table;
    GPtrArray *cells;
    unsigned *widths; /* 0: the column is left out */
};

static void add_text(struct grid *grid, int indent, const char *text) {
    g_autofree char *safe = text_safe(text);
    g_ptr_array_add(grid->cells, g_strdup_printf("%*s%s", *safe ? indent : 0, "", safe));
}

/* A long path takes several lines, with the row's other cells on the last. */
static void add_path(struct grid *grid, int indent, const char *const *path) {
    g_autoptr(GString) line = g_string_new("");
    for (; *path; path++) {
        if (line->len && indent + text_width(line->str) + text_width(*path) > PATH_WIDTH) {
            add_text(grid, indent, line->str);
            for (guint k = 1; k < grid->table->column_count; k++) add_text(grid, 0, "");
            g_string_truncate(line, 0);
        }
        g_string_append(line, *path);
    }
    add_text(grid, indent, line->str);
}

static void add_row(struct grid *grid, guint row) {
    const struct table *table = grid->table;
    for (guint k = 0; k < table->column_count; k++) {
        const struct cell *cell = table_cell(table, row, k);
        int indent = k ? 0 : (int)MIN(2 * table_depth(table, row), MAX_INDENT);
        g_autofree char *text = cell_text(&table->columns[k], cell);
        if (cell->path && !k)
            add_path(grid, indent, cell->path);
        else
            add_text(grid, indent, text);
    }
}

/* Returns the width of a line. */
static unsigned measure(struct grid *grid) {
    guint count = grid->table->column_count;
    unsigned total = 0;
    for (guint k = 0; k < count; k++) {
        unsigned width = 0;
        for (guint i = count + k; i < grid->cells->len; i += count)
            width = MAX(width, text_width(grid->cells->pdata[i]));
        grid->widths[k] =
            width ? MIN(MAX(width, text_width(grid->cells->pdata[k])), TEXT_COLUMNS) : 0;
        total += width ? GAP + grid->widths[k] : 0;
    }
    return total;
}

/* Bars take the room that the other columns leave. */
static void draw_bars(struct grid *grid) {
    const struct table *table = grid->table;
    unsigned room = MIN(BAR_WIDTH, TEXT_COLUMNS - MIN(measure(grid) + GAP, TEXT_COLUMNS));
    for (guint i = 0; i < table->cells->len; i++) {
        const struct column *column = &table->columns[i % table->column_count];
        if (column->type != COLUMN_BAR) continue;
        double share = MIN(cell_number(column, &g_array_index(table->cells, struct cell, i)), 1);
        void **text = &grid->cells->pdata[table->column_count + i];
        g_free(*text);
        *text = g_strnfill((gsize)(share * room + 0.5), '#');
    }
}

static void fit(struct grid *grid) {
    for (unsigned total = measure(grid); total > TEXT_COLUMNS; total--) {
        unsigned *widest = NULL;
        for (guint k = 0; k < grid->table->column_count; k++)
            if (column_is_text(&grid->table->columns[k]) && grid->widths[k] > MIN_WIDTH &&
                (!widest || grid->widths[k] >= *widest))
                widest = &grid->widths[k];
        if (!widest) break;
        --*widest;
    }
}

static void print_line(const struct grid *grid, guint first, FILE *out) {
    g_autoptr(GString) line = g_string_new("");
    for (guint k = 0; k < grid->table->column_count; k++) {
        if (!grid->widths[k]) continue;
        bool left =
            column_is_text(&grid->table->columns[k]) || column_is_picture(&grid->table->columns[k]);
        g_autofree char *text = text_shorten(grid->cells->pdata[first + k], grid->widths[k]);
        int padding = (int)(grid->widths[k] - text_width(text));
        g_string_append_printf(line, "%*s%s%*s", GAP + (left ? 0 : padding), "", text,
                               left ? padding : 0, "");
    }
    fprintf(out, "%s\n", g_strchomp(line->str));
}

static void print_grid(const struct table *table, FILE *out) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    unsigned *widths = g_newa0(unsigned, table->column_count);
    struct grid grid = {table, cells, widths};
    bool titled = table->layout == LAYOUT_GRID;
    for (guint k = 0; k < table->column_count; k++)
        add_text(&grid, 0, titled ? table->columns[k].title : "");
    for (guint row = 0; row < table->depths->len; row++) add_row(&grid, row);
    draw_bars(&grid);
    fit(&grid);
    for (guint i = titled ? 0 : table->column_count; i < cells->len; i += table->column_count)
        print_line(&grid, i, out);
}

static void print_list(const struct table *table, FILE *out) {
    for (guint row = 0; row < table->depths->len; row++) {
        text_line(out, "  %u. %s", row + 1, table_cell(table, row, 0)->text ?: "");
        for (guint k = 1; k < table->column_count; k++)
            text_line(out, "     %s", table_cell(table, row, k)->text ?: "");
    }
}

void table_print_text(const struct table *table, FILE *out) {
    g_autofree char *title = g_ascii_strup(table->title, -1);
    if (*title) text_heading(out, "%s%s", title, table->detail);
    if (table->depths->len) (table->layout == LAYOUT_LIST ? print_list : print_grid)(table, out);
    if (table->left_out) text_line(out, "  %s", left_out_text(table->left_out));
    FOR_EACH (const char, note, table->notes) text_line(out, "%s%s", *title ? "  " : "", note);
}
