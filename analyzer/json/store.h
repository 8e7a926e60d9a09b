/* The stored form of a profile: its plain members, listed once for store.c and load.c, and the keys
 * that hold it in a document. */
#ifndef CLPROF_ANALYZER_JSON_STORE_H
#define CLPROF_ANALYZER_JSON_STORE_H

#include "analyzer/json/catalog.h"
#include "analyzer/profile/profile.h"

#define IDENTITY_TEXTS(X) X(host) X(command) X(run_id) X(tracer_version) X(window) X(mpi_library)
#define IDENTITY_NUMBERS(X)                                                                        \
    X(size)                                                                                        \
    X(parent_pid)                                                                                  \
    X(start_ns) X(start_unix_ns) X(stack_depth) X(host_only) X(overhead_permille) X(cpu_count)
#define ROW_NUMBERS(X) FIGURE_SUMS(X) X(min_rate) X(max_rate) X(order)
#define TIME_NUMBERS(X) X(count) X(sum_ns) X(min_ns) X(max_ns)
#define FUNCTION_NUMBERS(X) X(count) X(errors) X(total_ns)
#define MEMORY_NUMBERS(X)                                                                          \
    X(allocated)                                                                                   \
    X(allocated_bytes) X(freed) X(freed_bytes) X(largest_bytes) X(leaked) X(leaked_bytes)

/* The key "processes", into the sink's open object. */
void store_processes(struct sink *sink, const struct profile *profile, struct catalog *catalog);

/* The keys "profile" and "warnings". Nothing can be put into the catalog afterwards. */
void store_core(struct sink *sink, const struct profile *profile, struct catalog *catalog);

/* A whole profile that is not yet concluded, for another process of the same program. */
json_t *profile_save(const struct profile *profile);

#endif
