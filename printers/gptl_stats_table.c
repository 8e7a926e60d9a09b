/* Writes the statistics that gptl_stats.c has added up. */
#include "printers/cells.h"
#include "printers/gptl.h"

#include <inttypes.h>

void gptl_write_stats_banner(FILE *file, int ranks) {
    fprintf(file, "\n***** GLOBAL STATISTICS (%6d MPI TASKS) *****\n\n", ranks);
}

/* Decimals for %e that keep every digit of `value`: GPTL's six where they are enough. */
static int decimals_for(uint64_t value) {
    return cell_wider(snprintf(NULL, 0, "%" PRIu64, value) - 1, 6);
}

static void write_origin(FILE *file, struct gptl_extreme extreme) {
    fprintf(file, " (%6" PRIu32 " %6" PRIu32 ")", extreme.rank, extreme.thread);
}

static void write_table(FILE *file, const struct gptl_stats *stats) {
    int width = 4, count_decimals = 6, wall_decimals = 6;
    for (struct timer_row *row = stats->names.first; row; row = row->next_sibling) {
        const struct gptl_stat *stat = &stats->stats[row->number];
        width = cell_wider(width, cell_name(NULL, row->name) + 2);
        count_decimals = cell_wider(count_decimals, decimals_for(stat->figures.count));
        wall_decimals = cell_wider(wall_decimals, decimals_for(stat->wall.sum / 1000));
    }
    fprintf(file,
            "%-*s on  processes  threads %*s   %*s %12s (proc   thrd  ) %12s (proc   thrd  )\n",
            width, "name", count_decimals + 6, "count", wall_decimals + 6, "walltotal", "wallmax",
            "wallmin");
    for (struct timer_row *row = stats->names.first; row; row = row->next_sibling) {
        const struct gptl_stat *stat = &stats->stats[row->number];
        cell_quoted(file, row->name, width);
        cell_printf(file, "  %c   %8" PRIu32 " %8" PRIu32 " %.*e   %.*e %12.6f",
                    stat->figures.running ? 'y' : '-', stat->processes, stat->threads,
                    count_decimals, (double)stat->figures.count, wall_decimals,
                    cell_seconds(stat->wall.sum), cell_seconds(stat->wall.max.value));
        write_origin(file, stat->wall.max);
        cell_printf(file, " %12.6f", cell_seconds(stat->wall.min.value));
        write_origin(file, stat->wall.min);
        fputc('\n', file);
    }
}

/* Newton's method, because libm would be one more library in the traced program. */
static double square_root(double value) {
    if (value <= 0) return 0;
    double root = value + 1;
    for (double next; (next = (root + value / root) / 2) < root;) root = next;
    return root;
}

static void write_spread(FILE *file, const struct gptl_stats *stats) {
    fprintf(file,
            "\nMean and deviation are over processes, each with its slowest thread. Self is summed "
            "like the total.\n%16s %16s %16s %16s %16s  Timer\n",
            "Mean", "Deviation", "Self", "Shortest call", "Longest call");
    for (struct timer_row *row = stats->names.first; row; row = row->next_sibling) {
        const struct gptl_stat *stat = &stats->stats[row->number];
        double deviation_ns = stat->processes ? square_root(stat->squares / stat->processes) : 0;
        cell_printf(file, "%16.9f %16.9f %16.9f %16.9f %16.9f  ", stat->mean_ns / 1e9,
                    deviation_ns / 1e9, cell_seconds(stat->figures.self_ns),
                    cell_seconds(stat->figures.min_ns), cell_seconds(stat->figures.max_ns));
        cell_name(file, row->name);
        fputc('\n', file);
    }
}

static void write_counter(FILE *file, const struct gptl_stats *stats, unsigned counter) {
    fprintf(file, "\nCounter %s:\n%20s %20s (proc   thrd  ) %20s (proc   thrd  )  Timer\n",
            stats->names.counter_names[counter], "Total", "Max", "Min");
    for (struct timer_row *row = stats->names.first; row; row = row->next_sibling) {
        const struct gptl_spread *spread = &stats->stats[row->number].counters[counter];
        fprintf(file, "%20" PRIu64 " %20" PRIu64, spread->sum, spread->max.value);
        write_origin(file, spread->max);
        fprintf(file, " %20" PRIu64, spread->min.value);
        write_origin(file, spread->min);
        fputs("  ", file);
        cell_name(file, row->name);
        fputc('\n', file);
    }
}

/* A trace has an open call's time in the total, and t_prf keeps it apart. */
static bool leaves_out_open_calls(const struct gptl_stats *stats) {
    for (size_t i = 0; i < stats->names.count; i++)
        if (stats->stats[i].figures.open_ns) return true;
    return false;
}

void gptl_write_stats(FILE *file, const struct gptl_stats *stats) {
    /* PACE tells this layout from an older one by the first words of the last line. */
    fprintf(file,
            "Written by clprof " CLPROF_VERSION ". Times are in seconds.\n"
            "Calls and totals are summed over all ranks; the extremes are those of one thread.\n"
            "'on' indicates whether the timer was active during output; an open call %s.\n\n",
            leaves_out_open_calls(stats) ? "is left out" : "has its time so far");
    write_table(file, stats);
    write_spread(file, stats);
    for (unsigned i = 0; i < stats->names.counter_count; i++) write_counter(file, stats, i);
    fputc('\n', file);
}
