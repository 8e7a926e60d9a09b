/* Sums of a profile's rows, by whatever a table is keyed on. */
#pragma once

#include "analyzer/profile/profile.h"

/* Calls of each function, with a site or not: struct function_row, largest total first. */
GPtrArray *profile_calls(const struct profile *profile);

/* Of the functions whose calls have no place in the timeline; NULL unless it took over `least_ns`.
 */
const struct function_row *profile_costliest_counted(const struct profile *profile,
                                                     uint64_t least_ns);

/* The memory rows that hold memory of their own, leaks first, then by bytes; not copies. */
GPtrArray *profile_buffers(const struct profile *profile);

/* The devices that rows name, in order. */
GPtrArray *profile_devices(const struct profile *profile);

enum row_set {
    ROWS_KERNELS = 1,
    ROWS_TRANSFERS = 2,
    ROWS_OTHER_COMMANDS = 4, /* markers too */
    ROWS_BUILDS = 8,
    ROWS_OTHER_CALLS = 16,
    ROWS_MPI = 32,
    ROWS_WORK = ROWS_KERNELS | ROWS_TRANSFERS,
    ROWS_COMMANDS = ROWS_WORK | ROWS_OTHER_COMMANDS,
    ROWS_CALLS = ROWS_BUILDS | ROWS_OTHER_CALLS | ROWS_MPI,
    ROWS_ALL = ROWS_COMMANDS | ROWS_CALLS,
};

enum row_set op_row_set(uint32_t op);

enum row_key {
    BY_OP = 1 << 0,
    BY_FUNCTION = 1 << 1,
    BY_KERNEL = 1 << 2,
    BY_DEVICE = 1 << 3,
    BY_SIZE = 1 << 4,
    BY_STACK = 1 << 5,
    BY_USER_LINE = 1 << 6, /* a stack of the row's line, then the function that it calls if any */
    BY_REGION = 1 << 7,
    BY_BUFFER = 1 << 8, /* named buffers by name alone */
    BY_PROGRAM = 1 << 9,
    BY_THREAD = 1 << 10,
    BY_NAME = 1 << 11,        /* whatever site_label() needs */
    BY_BUFFER_TEXT = 1 << 12, /* a buffer whose name is what tables call the rows' */
    BY_CALLERS = 1 << 13,     /* among the rows of one line */
};

/* Sums the rows in `set` that agree in `keys`. Returns rows, largest total first, whose site and
 * thread hold only those keys (the rest is NULL or 0); free them with g_ptr_array_unref(). */
GPtrArray *rows_group(const GPtrArray *rows, unsigned set, unsigned keys);
void rows_sort(GPtrArray *rows, enum sort_order order);

/* Of groups in the order of their totals: removes those in which every enqueue was refused. */
void groups_drop_empty(GPtrArray *groups);
void group_merge(struct row *into, const struct row *from);
/* Past `limit`, the last group sums the rest. Returns how many it sums, or 0. */
guint groups_sum_rest(GPtrArray *groups, guint limit);

/* The whole stack of a group's costliest row. */
const struct stack *group_stack(const struct row *group);

/* The most local and private memory, and the largest preferred multiple, among a group's sites. */
struct site group_resources(const struct row *group);

/* The sum of the rows in `set`, without a histogram: there is nothing to free, and no median. */
struct figures rows_sum(const GPtrArray *rows, unsigned set);
