#include "printers/octopus.h"

#include "printers/cells.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 25, TREE_LEVELS = 13, YAML_LONGEST_KEY = 1024 };

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static double megaflops(uint64_t operations, uint64_t ns) {
    return ratio((double)operations / 1e6, cell_seconds(ns));
}

static double megabytes_per_second(uint64_t bytes, uint64_t ns) {
    return ratio((double)bytes / OCTOPUS_MBYTE, cell_seconds(ns));
}

static double percent(uint64_t part_ns, uint64_t whole_ns) {
    return 100 * ratio((double)part_ns, (double)whole_ns);
}

static uint64_t root_ns(const struct timer_table *table) {
    uint64_t total_ns = 0;
    for (struct timer_row *row = table->first; row; row = timer_row_next(row))
        if (strcmp(row->name, OCTOPUS_ROOT) == 0) total_ns += row->figures.total_ns;
    return total_ns;
}

static int label_width(const struct timer_table *table) {
    int width = LABEL_WIDTH;
    for (struct timer_row *row = table->first; row; row = timer_row_next(row))
        width = cell_wider(width, cell_name(NULL, row->name));
    return width;
}

/* One row for each label with a finished call, by falling self time. */
struct labels {
    struct timer_table table;
    struct timer_row **rows;
};

static int by_self_time(const struct timer_row *a, const struct timer_row *b) {
    return (a->figures.self_ns < b->figures.self_ns) - (a->figures.self_ns > b->figures.self_ns);
}

static int labels_collect(struct labels *labels, struct timer_table *table) {
    struct timer_table merged = {0};
    int error = timer_table_merge_threads(table, &merged);
    if (!error) error = timer_table_flatten(&merged, &labels->table);
    timer_table_clear(&merged);
    if (!error) labels->rows = timer_table_sorted(&labels->table, by_self_time);
    if (!labels->rows) {
        timer_table_clear(&labels->table);
        return -ENOMEM;
    }
    size_t kept = 0;
    for (size_t i = 0; labels->rows[i]; i++)
        if (labels->rows[i]->figures.count) labels->rows[kept++] = labels->rows[i];
    labels->rows[kept] = NULL;
    return 0;
}

static void labels_clear(struct labels *labels) {
    free(labels->rows);
    timer_table_clear(&labels->table);
}

static void write_time_header(FILE *file, int width) {
    fprintf(file, "%*s%-48s|%34s\n%*s", width + 43, "", "CUMULATIVE TIME", "SELF TIME", width + 17,
            "");
    cell_repeat(file, '-', 74);
    fputc('|', file);
    cell_repeat(file, '-', 61);
    fprintf(file, "\n%-*s%14s%16s%16s%16s%10s%10s%8s | %16s%16s%10s%10s%8s\n", width, "TAG",
            "NUM_CALLS", "TOTAL_TIME", "TIME_PER_CALL", "MIN_TIME", "MFLOPS", "MBYTES/S", "%TIME",
            "TOTAL_TIME", "TIME_PER_CALL", "MFLOPS", "MBYTES/S", "%TIME");
    cell_repeat(file, '=', width + 91);
    fputc('|', file);
    cell_repeat(file, '=', 61);
    fputc('\n', file);
}

int octopus_write_time(FILE *file, struct timer_table *table) {
    struct labels labels = {0};
    if (labels_collect(&labels, table)) return -ENOMEM;
    int width = label_width(&labels.table);
    uint64_t run_ns = root_ns(table);
    write_time_header(file, width);
    for (struct timer_row **at = labels.rows; *at; at++) {
        const struct timer_row *row = *at;
        const struct timer_figures *own = &row->figures;
        double total = cell_seconds(own->total_ns), self = cell_seconds(own->self_ns);
        cell_padded(file, row->name, width);
        cell_printf(file, " %13" PRIu64 " %15.6f %15.6f %15.6f %9.1f %9.1f %7.1f | ", own->count,
                    total, total / (double)own->count, cell_seconds(own->min_ns),
                    megaflops(row->all_operations, own->total_ns),
                    megabytes_per_second(row->all_bytes, own->total_ns),
                    percent(own->total_ns, run_ns));
        cell_printf(file, "%16.6f %15.6f %9.1f %9.1f %7.1f\n", self, self / (double)own->count,
                    megaflops(own->operations, own->self_ns),
                    megabytes_per_second(own->bytes, own->self_ns), percent(own->self_ns, run_ns));
    }
    labels_clear(&labels);
    return 0;
}

static void write_yaml_number(FILE *file, double value) {
    fputs(",  ", file);
    cell_scientific(file, value, 3);
}

int octopus_write_yaml(FILE *file, struct timer_table *table) {
    struct labels labels = {0};
    if (labels_collect(&labels, table)) return -ENOMEM;
    fprintf(file,
            "schema: [num_calls, total_time, total_throughput, total_bandwidth, self_time, "
            "self_throughput, self_bandwidth]\ndata:%s\n",
            *labels.rows ? "" : " {}");
    for (struct timer_row **at = labels.rows; *at; at++) {
        const struct timer_row *row = *at;
        const struct timer_figures *own = &row->figures;
        bool explicit_key = 4 * (size_t)cell_name(NULL, row->name) + 2 > YAML_LONGEST_KEY;
        fputs(explicit_key ? "  ? " : "  ", file);
        cell_quoted(file, row->name, LABEL_WIDTH);
        fprintf(file, "%s: [%6" PRIu64, explicit_key ? "\n  " : "", own->count);
        write_yaml_number(file, cell_seconds(own->total_ns));
        write_yaml_number(file, megaflops(row->all_operations, own->total_ns));
        write_yaml_number(file, megabytes_per_second(row->all_bytes, own->total_ns));
        write_yaml_number(file, cell_seconds(own->self_ns));
        write_yaml_number(file, megaflops(own->operations, own->self_ns));
        write_yaml_number(file, megabytes_per_second(own->bytes, own->self_ns));
        fputs("]\n", file);
    }
    labels_clear(&labels);
    return 0;
}

static void write_tree(FILE *file, const struct timer_table *merged) {
    uint64_t run_ns = root_ns(merged);
    int levels = TREE_LEVELS;
    for (struct timer_row *row = merged->first; row; row = timer_row_next(row))
        levels = cell_wider(levels, (int)row->level);
    int width = levels + label_width(merged);
    fprintf(file, "%-*s%% of total %% of parent   Full time\n", width + 2, "Tree level, region");
    for (struct timer_row *row = merged->first; row; row = timer_row_next(row)) {
        uint64_t total_ns = row->figures.total_ns;
        cell_repeat(file, '-', (int)row->level);
        fputs("| ", file);
        cell_padded(file, row->name, width - (int)row->level);
        cell_printf(file, " %7.2f%%  %8.2f%%  %12.4f\n", percent(total_ns, run_ns),
                    percent(total_ns, row->parent ? row->parent->figures.total_ns : run_ns),
                    cell_seconds(total_ns));
    }
    fputs("// Each dash is one level. A region has a row under each of its parents.\n"
          "// Written by clprof " CLPROF_VERSION ".\n",
          file);
}

int octopus_write_tree(FILE *file, struct timer_table *table) {
    struct timer_table merged = {0};
    int error = timer_table_merge_threads(table, &merged);
    if (!error) write_tree(file, &merged);
    timer_table_clear(&merged);
    return error;
}
