/* The tables of a report, in their order. Each is made by `name_table()`, which returns NULL when
 * it has nothing to say. The text, Markdown and the page show all of them, and --table picks one.
 */
#pragma once

#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

/* X(name) */
#define TABLES(X)                                                                                  \
    X(header)                                                                                      \
    X(unfinished)                                                                                  \
    X(account)                                                                                     \
    X(steady_state)                                                                                \
    X(totals)                                                                                      \
    X(kernels)                                                                                     \
    X(lines)                                                                                       \
    X(advice)                                                                                      \
    X(ranks)                                                                                       \
    X(barriers)                                                                                    \
    X(over_ranks)                                                                                  \
    X(regions)                                                                                     \
    X(region_rates)                                                                                \
    X(devices)                                                                                     \
    X(idle)                                                                                        \
    X(waits)                                                                                       \
    X(kernel_detail)                                                                               \
    X(transfers)                                                                                   \
    X(buffers)                                                                                     \
    X(calls)                                                                                       \
    X(builds)                                                                                      \
    X(memory)                                                                                      \
    X(call_tree)                                                                                   \
    X(notes)

#define X(name) struct table *name##_table(const struct report *report);
TABLES(X)
#undef X
