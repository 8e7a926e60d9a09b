/* The tables of a report, in their order. Each is made by `name_table()`, which returns NULL when
 * it has nothing to say. The text, Markdown and the page show all of them, and --table picks one.
 */
#pragma once

#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

enum table_flag {
    FIRST_SCREEN = 1,
    NOT_FILTERED = 2, /* it is made from the whole run */
    /* Its times are sums, which its title says where that matters. */
    SUMS_PROCESSES = 4,
    SUMS_QUEUES = 8 | SUMS_PROCESSES,
    SUMS_THREADS = 16 | SUMS_PROCESSES,
    ANSWERS_WHAT_IF = 32, /* with that option, only these are shown */
};

/* X(name, flags) */
#define TABLES(X)                                                                                  \
    X(header, FIRST_SCREEN | ANSWERS_WHAT_IF)                                                      \
    X(slowdown, FIRST_SCREEN | NOT_FILTERED)                                                       \
    X(what_if, FIRST_SCREEN | NOT_FILTERED | ANSWERS_WHAT_IF)                                      \
    X(critical_path_then, FIRST_SCREEN | NOT_FILTERED | ANSWERS_WHAT_IF)                           \
    X(unfinished, FIRST_SCREEN)                                                                    \
    X(account, FIRST_SCREEN | NOT_FILTERED)                                                        \
    X(steady_state, FIRST_SCREEN | NOT_FILTERED)                                                   \
    X(totals, FIRST_SCREEN | SUMS_PROCESSES)                                                       \
    X(critical_path, FIRST_SCREEN | NOT_FILTERED)                                                  \
    X(kernels, FIRST_SCREEN | SUMS_QUEUES)                                                         \
    X(mpi, FIRST_SCREEN | SUMS_THREADS)                                                            \
    X(advice, FIRST_SCREEN)                                                                        \
    X(symbols, FIRST_SCREEN)                                                                       \
    X(lines, SUMS_QUEUES)                                                                          \
    X(host, SUMS_PROCESSES)                                                                        \
    X(ranks, NOT_FILTERED)                                                                         \
    X(delays, 0)                                                                                   \
    X(barriers, 0)                                                                                 \
    X(over_ranks, 0)                                                                               \
    X(regions, 0)                                                                                  \
    X(region_rates, 0)                                                                             \
    X(devices, NOT_FILTERED | SUMS_PROCESSES)                                                      \
    X(idle, SUMS_PROCESSES)                                                                        \
    X(waits, SUMS_THREADS)                                                                         \
    X(kernel_detail, 0)                                                                            \
    X(transfers, SUMS_QUEUES)                                                                      \
    X(buffers, SUMS_QUEUES)                                                                        \
    X(calls, SUMS_THREADS)                                                                         \
    X(builds, SUMS_THREADS)                                                                        \
    X(memory, SUMS_PROCESSES)                                                                      \
    X(call_tree, SUMS_QUEUES)                                                                      \
    X(notes, NOT_FILTERED | SUMS_PROCESSES)

#define X(name, flags) struct table *name##_table(const struct report *report);
TABLES(X)
#undef X
