/* The host's source, with figures, around the lines that the rest of the page names. */
#include "analyzer/base/each.h"
#include "analyzer/html/page.h"
#include "analyzer/json/values.h"
#include "analyzer/report/line_figures.h"
#include "analyzer/report/listing.h"

enum { CONTEXT_LINES = 8 };

void page_add_sources(struct page *page) {
    json_t *list = add_list(page->data, "sources");
    json_object_set_new(page->data, "no_source", json_boolean(page->report->options->no_source));
    set_number(page->data, "lines_left_out",
               g_hash_table_size(page->line_ids) -
                   json_array_size(json_object_get(page->data, "lines")));
    g_autoptr(GHashTable) figures = line_figures_by_file(page->report->profile);
    FOR_EACH (const struct page_file, file, page->files) {
        if (!file->lines->len) break; /* it came after the last line that had room */
        const char *problem;
        struct table *table = listing_table(
            page->report,
            &(struct listing){file->name, file->path, g_hash_table_lookup(figures, file->name),
                              file->lines, .context = CONTEXT_LINES},
            &problem);
        json_t *object = add_row(list);
        set_number(object, "name", page_name(page, base_name(file->name)));
        json_object_set_new(object, "table", page_table(page, table));
        table_free(table);
    }
}
