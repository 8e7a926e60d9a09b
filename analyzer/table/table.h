/* A table as every output shows it: a title, typed columns, rows, and notes in words. It is built
 * once, and an output knows how to draw it, but nothing about kernels. Text in a table is users'
 * text as it came: each output makes it safe. */
#pragma once

#include "analyzer/base/options.h"
#include "analyzer/base/units.h"
#include "analyzer/model/model.h"

#include <stdio.h>

/* X(NAME, word in a list of columns) */
#define COLUMN_TYPES(X)                                                                            \
    X(NAME, "name")           /* users' text */                                                    \
    X(WORD, "word")           /* our own */                                                        \
    X(LINE, "line")           /* a place in the program, which is never cut */                     \
    X(CODE, "code")           /* a line of source, which comes last and is left whole */           \
    X(PATH, "path")           /* a call path, which may take several lines */                      \
    X(BAR, "bar")             /* `value` of `of`, as a picture */                                  \
    X(HISTOGRAM, "histogram") /* of the durations of `kernel`, where there can be one */           \
    X(COUNT, "count")                                                                              \
    X(ID, "id") /* signed, and without separators */                                               \
    X(TIME, "time")                                                                                \
    X(MARGIN, "margin") /* half of an interval around a time */                                    \
    X(OFFSET, "offset") /* a signed time */                                                        \
    X(BYTES, "bytes")                                                                              \
    X(RATE, "rate")   /* `value` bytes in `of` nanoseconds */                                      \
    X(SHARE, "share") /* `value` over `of`, in percent */                                          \
    X(RATIO, "ratio") /* the same, as it is */

#define X(name, word) COLUMN_##name,
enum column_type { COLUMN_TYPES(X) COLUMN_TYPE_COUNT };
#undef X

extern const char *const column_type_names[COLUMN_TYPE_COUNT];

struct column {
    const char *title;
    enum column_type type;
    bool optional; /* a terminal may drop it to make room */
};

static inline bool column_is_text(const struct column *column) {
    return column->type <= COLUMN_PATH;
}

static inline bool column_is_picture(const struct column *column) {
    return column->type == COLUMN_BAR || column->type == COLUMN_HISTOGRAM;
}

enum cell_state { CELL_EMPTY, CELL_TEXT, CELL_EXACT, CELL_ESTIMATE, CELL_AT_LEAST, CELL_UNKNOWN };

/* All zero is an empty cell. */
struct cell {
    enum cell_state state;
    uint64_t value;
    double of;
    const char *text;          /* with a number, what people read in its place */
    const char *const *path;   /* interned and NULL-ended: the pieces of a call path */
    const char *brief;         /* interned: for a terminal that has no room for `text`; or NULL */
    const struct frame *frame; /* that the cell names, for a link; or NULL */
    const struct site *kernel; /* that the cell names, for a link; or NULL */
    bool is_list;              /* of names, and `brief` is its start: "advect, +3" */
    bool strong;
};

#define EMPTY ((struct cell){0})
#define TEXT(words) ((struct cell){CELL_TEXT, .text = (words)})
#define NUMBER_IF(condition, number)                                                               \
    ((struct cell){(condition) ? CELL_EXACT : CELL_EMPTY, .value = (number)})
#define NUMBER(number) NUMBER_IF(true, number)
#define NONZERO(number) NUMBER_IF(number, number)
#define KNOWN_IF(condition, number)                                                                \
    ((struct cell){(condition) ? CELL_EXACT : CELL_UNKNOWN, .value = (number)})
#define ESTIMATE_IF(condition, number)                                                             \
    ((struct cell){(condition) ? CELL_ESTIMATE : CELL_EXACT, .value = (number)})
#define QUOTIENT(part, all) ((struct cell){CELL_EXACT, (part), .of = (double)(all)})

/* The arguments for an array of cells and its length. */
#define CELLS(...)                                                                                 \
    (const struct cell[]){__VA_ARGS__},                                                            \
        sizeof((const struct cell[]){__VA_ARGS__}) / sizeof(struct cell)

enum table_layout {
    LAYOUT_GRID,
    LAYOUT_UNTITLED, /* the columns need no titles */
    LAYOUT_LIST,     /* rows are numbered, and each cell is a sentence */
};

struct table {
    const char *name;           /* of its row in the report's list; else NULL */
    const char *title, *detail; /* "Host calls" and ": time inside each function"; or empty */
    enum table_layout layout;
    bool on_first_screen;
    bool comes_later; /* than that screen, although its kind can stand there */
    bool keeps_rows;  /* as long as another table of that screen can spare one */
    struct column *columns;
    guint column_count;
    GArray *cells; /* row after row */
    /* By row, unsigned. A row belongs to the last one before it that is less deep. */
    GArray *depths;
    size_t left_out;  /* rows */
    GPtrArray *notes; /* sentences, to follow the rows */
    GStringChunk *strings;
};

/* `columns` is like "function:name|calls:count|total:time?", or empty; ? marks an optional one. All
 * text is copied. */
struct table *table_new(const char *title, const char *detail, const char *columns);
void table_free(struct table *table);

/* Cells past `count` are empty. */
void table_add(struct table *table, unsigned depth, const struct cell *cells, size_t count);
#define ROW(table, ...) table_add(table, 0, CELLS(__VA_ARGS__))

/* How many of `count` rows to add, by --top and --all. The table says how many are left out. */
guint table_limit(struct table *table, guint count, const struct options *options, unsigned usual);

/* The last row that belongs to no other; 0 if there is only one. Dropping it counts it as left out.
 */
guint table_last_row(const struct table *table);
void table_drop_last_row(struct table *table);

void table_note(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline const struct cell *table_cell(const struct table *table, guint row, guint column) {
    return &g_array_index(table->cells, struct cell, row * table->column_count + column);
}

static inline unsigned table_depth(const struct table *table, guint row) {
    return g_array_index(table->depths, unsigned, row);
}

/* People are not shown a column in which every cell is empty. */
bool table_column_is_used(const struct table *table, guint column);

/* "... and 3 more; --all shows them.", interned. */
const char *left_out_text(size_t count);

/* The cell as people read it, with its unit and marks; to g_free(). Empty for a picture. */
char *cell_text(const struct column *column, const struct cell *cell);

/* Its value as one number: a quotient worked out, a rate in bytes a second. */
double cell_number(const struct column *column, const struct cell *cell);
