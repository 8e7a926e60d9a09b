#include "printers/gptl.h"

#include "printers/cells.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define COLUMNS " On  Called Recurse   Wallclock          max          min     UTR Overhead \n"

/* The top rows of one thread. */
struct thread_rows {
    struct timer_row **begin, **end;
};

/* Runs a statement for each row of a thread, parents before their children. */
#define EACH_ROW(row, thread)                                                                      \
    for (struct timer_row **top = (thread).begin; top != (thread).end; top++)                      \
        for (struct timer_row *row = *top; row && row != (*top)->next_sibling;                     \
             row = timer_row_next(row))

void gptl_write_process_banner(FILE *file, int rank, int world_rank) {
    fprintf(file, "\n************ PROCESS %6d (%6d) ************\n", rank, world_rank);
}

static int by_thread(const struct timer_row *a, const struct timer_row *b) {
    return (a->thread > b->thread) - (a->thread < b->thread);
}

static struct thread_rows thread_at(struct timer_row **begin) {
    struct thread_rows thread = {begin, begin};
    while (*thread.end && (*thread.end)->thread == (*begin)->thread) thread.end++;
    return thread;
}

static double overhead_seconds(const struct timer_table *table, uint64_t calls) {
    return (double)calls * table->call_overhead_ns / 1e9;
}

/* Counts keep all their digits: a wider field is still a field to the parsers. */
static void write_figures(FILE *file, const struct timer_table *table,
                          const struct timer_figures *figures) {
    fprintf(file, "  %c %7" PRIu64, figures->running ? 'y' : '-', figures->count);
    if (figures->recursions)
        fprintf(file, " %6" PRIu64 " ", figures->recursions);
    else
        fputs("    -   ", file);
    cell_printf(file, "%12.6f %12.6f %12.6f ", cell_seconds(figures->total_ns),
                cell_seconds(figures->max_ns), cell_seconds(figures->min_ns));
    if (table->style.no_overhead)
        fprintf(file, "%16s \n", "-"); /* PACE counts the columns */
    else
        cell_printf(file, "%16.6f \n", overhead_seconds(table, figures->count));
}

/* `parents` gets a top row for each name of each thread, and under it one for each parent. */
static int collect_parents(struct timer_table *table, struct timer_table *parents) {
    for (struct timer_row *row = table->first; row; row = timer_row_next(row)) {
        row->derived = timer_table_row(parents, row->thread, NULL, row->name);
        if (!row->derived) return -ENOMEM;
        const char *name = row->parent ? row->parent->name : "GPTL_ROOT";
        struct timer_row *parent = timer_table_row(parents, row->thread, row->derived, name);
        if (!parent) return -ENOMEM;
        parent->figures.count += row->figures.count;
        row->derived->figures.count += row->figures.count;
    }
    return 0;
}

static bool has_several_parents(const struct timer_row *name) {
    return name->first_child != name->last_child;
}

static int label_width(struct thread_rows thread) {
    int levels = 0, longest = 0;
    EACH_ROW(row, thread) {
        levels = cell_wider(levels, (int)row->level + 1);
        longest = cell_wider(longest, cell_name(NULL, row->name));
    }
    return 2 * (levels + 1) + longest + 2;
}

static void write_label(FILE *file, const struct timer_row *row, int width) {
    int indent = 2 * (int)row->level;
    fprintf(file, "%c %*s", has_several_parents(row->derived) ? '*' : ' ', indent, "");
    cell_quoted(file, row->name, width - 2 - indent);
}

static void write_thread(FILE *file, const struct timer_table *table, struct thread_rows thread) {
    int width = label_width(thread);
    uint32_t number = *thread.begin ? (*thread.begin)->thread : 0;
    uint64_t calls = 0;
    fprintf(file, "\nStats for thread %" PRIu32 ":\n%*s" COLUMNS, number, width, "");
    EACH_ROW(row, thread) {
        write_label(file, row, width);
        write_figures(file, table, &row->figures);
        calls += row->figures.count;
    }
    if (!table->style.no_overhead)
        cell_printf(file, "\nOverhead sum = %9.3g wallclock seconds",
                    overhead_seconds(table, calls));
    fprintf(file, "\nTotal calls  = %" PRIu64 "\n", calls);
}

static uint64_t so_far_ns(const struct timer_row *row) {
    return row->figures.total_ns + row->figures.open_ns;
}

/* Names come last and unquoted here, so that a search for a quoted name finds the tree's row.
 * `first` is the first timer of the first thread. */
static void write_self_times(FILE *file, const struct timer_table *table, struct thread_rows thread,
                             const struct timer_row *first) {
    double percent_per_ns = so_far_ns(first) ? 100 / (double)so_far_ns(first) : 0;
    fprintf(file, "\nSelf time on thread %" PRIu32 ", open calls included:\n%16s %16s",
            (*thread.begin)->thread, "Wallclock", "Self");
    if (table->style.percent) fprintf(file, " %12s", "%_of_first");
    for (unsigned i = 0; i < table->counter_count; i++)
        fprintf(file, " %20s", table->counter_names[i]);
    fputs("  Timer\n", file);
    EACH_ROW(row, thread) {
        cell_printf(file, "%16.9f %16.9f", cell_seconds(so_far_ns(row)),
                    cell_seconds(row->figures.self_ns));
        if (table->style.percent)
            cell_printf(file, " %12.2f", (double)so_far_ns(row) * percent_per_ns);
        for (unsigned i = 0; i < table->counter_count; i++)
            fprintf(file, " %20" PRIu64, row->figures.counters[i]);
        fprintf(file, "  %*s", 2 * (int)row->level, "");
        cell_name(file, row->name);
        fputc('\n', file);
    }
}

static void write_parents(FILE *file, struct timer_row **names) {
    const struct timer_row *previous = NULL;
    for (; *names; names++) {
        const struct timer_row *name = *names;
        if (!has_several_parents(name)) continue;
        if (!previous || previous->thread != name->thread)
            fprintf(file, "\nMultiple parent info for thread %" PRIu32 ":\n", name->thread);
        previous = name;
        for (struct timer_row *parent = name->first_child; parent; parent = parent->next_sibling) {
            fprintf(file, "%8" PRIu64 " ", parent->figures.count);
            cell_padded(file, parent->name, 32);
            fputc('\n', file);
        }
        fprintf(file, "%8" PRIu64 "   ", name->figures.count);
        cell_padded(file, name->name, 32);
        fputs("\n\n", file);
    }
}

/* `shared` has a top row for each name with the sum, and under it a row for each thread. */
static int collect_threads(struct timer_table *table, struct timer_table *shared) {
    struct timer_table flat = {0};
    struct timer_row **rows = NULL;
    int error = timer_table_flatten(table, &flat);
    if (!error && !(rows = timer_table_sorted(&flat, by_thread))) error = -ENOMEM;
    for (size_t i = 0; !error && rows[i]; i++) {
        struct timer_row *sum = timer_table_row(shared, 0, NULL, rows[i]->name);
        struct timer_row *part = sum ? timer_table_row(shared, rows[i]->thread, sum, "") : NULL;
        if (part) {
            part->figures = rows[i]->figures;
            timer_figures_add(&sum->figures, &part->figures);
        } else {
            error = -ENOMEM;
        }
    }
    free(rows);
    timer_table_clear(&flat);
    return error;
}

static void write_shared(FILE *file, const struct timer_table *table,
                         const struct timer_table *shared) {
    int width = 0;
    for (struct timer_row *sum = shared->first; sum; sum = sum->next_sibling)
        width = cell_wider(width, cell_name(NULL, sum->name) + 2);
    fprintf(file, "\nSame stats sorted by timer for threaded regions:\nThd %*s" COLUMNS, width, "");
    for (struct timer_row *sum = shared->first; sum; sum = sum->next_sibling) {
        if (sum->first_child == sum->last_child) continue;
        for (struct timer_row *part = sum->first_child; part; part = part->next_sibling) {
            fprintf(file, "%03" PRIu32 " ", part->thread);
            cell_quoted(file, sum->name, width);
            write_figures(file, table, &part->figures);
        }
        fputs("SUM ", file);
        cell_quoted(file, sum->name, width);
        write_figures(file, table, &sum->figures);
        fputc('\n', file);
    }
}

static void write_overheads(FILE *file, const struct timer_table *table, struct timer_row **tops) {
    uint64_t all_calls = 0;
    for (struct thread_rows thread = thread_at(tops); *thread.begin;
         thread = thread_at(thread.end)) {
        uint64_t calls = 0;
        EACH_ROW(row, thread) calls += row->figures.count;
        cell_printf(file, "OVERHEAD.%03" PRIu32 " (wallclock seconds) = %9.3g\n",
                    (*thread.begin)->thread, overhead_seconds(table, calls));
        all_calls += calls;
    }
    cell_printf(file, "OVERHEAD.SUM (wallclock seconds) = %9.3g\n",
                overhead_seconds(table, all_calls));
}

static void write_sections(FILE *file, const struct timer_table *table, struct timer_row **tops,
                           const struct timer_table *shared) {
    fputs("Written by clprof " CLPROF_VERSION ". Times are in seconds.\n", file);
    if (!table->style.no_preamble)
        fputs("A timer has a row under each of its parents, with the time spent there; * marks one "
              "that has several.\n",
              file);
    struct thread_rows thread = thread_at(tops);
    do write_thread(file, table, thread);
    while (thread = thread_at(thread.end), *thread.begin);
    if (*thread_at(tops).end && !table->style.no_threads_compared) {
        write_shared(file, table, shared);
        if (!table->style.no_overhead) write_overheads(file, table, tops);
    }
    for (thread = thread_at(tops); *thread.begin; thread = thread_at(thread.end))
        write_self_times(file, table, thread, *tops);
}

int gptl_write_tree(FILE *file, struct timer_table *table) {
    struct timer_table shared = {0}, parents = {0};
    int error = collect_threads(table, &shared);
    if (!error)
        error = collect_parents(table, &parents); /* last, because the labels read `derived` */
    struct timer_row **tops = timer_table_sorted(table, by_thread);
    struct timer_row **names = timer_table_sorted(&parents, by_thread);
    if (!tops || !names) error = -ENOMEM;
    if (!error) {
        write_sections(file, table, tops, &shared);
        if (!table->style.no_parents) write_parents(file, names);
    }
    free(tops);
    free(names);
    timer_table_clear(&shared);
    timer_table_clear(&parents);
    return error;
}
