/* The data of the HTML page, as page/types.d.ts describes it. Each part has a limit of its own, so
 * that the page stays under 20 MB whatever the traces hold, and says what it has left out. */
#pragma once

#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

/* A host source file that is at hand. */
struct page_file {
    const char *name; /* as frames have it */
    char *path;
    guint place;
    GArray *lines; /* uint32_t: those that the page names */
};

struct page {
    const struct report *report;
    json_t *data;
    json_t *names;          /* the list in `data` that page_name() numbers */
    GHashTable *name_ids;   /* interned text -> its place there */
    size_t name_bytes;      /* that they take in the page */
    GPtrArray *kernels;     /* groups of rows, by kernel and device: those that a click can open */
    GHashTable *kernel_ids; /* see page_kernel() */
    GPtrArray *files;       /* struct page_file */
    GHashTable *file_index; /* by name; NULL for one that is not at hand */
    GHashTable *line_ids;   /* see page_line() */
};

void page_start(struct page *page, const struct report *report);
void page_clear(struct page *page);

/* The number of a name, which is stored once, made safe and shortened. NULL is the empty name. */
json_int_t page_name(struct page *page, const char *text);

/* The place of the site's kernel in "kernels", or -1. */
json_int_t page_kernel(const struct page *page, const struct site *site);

/* The place of the frame's line in "lines", or -1 if the page cannot show its source. */
json_int_t page_line(struct page *page, const struct frame *frame);

json_t *page_table(struct page *page, const struct table *table);

/* Each adds its keys. Names are kept in this order when there are too many. */
void page_add_tables(struct page *page);
void page_add_kernels(struct page *page);
bool page_add_timeline(struct page *page, GError **error);
void page_add_flames(struct page *page);
void page_add_sources(struct page *page); /* for all calls of page_line() so far */
