/* The report's tables, as the page gets them. */
#include "analyzer/base/each.h"
#include "analyzer/html/page.h"
#include "analyzer/json/values.h"
#include "analyzer/report/report.h"

enum { MAX_ROWS = 300, MAX_NOTES = 100 };

/* See Cell in page/types.d.ts. */
static json_t *cell_json(struct page *page, const struct column *column, const struct cell *cell) {
    if (cell->state == CELL_EMPTY) return json_null();
    g_autofree char *text = cell_text(column, cell);
    json_t *object = json_object();
    if (column_is_text(column))
        set_number(object, "name", page_name(page, text));
    else
        set_text(object, "text", text);
    if (!column_is_text(column) && cell->state != CELL_UNKNOWN)
        json_object_set_new(object, "value", json_real(cell_number(column, cell)));
    if (cell->kernel && page_kernel(page, cell->kernel) >= 0)
        set_number(object, "kernel", page_kernel(page, cell->kernel));
    json_int_t line = page_line(page, cell->frame);
    if (line >= 0) set_number(object, "line", line);
    if (cell->is_list) set_number(object, "brief", page_name(page, cell->brief));
    if (cell->strong) json_object_set_new(object, "strong", json_true());
    return object;
}

static json_t *notes_json(struct page *page, const GPtrArray *notes) {
    json_t *list = json_array();
    for (guint i = 0; i < MIN(notes->len, MAX_NOTES + 1); i++)
        json_array_append_new(
            list,
            json_integer(page_name(page, i < MAX_NOTES ? notes->pdata[i]
                                                       : "... and more, in the text report.")));
    return list;
}

json_t *page_table(struct page *page, const struct table *table) {
    static const char *const layouts[] = {
        [LAYOUT_GRID] = "grid", [LAYOUT_UNTITLED] = "untitled", [LAYOUT_LIST] = "list"};
    json_t *object =
        json_pack("{ss ss sI ss sI so}", "name", table->name ?: "", "title", table->title, "detail",
                  page_name(page, table->detail), "layout", layouts[table->layout], "left_out",
                  (json_int_t)table->left_out, "notes", notes_json(page, table->notes));
    json_t *columns = add_list(object, "columns"), *rows = add_list(object, "rows");
    for (guint row = 0; row < table->depths->len; row++)
        json_array_append_new(
            rows, json_pack("{si s[]}", "depth", (int)table_depth(table, row), "cells"));
    for (guint k = 0; k < table->column_count; k++) {
        const struct column *column = &table->columns[k];
        if (!table_column_is_used(table, k)) continue;
        json_array_append_new(columns, json_pack("{ss ss}", "title", column->title, "type",
                                                 column_type_names[column->type]));
        for (guint row = 0; row < table->depths->len; row++)
            json_array_append_new(json_object_get(json_array_get(rows, row), "cells"),
                                  cell_json(page, column, table_cell(table, row, k)));
    }
    return object;
}

void page_add_tables(struct page *page) {
    struct options options = *page->report->options;
    options.top = MAX_ROWS;
    options.all = false;
    g_autoptr(GPtrArray) tables =
        report_tables(&(struct report){page->report->profile, &options, NULL}, NULL);
    json_t *list = add_list(page->data, "tables");
    FOR_EACH (const struct table, table, tables)
        json_array_append_new(list, page_table(page, table));
    json_object_set_new(page->data, "warnings", notes_json(page, page->report->profile->warnings));
}
