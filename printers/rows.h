/* Timers as the printers take them: a tree of rows for each thread. The engine fills a table
 * inside the program, the analyzer from a trace. A table belongs to one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TIMER_MAX_COUNTERS = 8 };

struct timer_figures {
    uint64_t count;             /* finished calls, recursive ones included */
    uint64_t recursions;        /* of these, the ones inside another call of the same timer */
    uint64_t total_ns;          /* of the finished calls */
    uint64_t open_ns;           /* of a running call so far */
    uint64_t self_ns;           /* the part of both that is outside all children */
    uint64_t min_ns, max_ns;    /* of one outermost call */
    uint64_t operations, bytes; /* counted in the timer itself, not in its children */
    uint64_t counters[TIMER_MAX_COUNTERS];
    bool running;
    bool keeps_bytes; /* they are not added to its parents' */
};

/* One name under one parent on one thread. The table owns it and keeps the links. */
struct timer_row {
    struct timer_figures figures;
    uint64_t all_operations, all_bytes; /* with the children's; set by timer_table_flatten() */
    uint32_t thread;
    unsigned level; /* 0 at the top */
    size_t number;  /* how many rows the table had before this one */
    struct timer_row *parent, *first_child, *last_child, *next_sibling;
    struct timer_row *derived; /* this row's place in the table last derived from its own */
    size_t open;               /* scratch space of timer_table_flatten() */
    const char *name;
};

/* What GPTL's options take out of its call tree file, or put in. */
struct tree_style {
    bool no_preamble, no_overhead, no_threads_compared, no_parents, percent;
};

/* All zero is an empty table. */
struct timer_table {
    struct timer_row *first, *last; /* the top rows of all threads, in the order they were added */
    size_t count;
    void *index;
    /* Set by whoever fills the table. The names are borrowed. */
    const char *counter_names[TIMER_MAX_COUNTERS];
    unsigned counter_count;
    double call_overhead_ns; /* what timing one call costs, or 0 if that is not known */
    struct tree_style style;
};

/* Finds the row, or adds an empty one after its siblings. `parent` is NULL at the top. The name is
 * copied. Returns NULL when out of memory. */
struct timer_row *timer_table_row(struct timer_table *table, uint32_t thread,
                                  struct timer_row *parent, const char *name);

/* Frees the rows and leaves an empty table. */
void timer_table_clear(struct timer_table *table);

void timer_figures_add(struct timer_figures *into, const struct timer_figures *from);

/* The row after this one, parents before their children; NULL after the last. */
struct timer_row *timer_row_next(const struct timer_row *row);

/* Each of these derives a table into the empty `into`, which the caller clears whatever the result,
 * and returns 0 or -ENOMEM. */

/* Adds up equal paths of all threads, as thread 0. Here `into` may hold earlier sums. */
int timer_table_merge_threads(struct timer_table *from, struct timer_table *into);

/* One top row for each name and thread. A call inside another of the same name, at any distance,
 * counts as a recursion, so that no time is counted twice. */
int timer_table_flatten(struct timer_table *from, struct timer_table *into);

typedef int timer_order(const struct timer_row *, const struct timer_row *);

/* The top rows in the given order, equal ones as they were added, and then NULL. The caller frees
 * the array. Returns NULL when out of memory. */
struct timer_row **timer_table_sorted(const struct timer_table *table, timer_order *order);
