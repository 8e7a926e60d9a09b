/* A table for a terminal. One that is too wide first gets its cells' brief texts, then loses its
 * optional columns, then has names shortened. What is still too wide pushes the rest of its row to
 * a further line. Cells that differ never come to look the same. */
#include "analyzer/base/text.h"
#include "analyzer/base/each.h"
#include "analyzer/base/terminal.h"
#include "analyzer/table/table.h"

enum {
    GAP = 2, /* also before the first column */
    LEAST_NAME_WIDTH = 24,
    LEAST_WIDTH = 8,
    BAR_WIDTH = 24,
    PATH_WIDTH = 52, /* on a line of the usual width */
    MAX_INDENT = 24,
};

struct field {
    char *text; /* safe */
    const struct cell *cell;
    int indent;
};

/* Line by line, with the titles first. */
struct grid {
    const struct table *table;
    const struct terminal *terminal;
    GArray *fields;
    unsigned *widths; /* 0: the column is left out */
};

#define FOR_EACH_FIELD(field, grid, column)                                                        \
    for (struct field *field =                                                                     \
             &g_array_index((grid)->fields, struct field, (grid)->table->column_count + (column)), \
                      *end = &g_array_index((grid)->fields, struct field, (grid)->fields->len);    \
         field < end; field += (grid)->table->column_count)

static void add_field(struct grid *grid, const struct cell *cell, int indent, const char *text) {
    static const struct cell none;
    struct field field = {text_safe(text), cell ?: &none, *text ? indent : 0};
    g_array_append_val(grid->fields, field);
}

static void clear_field(void *field) {
    g_free(((struct field *)field)->text);
}

/* A long path takes several lines, with the row's other cells on the last. */
static void add_path(struct grid *grid, int indent, const char *const *path) {
    g_autoptr(GString) line = g_string_new("");
    unsigned width = PATH_WIDTH + grid->terminal->width -
                     MIN(grid->terminal->width + PATH_WIDTH / 2, USUAL_COLUMNS);
    for (; *path; path++) {
        if (line->len && indent + text_width(line->str) + text_width(*path) > width) {
            for (guint k = 0; k < grid->table->column_count; k++)
                add_field(grid, NULL, indent, k ? "" : line->str);
            g_string_truncate(line, 0);
        }
        g_string_append(line, *path);
    }
    add_field(grid, NULL, indent, line->str);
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
            add_field(grid, cell, indent, text);
    }
}

/* ---- Fitting ---- */

static void measure(struct grid *grid, guint k) {
    unsigned width = 0;
    FOR_EACH_FIELD(field, grid, k) width = MAX(width, field->indent + text_width(field->text));
    if (grid->table->columns[k].type == COLUMN_CODE) width = MIN(width, 1); /* it may run over */
    grid->widths[k] =
        width ? MAX(width, text_width(g_array_index(grid->fields, struct field, k).text)) : 0;
}

/* What a line takes beyond the terminal's width; negative when there is room. */
static int excess(const struct grid *grid) {
    int total = -(int)grid->terminal->width;
    for (guint k = 0; k < grid->table->column_count; k++)
        total += grid->widths[k] ? GAP + (int)grid->widths[k] : 0;
    return total;
}

static char *shorter_text(const struct grid *grid, guint k, const struct field *field,
                          unsigned width) {
    if (!width) return field->cell->brief ? text_safe(field->cell->brief) : g_strdup(field->text);
    bool may_cut = grid->table->columns[k].type != COLUMN_LINE && !field->cell->kernel &&
                   !field->cell->is_list;
    return may_cut ? text_shorten(field->text, width - MIN(width / 2, (unsigned)field->indent))
                   : g_strdup(field->text);
}

/* To that width, or with 0 to the brief texts. */
static void shorten(struct grid *grid, guint k, unsigned width) {
    /* By shorter text: the one that it stands for, or NULL if there are several. */
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    FOR_EACH_FIELD(field, grid, k) {
        char *text = shorter_text(grid, k, field, width);
        void *other;
        bool clashes = g_hash_table_lookup_extended(sources, text, NULL, &other) &&
                       g_strcmp0(other, field->text) != 0;
        g_hash_table_insert(sources, text, clashes ? NULL : g_strdup(field->text));
    }
    FOR_EACH_FIELD(field, grid, k) {
        g_autofree char *text = shorter_text(grid, k, field, width);
        if (!g_hash_table_lookup(sources, text) && (width || !field->cell->is_list)) continue;
        g_free(field->text);
        field->text = g_steal_pointer(&text);
    }
    measure(grid, k);
}

/* The columns of text, the widest first. */
static int by_width(const void *left, const void *right, void *widths) {
    return COMPARE(((unsigned *)widths)[*(const guint *)right],
                   ((unsigned *)widths)[*(const guint *)left]);
}

static void fit(struct grid *grid) {
    const struct table *table = grid->table;
    g_autoptr(GArray) texts = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint k = 0; k < table->column_count; k++)
        if (column_is_text(&table->columns[k]) && grid->widths[k]) g_array_append_val(texts, k);
    g_array_sort_with_data(texts, by_width, grid->widths);
    if (!grid->terminal->whole) {
        FOR_EACH_IN (const guint, k, texts)
            if (excess(grid) > 0) shorten(grid, *k, 0);
        for (guint k = table->column_count; k-- && excess(grid) > 0;)
            if (table->columns[k].optional) grid->widths[k] = 0;
        FOR_EACH_IN (const guint, k, texts)
            if (excess(grid) > 0 && grid->widths[*k] > LEAST_NAME_WIDTH)
                shorten(grid, *k, MAX((int)grid->widths[*k] - excess(grid), LEAST_NAME_WIDTH));
    }
    g_array_sort_with_data(texts, by_width, grid->widths);
    FOR_EACH_IN (const guint, k, texts)
        if (excess(grid) > 0 && grid->widths[*k] > LEAST_WIDTH)
            grid->widths[*k] = MAX((int)grid->widths[*k] - excess(grid), LEAST_WIDTH);
}

/* Bars take the room that the other columns leave. */
static void draw_bars(struct grid *grid, guint k) {
    int room = CLAMP(-excess(grid) - GAP, 0, BAR_WIDTH);
    FOR_EACH_FIELD(field, grid, k) {
        double share = MIN(cell_number(&grid->table->columns[k], field->cell), 1);
        g_free(field->text);
        field->text = g_strnfill((gsize)(share * room + 0.5), '#');
    }
    measure(grid, k);
}

/* ---- Printing ---- */

static void print_line(const struct grid *grid, guint first) {
    const struct terminal *terminal = grid->terminal;
    g_autoptr(GString) line = g_string_new("");
    int column_start = 0, at = 0;
    for (guint k = 0; k < grid->table->column_count; k++) {
        const struct column *column = &grid->table->columns[k];
        const struct field *field = &g_array_index(grid->fields, struct field, first + k);
        if (!grid->widths[k]) continue;
        int width = (int)text_width(field->text), start = column_start + GAP + field->indent;
        column_start += GAP + (int)grid->widths[k];
        if (!width) continue;
        if (!column_is_text(column) && !column_is_picture(column)) start = column_start - width;
        bool runs_over = start + width > (int)terminal->width && column->type != COLUMN_CODE;
        if (at && (at + GAP > start || runs_over)) {
            g_string_append_c(line, '\n');
            start = MIN(start, MAX((int)terminal->width - width, 2 * GAP));
            at = 0;
        }
        g_string_append_printf(line, "%*s", start - at, "");
        terminal_append(terminal, line, field->cell->strong ? STYLE_ACCENT : STYLE_PLAIN,
                        field->text);
        at = start + width;
    }
    fprintf(terminal->out, "%s\n", line->str);
}

static void print_grid(const struct table *table, const struct terminal *terminal) {
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(struct field));
    g_array_set_clear_func(fields, clear_field);
    struct grid grid = {table, terminal, fields, g_newa0(unsigned, table->column_count)};
    bool titled = table->layout == LAYOUT_GRID;
    for (guint k = 0; k < table->column_count; k++)
        add_field(&grid, NULL, 0, titled ? table->columns[k].title : "");
    for (guint row = 0; row < table->depths->len; row++) add_row(&grid, row);
    for (guint k = 0; k < table->column_count; k++) measure(&grid, k);
    fit(&grid);
    for (guint k = 0; k < table->column_count; k++)
        if (table->columns[k].type == COLUMN_BAR) draw_bars(&grid, k);
    for (guint i = titled ? 0 : table->column_count; i < fields->len; i += table->column_count)
        print_line(&grid, i);
}

static void print_list(const struct table *table, const struct terminal *terminal) {
    for (guint row = 0; row < table->depths->len; row++) {
        terminal_line(terminal, STYLE_ACCENT, "  %u. %s", row + 1,
                      table_cell(table, row, 0)->text ?: "");
        for (guint k = 1; k < table->column_count; k++) {
            const struct cell *cell = table_cell(table, row, k);
            bool is_brief = cell->brief && !terminal->whole &&
                            text_width(cell->text) > 3 * MIN(terminal->width, USUAL_COLUMNS) / 2;
            terminal_line(terminal, STYLE_PLAIN, "     %s", is_brief ? cell->brief : cell->text ?: "");
        }
    }
}

void table_print_text(const struct table *table, const struct terminal *terminal) {
    g_autofree char *title = g_ascii_strup(table->title, -1);
    if (*title) terminal_heading(terminal, "%s%s", title, table->detail);
    if (table->depths->len)
        (table->layout == LAYOUT_LIST ? print_list : print_grid)(table, terminal);
    if (table->left_out)
        terminal_line(terminal, STYLE_PLAIN, "  %s", left_out_text(table->left_out));
    FOR_EACH (const char, note, table->notes)
        terminal_line(terminal, STYLE_PLAIN, "%s%s", *title ? "  " : "", note);
}
