/* The GPTL and Octopus writers, column by column, and the sums behind them. */
#include "printers/gptl.h"
#include "printers/octopus.h"
#include "tests/support/suite.h"

#include <errno.h>
#include <stdlib.h>

#define MS UINT64_C(1000000)

static struct timer_table table;
static char *text;
static size_t text_size;

static FILE *begin_text(void) {
    free(text);
    return open_memstream(&text, &text_size);
}

static struct timer_row *add(struct timer_row *parent, const char *name,
                             struct timer_figures figures) {
    struct timer_row *row = timer_table_row(&table, 0, parent, name);
    timer_figures_add(&row->figures, &figures);
    return row;
}

static struct timer_figures calls(uint64_t count, uint64_t total_ms, uint64_t min_ms,
                                  uint64_t max_ms) {
    return (struct timer_figures){.count = count,
                                  .total_ns = total_ms * MS,
                                  .self_ns = total_ms * MS,
                                  .min_ns = min_ms * MS,
                                  .max_ns = max_ms * MS};
}

static void expect_lines(const char *lines) {
    ck_assert_msg(strstr(text, lines), "no\n%s\nin\n%.1500s", lines, text);
}

START_TEST(gptl_tree_columns) {
    struct timer_row *loop = add(NULL, "LOOP", calls(1, 12500, 12500, 12500));
    add(loop, "halo", calls(96, 1200, 10, 30))->figures.recursions = 12;
    add(NULL, "halo", (struct timer_figures){.running = true});
    table.call_overhead_ns = 100;
    FILE *file = begin_text();
    ck_assert_int_eq(gptl_write_tree(file, &table), 0);
    fclose(file);
    expect_lines("\nStats for thread 0:\n"
                 "             On  Called Recurse   Wallclock          max          min     UTR "
                 "Overhead \n"
                 "  \"LOOP\"      -       1    -      12.500000    12.500000    12.500000         "
                 "0.000000 \n"
                 "*   \"halo\"    -      96     12     1.200000     0.030000     0.010000         "
                 "0.000010 \n"
                 "* \"halo\"      y       0    -       0.000000     0.000000     0.000000         "
                 "0.000000 \n"
                 "\nOverhead sum =   9.7e-06 wallclock seconds\nTotal calls  = 97\n");
    expect_lines("Multiple parent info for thread 0:\n      96 LOOP  ");
}
END_TEST

static void add_octopus_run(void) {
    struct timer_row *root = add(NULL, OCTOPUS_ROOT, calls(1, 10000, 10000, 10000));
    root->figures.self_ns = 4000 * MS;
    struct timer_row *child = add(root, "HPSI", calls(200, 6000, 25, 40));
    child->figures.operations = 3000000000;
    child->figures.bytes = UINT64_C(600) << 20;
}

START_TEST(octopus_time_columns) {
    add_octopus_run();
    FILE *file = begin_text();
    ck_assert_int_eq(octopus_write_time(file, &table), 0);
    fclose(file);
    expect_lines("\nTAG                           NUM_CALLS      TOTAL_TIME   TIME_PER_CALL        "
                 "MIN_TIME    MFLOPS  MBYTES/S   %TIME |       TOTAL_TIME   TIME_PER_CALL    MFLOPS"
                 "  MBYTES/S   %TIME\n");
    expect_lines("=\nHPSI                                200        6.000000        0.030000       "
                 " 0.025000     500.0     100.0    60.0 |         6.000000        0.030000     "
                 "500.0     100.0    60.0\n"
                 "COMPLETE_RUN                          1       10.000000       10.000000       "
                 "10.000000     300.0      60.0   100.0 |         4.000000        4.000000       "
                 "0.0       0.0    40.0\n");
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        ck_assert_int_eq(line[116], '|');
}
END_TEST

START_TEST(octopus_tree_and_yaml_columns) {
    add_octopus_run();
    add(NULL, "MANY", calls(12345678, 1, 0, 0));
    FILE *file = begin_text();
    ck_assert_int_eq(octopus_write_tree(file, &table), 0);
    ck_assert_int_eq(octopus_write_yaml(file, &table), 0);
    fclose(file);
    expect_lines("Tree level, region                      % of total % of parent   Full time\n"
                 "| COMPLETE_RUN                            100.00%    100.00%       10.0000\n"
                 "-| HPSI                                    60.00%     60.00%        6.0000\n");
    expect_lines("data:\n  \"HPSI\"                   : [   200,  0.600E+01,  0.500E+03,  "
                 "0.100E+03,  0.600E+01,  0.500E+03,  0.100E+03]\n");
    expect_lines(": [12345678,  0.100E-02,  0.000E+00,");
}
END_TEST

START_TEST(empty_tables_have_their_headers) {
    struct gptl_stats stats = {0};
    FILE *file = begin_text();
    ck_assert_int_eq(gptl_write_tree(file, &table), 0);
    ck_assert_int_eq(gptl_stats_add(&stats, 0, &table), 0);
    gptl_write_stats(file, &stats);
    ck_assert_int_eq(octopus_write_time(file, &table), 0);
    ck_assert_int_eq(octopus_write_yaml(file, &table), 0);
    fclose(file);
    expect_lines("UTR Overhead \n\n");
    expect_lines("wallmin (proc   thrd  )\n\n");
    expect_lines("data: {}\n");
}
END_TEST

static unsigned random_below(unsigned *seed, unsigned limit) {
    return (unsigned)rand_r(seed) % limit;
}

/* Forty rows or fewer with three names, on two threads. */
static void add_random_tree(unsigned *seed) {
    static const char *const names[] = {"a", "b", "c"};
    struct timer_row *rows[40];
    for (unsigned i = 0; i < 40; i++) {
        struct timer_row *parent = i && random_below(seed, 5) ? rows[random_below(seed, i)] : NULL;
        uint32_t thread = parent ? parent->thread : random_below(seed, 2);
        rows[i] = timer_table_row(&table, thread, parent, names[random_below(seed, 3)]);
        rows[i]->figures = calls(1, random_below(seed, 1000), 1, 1);
        rows[i]->figures.operations = random_below(seed, 1000);
    }
}

static bool is_within(const struct timer_row *row, const char *name) {
    for (; row; row = row->parent)
        if (strcmp(row->name, name) == 0) return true;
    return false;
}

START_TEST(flattening_counts_nothing_twice) {
    for (unsigned round = 0, seed = 1; round < 100; round++) {
        struct timer_table flat = {0};
        add_random_tree(&seed);
        ck_assert_int_eq(timer_table_flatten(&table, &flat), 0);
        for (struct timer_row *sum = flat.first; sum; sum = sum->next_sibling) {
            uint64_t total_ns = 0, operations = 0, count = 0;
            for (struct timer_row *row = table.first; row; row = timer_row_next(row)) {
                if (row->thread != sum->thread || !is_within(row, sum->name)) continue;
                operations += row->figures.operations;
                count += strcmp(row->name, sum->name) == 0;
                if (!is_within(row->parent, sum->name)) total_ns += row->figures.total_ns;
            }
            ck_assert_uint_eq(sum->figures.total_ns, total_ns);
            ck_assert_uint_eq(sum->all_operations, operations);
            ck_assert_uint_eq(sum->figures.count, count);
        }
        timer_table_clear(&flat);
        timer_table_clear(&table);
    }
}
END_TEST

static char *stats_text(struct gptl_stats *stats) {
    char *written = NULL;
    FILE *file = open_memstream(&written, &text_size);
    gptl_write_stats(file, stats);
    fclose(file);
    gptl_stats_clear(stats);
    return written;
}

START_TEST(statistics_survive_packing) {
    struct gptl_stats direct = {0}, received = {0};
    for (unsigned rank = 0, seed = 2; rank < 20; rank++) {
        struct gptl_stats own = {0}, spare = {0};
        char *bytes = NULL;
        size_t size = 0;
        add_random_tree(&seed);
        ck_assert_int_eq(gptl_stats_add(&direct, rank, &table), 0);
        ck_assert_int_eq(gptl_stats_add(&own, rank, &table), 0);
        ck_assert_int_eq(gptl_stats_pack(&own, &bytes, &size), 0);
        ck_assert_int_eq(gptl_stats_add_packed(&received, bytes, size), 0);
        ck_assert_int_eq(gptl_stats_add_packed(&spare, bytes, size - 1), -EINVAL);
        ck_assert_int_eq(gptl_stats_add_packed(&spare, "", 1), -EINVAL);
        free(bytes);
        gptl_stats_clear(&own);
        gptl_stats_clear(&spare);
        timer_table_clear(&table);
    }
    ck_assert_uint_eq(direct.stats[0].processes, 20);
    char *expected = stats_text(&direct), *got = stats_text(&received);
    ck_assert_str_eq(got, expected);
    free(expected);
    free(got);
}
END_TEST

START_TEST(a_long_run_keeps_its_small_deviation) {
    struct gptl_stats stats = {0};
    for (unsigned rank = 0; rank < 2; rank++) {
        add(NULL, "run", calls(1, 0, 0, 0))->figures.total_ns = 86400000 * MS + rank * 2000ULL;
        ck_assert_int_eq(gptl_stats_add(&stats, rank, &table), 0);
        timer_table_clear(&table);
    }
    text = stats_text(&stats);
    expect_lines(" 86400.000001000      0.000001000 ");
}
END_TEST

SUITE_MAIN("tables", gptl_tree_columns, octopus_time_columns, octopus_tree_and_yaml_columns,
           empty_tables_have_their_headers, flattening_counts_nothing_twice,
           statistics_survive_packing, a_long_run_keeps_its_small_deviation)
