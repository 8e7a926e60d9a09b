#include "timers/output/tables.h"

#include "printers/cells.h"
#include "printers/gptl.h"
#include "timers/clock.h"
#include "timers/engine.h"
#include "timers/output/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)ENGINE_MAX_COUNTERS <= (int)TIMER_MAX_COUNTERS, "tables hold every counter");

/* GPTL's estimate of what a call costs: two readings of the clock. The best of a few rounds,
 * because the thread may lose its core in one. */
static double two_readings_ns(void) {
    enum { ROUNDS = 5, READINGS = 200 };
    uint64_t best_ns = UINT64_MAX;
    clock_start();
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start_ns = clock_read_ns(CLOCK_MONOTONIC);
        for (int i = 0; i < READINGS; i++) {
            volatile uint64_t ticks = clock_ticks();
            (void)ticks;
        }
        uint64_t took_ns = clock_read_ns(CLOCK_MONOTONIC) - start_ns;
        if (took_ns < best_ns) best_ns = took_ns;
    }
    return 2.0 * (double)best_ns / READINGS;
}

static struct timer_figures figures_of(const struct engine_row *row, enum output_rows rows) {
    struct timer_figures figures = {
        .count = row->count,
        .recursions = row->recursions,
        .total_ns = row->total_ns + (rows == OUTPUT_SO_FAR ? row->open_ns : 0),
        .open_ns = rows == OUTPUT_SO_FAR ? 0 : row->open_ns,
        .self_ns = row->self_ns,
        .min_ns = row->min_ns,
        .max_ns = row->max_ns,
        .operations = row->operations,
        .bytes = row->bytes,
        .running = row->running,
    };
    memcpy(figures.counters, row->counters, sizeof row->counters);
    return figures;
}

static int add_thread(struct timer_table *table, const struct engine_thread *thread,
                      enum output_rows rows) {
    struct timer_row **added = calloc(thread->row_count + 1, sizeof(struct timer_row *));
    int error = added ? 0 : -ENOMEM;
    for (size_t i = 0; !error && i < thread->row_count; i++) {
        const struct engine_row *row = &thread->rows[i];
        if (rows == OUTPUT_INTERVALS && !row->interval) continue;
        struct timer_row *parent = row->parent < 0 ? NULL : added[row->parent];
        struct timer_figures figures = figures_of(row, rows);
        added[i] = timer_table_row(table, (uint32_t)thread->number, parent, row->name);
        if (added[i])
            timer_figures_add(&added[i]->figures, &figures);
        else
            error = -ENOMEM;
    }
    free(added);
    return error;
}

int output_snapshot(struct timer_table *table, enum output_rows rows) {
    struct engine_snapshot *snapshot = clprof_engine_v1()->snapshot();
    int error = -ENOMEM;
    if (snapshot) {
        table->counter_count = (unsigned)snapshot->counter_count;
        memcpy(table->counter_names, snapshot->counter_names, sizeof snapshot->counter_names);
        table->call_overhead_ns = two_readings_ns();
        error = 0;
        for (size_t i = 0; !error && i < snapshot->thread_count; i++)
            error = add_thread(table, &snapshot->threads[i], rows);
    }
    if (error) output_warn("out of memory; the report lacks timers of this process");
    free(snapshot);
    return error;
}

static int write_gathered(FILE *file, struct gptl_stats *stats, const struct mpi_gathered *all,
                          int ranks) {
    for (int rank = 1; rank < ranks; rank++) {
        const int *offset = &all->offsets[rank];
        int error = gptl_stats_add_packed(stats, all->data + *offset, offset[1] - *offset);
        if (error) return error;
    }
    gptl_write_stats(file, stats);
    return 0;
}

int output_stats(FILE *file, const struct group *group, struct timer_table *table) {
    struct gptl_stats stats = {0};
    struct mpi_gathered all;
    char *bytes = NULL;
    size_t size = 0;
    int error = gptl_stats_add(&stats, (uint32_t)group->rank, table);
    if (!error) error = gptl_stats_pack(&stats, &bytes, &size);
    /* One byte is no statistic, so rank 0 learns of a failure instead of leaving a rank out. */
    int gather_error = group_gather(group, error ? "" : bytes, error ? 1 : size, &all);
    if (!error) error = gather_error;
    if (!error && file && group->rank == 0) error = write_gathered(file, &stats, &all, group->size);
    group_free_gathered(&all);
    free(bytes);
    gptl_stats_clear(&stats);
    return error;
}

int output_tree(FILE *file, struct timer_table *table, double measured_seconds) {
    int error = gptl_write_tree(file, table);
    if (error || measured_seconds < 0) return error;
    uint64_t calls = 0;
    for (struct timer_row *row = table->first; row; row = timer_row_next(row))
        if (row->thread == 0) calls += row->figures.count;
    cell_printf(file,
                "\nTime inside the timer calls of thread 0, from its clock readings and as "
                "measured:\nOverhead estimate = %9.3g wallclock seconds\n"
                "Overhead bound    = %9.3g wallclock seconds\n",
                (double)calls * table->call_overhead_ns / 1e9, measured_seconds);
    return 0;
}
