#include "analyzer/table/table.h"

#include <inttypes.h>

#define X(name, word) word,
const char *const column_type_names[] = {COLUMN_TYPES(X)};
#undef X

struct table *table_new(const char *title, const char *detail, const char *columns) {
    g_auto(GStrv) parts = g_strsplit(columns, "|", -1);
    GStringChunk *strings = g_string_chunk_new(1024);
    struct table table = {.title = g_string_chunk_insert(strings, title),
                          .detail = g_string_chunk_insert(strings, detail),
                          .columns = g_new0(struct column, g_strv_length(parts)),
                          .column_count = g_strv_length(parts),
                          .cells = g_array_new(FALSE, FALSE, sizeof(struct cell)),
                          .depths = g_array_new(FALSE, FALSE, sizeof(unsigned)),
                          .notes = g_ptr_array_new_with_free_func(g_free),
                          .strings = strings};
    for (guint i = 0; i < table.column_count; i++) {
        struct column *column = &table.columns[i];
        column->optional = g_str_has_suffix(parts[i], "?");
        parts[i][strlen(parts[i]) - column->optional] = '\0';
        const char *colon = strrchr(parts[i], ':');
        column->title = g_string_chunk_insert_len(strings, parts[i], colon - parts[i]);
        while (strcmp(column_type_names[column->type], colon + 1) != 0)
            if (++column->type == COLUMN_TYPE_COUNT) g_error("%s: no such type", parts[i]);
    }
    return g_memdup2(&table, sizeof table);
}

void table_free(struct table *table) {
    g_free(table->columns);
    g_array_unref(table->cells);
    g_array_unref(table->depths);
    g_ptr_array_unref(table->notes);
    g_string_chunk_free(table->strings);
    g_free(table);
}

void table_add(struct table *table, unsigned depth, const struct cell *cells, size_t count) {
    g_assert(count <= table->column_count);
    g_array_append_val(table->depths, depth);
    for (guint i = 0; i < table->column_count; i++) {
        struct cell cell = i < count ? cells[i] : EMPTY;
        if (cell.text) cell.text = g_string_chunk_insert(table->strings, cell.text);
        if (cell.state == CELL_TEXT && !cell.path && !(cell.text && *cell.text)) cell = EMPTY;
        g_array_append_val(table->cells, cell);
    }
}

guint table_limit(struct table *table, guint count, const struct options *options, unsigned usual) {
    guint shown = MIN(count, options_row_limit(options, usual));
    table->left_out = count - shown;
    return shown;
}

guint table_last_row(const struct table *table) {
    guint row = MAX(table->depths->len, 1) - 1;
    while (row && table_depth(table, row)) row--;
    return row;
}

void table_drop_last_row(struct table *table) {
    guint row = table_last_row(table);
    g_array_set_size(table->depths, row);
    g_array_set_size(table->cells, row * table->column_count);
    table->left_out++;
}

void table_note(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(table->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool table_column_is_used(const struct table *table, guint column) {
    for (guint row = 0; row < table->depths->len; row++)
        if (table_cell(table, row, column)->state != CELL_EMPTY) return true;
    return false;
}

const char *left_out_text(size_t count) {
    return intern_printf("... and %s more; --all shows %s.", COUNT(count),
                         count == 1 ? "it" : "them");
}

double cell_number(const struct column *column, const struct cell *cell) {
    switch (column->type) {
    case COLUMN_ID:
    case COLUMN_OFFSET: return (double)(int64_t)cell->value;
    case COLUMN_RATE: return cell->of ? (double)cell->value * 1e9 / cell->of : 0;
    case COLUMN_BAR:
    case COLUMN_SHARE:
    case COLUMN_RATIO: return cell->of ? (double)cell->value / cell->of : 0;
    default: return (double)cell->value;
    }
}

char *cell_text(const struct column *column, const struct cell *cell) {
    if (cell->state == CELL_EMPTY || column_is_picture(column)) return g_strdup("");
    if (cell->state == CELL_UNKNOWN) return g_strdup("-");
    if (cell->text) return g_strdup(cell->text);
    if (cell->path) return g_strjoinv("", (char **)cell->path);
    const char *mark = cell->state == CELL_ESTIMATE ? "~" : cell->state == CELL_AT_LEAST ? ">" : "";
    uint64_t value = cell->value;
    bool negative = (int64_t)value < 0;
    switch (column->type) {
    case COLUMN_ID: return g_strdup_printf("%" PRId64, (int64_t)value);
    case COLUMN_TIME: return g_strconcat(mark, DURATION(value), NULL);
    case COLUMN_MARGIN: return g_strconcat("+-", DURATION(value), NULL);
    case COLUMN_OFFSET:
        return g_strconcat(negative ? "-" : "+", DURATION(negative ? 0 - value : value), NULL);
    case COLUMN_BYTES: return g_strconcat(mark, BYTES(value), NULL);
    case COLUMN_RATE: return g_strconcat(mark, RATE(value, cell->of), NULL);
    case COLUMN_SHARE: return g_strconcat(mark, SHARE(value, cell->of), NULL);
    case COLUMN_RATIO: return g_strdup_printf("%s%.2f", mark, cell_number(column, cell));
    default: return g_strconcat(mark, COUNT(value), NULL);
    }
}
