/* Figures and tables as a terminal shows them, with the rest of this folder. */
#ifndef CLPROF_ANALYZER_TEXT_TEXT_H
#define CLPROF_ANALYZER_TEXT_TEXT_H

#include "analyzer/text/names.h"
#include "analyzer/text/safe.h"

/* Returned by value, so the macros' strings last until the end of the calling expression. */
struct figure_text {
    char text[48];
};

struct figure_text duration_text(uint64_t ns);                 /* 275 ms, 2.61 s, 8.90 us */
struct figure_text bytes_text(uint64_t bytes);                 /* 2.30 MB, in powers of 1000 */
struct figure_text count_text(uint64_t count);                 /* 20,002 */
struct figure_text share_text(uint64_t part, uint64_t all);    /* 42%, 0.3%; "-" when all is 0 */
struct figure_text rate_text(uint64_t bytes, uint64_t ns);     /* 12.1 GB/s */
struct figure_text estimate_text(uint64_t ns, bool estimated); /* ~275 ms, or 275 ms */

#define DURATION(ns) (duration_text(ns).text)
#define BYTES(bytes) (bytes_text(bytes).text)
#define COUNT(count) (count_text(count).text)
#define SHARE(part, all) (share_text(part, all).text)
#define RATE(bytes, ns) (rate_text(bytes, ns).text)
#define PLURAL(count) ((count) == 1 ? "" : "s")

/* A table that fits TEXT_COLUMNS, by shortening its widest left-aligned columns. Columns with only
 * empty cells are left out. `columns` is like "<KERNEL|total|<called at": titles, with < before
 * those aligned left. A table whose titles are all empty has no line of titles. */
struct table;
struct table *table_new(const char *columns);
/* The next cell, made safe; a row ends after its last column, or with table_end_row(). */
void table_cell(struct table *table, const char *text);
void table_cellf(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_end_row(struct table *table);
/* Prints the table, and a line on how to see `left_out` more rows; then frees it. */
void table_print(struct table *table, FILE *out, size_t left_out);

#endif
