/* Figures and names as a terminal shows them. */
#ifndef CLPROF_ANALYZER_TEXT_TEXT_H
#define CLPROF_ANALYZER_TEXT_TEXT_H

#include "analyzer/profile/profile.h"

#include <stdio.h>

enum { TEXT_COLUMNS = 100 };

/* Returned by value, so the macros' strings last until the end of the calling expression. */
struct figure_text {
    char text[48];
};

struct figure_text duration_text(uint64_t ns);              /* 275 ms, 2.61 s, 8.90 us */
struct figure_text bytes_text(uint64_t bytes);              /* 2.30 MB, in powers of 1000 */
struct figure_text count_text(uint64_t count);              /* 20,002 */
struct figure_text share_text(uint64_t part, uint64_t all); /* 42%, 0.3%; "-" when all is 0 */
struct figure_text rate_text(uint64_t bytes, uint64_t ns);  /* 12.1 GB/s */
/* The total, with ~ before an estimate, and "-" when nothing was timed. */
struct figure_text total_text(const struct figures *figures);

#define DURATION(ns) (duration_text(ns).text)
#define BYTES(bytes) (bytes_text(bytes).text)
#define COUNT(count) (count_text(count).text)
#define SHARE(part, all) (share_text(part, all).text)
#define RATE(bytes, ns) (rate_text(bytes, ns).text)
#define TOTAL(figures) (total_text(figures).text)
#define PLURAL(count) ((count) == 1 ? "" : "s")

/* These names are interned, and not yet safe for a terminal. A NULL frame is "(no stack)". */
const char *frame_name(const struct frame *frame);     /* step, or libavfilter.so.8+0x1f7c0a */
const char *frame_position(const struct frame *frame); /* solver.c:42, module+offset, or "" */
const char *frame_text(const struct frame *frame);     /* step (solver.c:42) */
/* The user's frame; an unnamed one with its nearest named caller: main > app+0x1234. */
const char *stack_text(const struct stack *stack);
/* The user's line with its caller, since most programs allocate in one helper function. */
const char *allocation_text(const struct stack *stack);    /* heat.c:97 > new_vector:80 */
const char *buffer_text(const struct buffer *buffer);      /* its name, or where it was allocated */
const char *size_text(const struct site *site);            /* 320x240 / 16x16, 64 / auto, or "" */
const char *region_text(const struct region *region);      /* ocean/halo, or "" */
const char *process_text(const struct identity *identity); /* rank 3, or process 4711 */

/* The work size alone: 320x240, or "" when it is not known. */
const char *extent_text(const uint64_t extent[3], unsigned dimensions);

/* A copy to g_free(), with control and direction characters and invalid bytes as escapes. */
char *text_safe(const char *text);

/* Columns that safe text takes, and a copy of it with "..." for its middle if it is too wide. */
unsigned text_width(const char *text);
char *text_shorten(const char *text, unsigned width);

/* These make their text safe. */

/* An empty line, then the heading. */
void text_heading(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A paragraph, wrapped at TEXT_COLUMNS; further lines are indented 2 more than the first. */
void text_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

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
