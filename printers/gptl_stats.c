#include "printers/gptl_stats.h"

#include "format/varint.h"
#include "printers/cells.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static struct gptl_stat *stat_named(struct gptl_stats *stats, const char *name) {
    if (stats->names.count == stats->capacity) {
        size_t capacity = stats->capacity ? 2 * stats->capacity : 16;
        struct gptl_stat *grown = reallocarray(stats->stats, capacity, sizeof *grown);
        if (!grown) return NULL;
        memset(grown + stats->capacity, 0, (capacity - stats->capacity) * sizeof *grown);
        stats->stats = grown;
        stats->capacity = capacity;
    }
    struct timer_row *row = timer_table_row(&stats->names, 0, NULL, name);
    return row ? &stats->stats[row->number] : NULL;
}

/* On a tie the earlier rank and thread stay. */
static void add_spread(struct gptl_spread *into, const struct gptl_spread *from, bool first) {
    into->sum += from->sum;
    if (first || from->max.value > into->max.value) into->max = from->max;
    if (first || from->min.value < into->min.value) into->min = from->min;
}

static void add_stat(struct gptl_stat *into, const struct gptl_stat *from) {
    timer_figures_add(&into->figures, &from->figures);
    if (from->threads == 0) return;
    add_spread(&into->wall, &from->wall, into->threads == 0);
    for (int i = 0; i < TIMER_MAX_COUNTERS; i++)
        add_spread(&into->counters[i], &from->counters[i], into->threads == 0);
    into->threads += from->threads;
    if (from->processes == 0) return;
    /* Chan's update: a plain sum of squares would lose the small spread of a long run. */
    double distance = from->mean_ns - into->mean_ns;
    double share = (double)from->processes / (into->processes + from->processes);
    into->squares += from->squares + distance * distance * into->processes * share;
    into->mean_ns += distance * share;
    into->processes += from->processes;
}

static struct gptl_spread spread_of(uint64_t value, uint32_t rank, uint32_t thread) {
    struct gptl_extreme only = {value, rank, thread};
    return (struct gptl_spread){value, only, only};
}

static int add_thread(struct gptl_stats *process, uint32_t rank, const struct timer_row *row) {
    struct gptl_stat *into = stat_named(process, row->name);
    if (!into) return -ENOMEM;
    struct gptl_stat stat = {.threads = row->figures.count || row->figures.total_ns,
                             .figures = row->figures,
                             .wall = spread_of(row->figures.total_ns, rank, row->thread)};
    for (int i = 0; i < TIMER_MAX_COUNTERS; i++)
        stat.counters[i] = spread_of(row->figures.counters[i], rank, row->thread);
    add_stat(into, &stat);
    return 0;
}

static int add_named(struct gptl_stats *stats, const char *name, const struct gptl_stat *stat) {
    struct gptl_stat *into = stat_named(stats, name);
    if (into) add_stat(into, stat);
    return into ? 0 : -ENOMEM;
}

int gptl_stats_add(struct gptl_stats *stats, uint32_t rank, struct timer_table *table) {
    struct timer_table flat = {0};
    struct gptl_stats process = {0};
    int error = timer_table_flatten(table, &flat);
    for (struct timer_row *row = flat.first; row && !error; row = row->next_sibling)
        error = add_thread(&process, rank, row);
    for (struct timer_row *row = process.names.first; row && !error; row = row->next_sibling) {
        struct gptl_stat *stat = &process.stats[row->number];
        stat->processes = stat->threads > 0;
        stat->mean_ns = (double)stat->wall.max.value;
        error = add_named(stats, row->name, stat);
    }
    memcpy(stats->names.counter_names, table->counter_names, sizeof table->counter_names);
    stats->names.counter_count = table->counter_count;
    gptl_stats_clear(&process);
    timer_table_clear(&flat);
    return error;
}

/* A statistic travels as varints of its words, most of which are small: one rank receives those of
 * all the others. */
enum { STAT_WORDS = sizeof(struct gptl_stat) / sizeof(uint64_t) };

int gptl_stats_pack(const struct gptl_stats *stats, char **bytes, size_t *size) {
    FILE *file = open_memstream(bytes, size);
    if (!file) return -ENOMEM;
    for (struct timer_row *row = stats->names.first; row; row = row->next_sibling) {
        uint64_t words[STAT_WORDS];
        uint8_t packed[STAT_WORDS * VARINT_MAX_SIZE], *end = packed;
        memcpy(words, &stats->stats[row->number], sizeof words);
        for (int i = 0; i < STAT_WORDS; i++) end = varint_put(end, words[i]);
        fwrite(packed, (size_t)(end - packed), 1, file);
        fwrite(row->name, strlen(row->name) + 1, 1, file);
    }
    bool failed = ferror(file);
    return fclose(file) || failed ? -ENOMEM : 0;
}

int gptl_stats_add_packed(struct gptl_stats *stats, const char *bytes, size_t size) {
    for (struct cursor in = cursor_over(bytes, size); in.at < in.end;) {
        uint64_t words[STAT_WORDS];
        for (int i = 0; i < STAT_WORDS; i++) words[i] = varint_get(&in);
        const uint8_t *name_end = memchr(in.at, 0, (size_t)(in.end - in.at));
        if (in.bad || !name_end) return -EINVAL;
        struct gptl_stat stat;
        memcpy(&stat, words, sizeof stat);
        int error = add_named(stats, (const char *)in.at, &stat);
        if (error) return error;
        in.at = name_end + 1;
    }
    return 0;
}

void gptl_stats_clear(struct gptl_stats *stats) {
    timer_table_clear(&stats->names);
    free(stats->stats);
    *stats = (struct gptl_stats){0};
}

/* ---- Writing ---- */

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
