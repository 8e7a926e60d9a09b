#include "printers/rows.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *left, const void *right) {
    const struct timer_row *a = left, *b = right;
    if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
    if (a->parent != b->parent) return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return strcmp(a->name, b->name);
}

struct timer_row *timer_table_row(struct timer_table *table, uint32_t thread,
                                  struct timer_row *parent, const char *name) {
    struct timer_row key = {.thread = thread, .parent = parent, .name = name};
    struct timer_row **found = tfind(&key, &table->index, compare_keys);
    if (found) return *found;

    size_t name_size = strlen(name) + 1;
    struct timer_row *row = malloc(sizeof *row + name_size);
    if (!row) return NULL;
    *row = (struct timer_row){.thread = thread,
                              .level = parent ? parent->level + 1 : 0,
                              .number = table->count,
                              .parent = parent,
                              .name = memcpy(row + 1, name, name_size)};
    if (!tsearch(row, &table->index, compare_keys)) {
        free(row);
        return NULL;
    }
    struct timer_row **first = parent ? &parent->first_child : &table->first;
    struct timer_row **last = parent ? &parent->last_child : &table->last;
    *(*last ? &(*last)->next_sibling : first) = row;
    *last = row;
    table->count++;
    return row;
}

void timer_table_clear(struct timer_table *table) {
    tdestroy(table->index, free);
    *table = (struct timer_table){0};
}

static bool has_timed_call(const struct timer_figures *figures) {
    return figures->count > figures->recursions;
}

void timer_figures_add(struct timer_figures *into, const struct timer_figures *from) {
    if (has_timed_call(from)) {
        if (!has_timed_call(into) || from->min_ns < into->min_ns) into->min_ns = from->min_ns;
        if (from->max_ns > into->max_ns) into->max_ns = from->max_ns;
    }
    into->count += from->count;
    into->recursions += from->recursions;
    into->total_ns += from->total_ns;
    into->open_ns += from->open_ns;
    into->self_ns += from->self_ns;
    into->operations += from->operations;
    into->bytes += from->bytes;
    for (int i = 0; i < TIMER_MAX_COUNTERS; i++) into->counters[i] += from->counters[i];
    into->running |= from->running;
    into->keeps_bytes |= from->keeps_bytes;
}

struct timer_row *timer_row_next(const struct timer_row *row) {
    if (row->first_child) return row->first_child;
    while (row && !row->next_sibling) row = row->parent;
    return row ? row->next_sibling : NULL;
}

static void copy_settings(const struct timer_table *from, struct timer_table *into) {
    memcpy(into->counter_names, from->counter_names, sizeof into->counter_names);
    into->counter_count = from->counter_count;
    into->call_overhead_ns = from->call_overhead_ns;
}

int timer_table_merge_threads(struct timer_table *from, struct timer_table *into) {
    copy_settings(from, into);
    for (struct timer_row *row = from->first; row; row = timer_row_next(row)) {
        row->derived =
            timer_table_row(into, 0, row->parent ? row->parent->derived : NULL, row->name);
        if (!row->derived) return -ENOMEM;
        timer_figures_add(&row->derived->figures, &row->figures);
    }
    return 0;
}

/* Adds a row whose children are all done to its derived row and to its parent. */
static void close_row(struct timer_row *row) {
    struct timer_row *derived = row->derived;
    struct timer_figures figures = row->figures;
    if (--derived->open == 0) {
        derived->all_operations += row->all_operations;
        derived->all_bytes += row->all_bytes;
    } else {
        figures.recursions = figures.count;
        figures.total_ns = figures.open_ns = 0;
        memset(figures.counters, 0, sizeof figures.counters);
    }
    timer_figures_add(&derived->figures, &figures);
    if (row->parent) {
        row->parent->all_operations += row->all_operations;
        if (!figures.keeps_bytes) row->parent->all_bytes += row->all_bytes;
    }
}

int timer_table_flatten(struct timer_table *from, struct timer_table *into) {
    copy_settings(from, into);
    for (struct timer_row *row = from->first, *next; row; row = next) {
        row->derived = timer_table_row(into, row->thread, NULL, row->name);
        if (!row->derived) return -ENOMEM;
        row->derived->open++;
        row->all_operations = row->figures.operations;
        row->all_bytes = row->figures.bytes;
        next = timer_row_next(row);
        for (struct timer_row *stop = next ? next->parent : NULL; row && row != stop;
             row = row->parent)
            close_row(row);
    }
    return 0;
}

static int compare_rows(const void *left, const void *right, void *order) {
    const struct timer_row *a = *(struct timer_row *const *)left;
    const struct timer_row *b = *(struct timer_row *const *)right;
    int result = (*(timer_order **)order)(a, b);
    return result ? result : (a->number > b->number) - (a->number < b->number);
}

struct timer_row **timer_table_sorted(const struct timer_table *table, timer_order *order) {
    struct timer_row **rows = calloc(table->count + 1, sizeof(struct timer_row *));
    if (!rows) return NULL;
    size_t count = 0;
    for (struct timer_row *row = table->first; row; row = row->next_sibling) rows[count++] = row;
    qsort_r(rows, count, sizeof(struct timer_row *), compare_rows, &order);
    return rows;
}
