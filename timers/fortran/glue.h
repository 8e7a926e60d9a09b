/* The C side of the Fortran modules, which bind to these names. They are exported only so that the
 * installed sources of the modules can be built with another compiler. Strings are terminated. An
 * absent optional argument is NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#pragma GCC visibility push(default)

/* ---- perf_mod ---- */

/* Reads the namelists, on rank 0 alone if there is a communicator, and starts GPTL. Returns 1 when
 * timing is on, 0 when the namelist turns it off, and -1 for a bad namelist. */
int clprof_f_perf_initialize(const char *path, const int *comm, bool log_values, FILE *log);
void clprof_f_perf_finalize(void);

bool clprof_f_perf_enabled(void);
bool clprof_f_perf_barrier_on(void);
bool clprof_f_perf_single_file(void);

void clprof_f_perf_adjust_disabled(int change);
void clprof_f_perf_adjust_detail(int change);
void clprof_f_perf_barrier(const char *event, const int *comm);

/* The arguments of t_prf. Logicals are 0 or 1, and -1 when absent. */
struct perf_request {
    const char *path;
    const int *comm, *outpe_num, *outpe_stride;
    int single_file, global_stats, this_rank;
};

void clprof_f_perf_print(const struct perf_request *request);

/* ---- profiling_oct_m ---- */

/* Returns the mode, or -1 for a bad input file. */
int clprof_f_octopus_initialize(void);
void clprof_f_octopus_output(void);
void clprof_f_octopus_finalize(FILE *log);

/* These take a label in any letter case, without a terminator. */
void clprof_f_octopus_begin(const char *label, size_t size, bool excluded);
void clprof_f_octopus_end(const char *label, size_t size);
const void *clprof_f_octopus_handle(const char *label, size_t size);

/* Returns false, after saying so, when the memory limit has been passed. */
bool clprof_f_octopus_memory(const char *variable, const char *file, int line, int64_t bytes,
                             bool frees);
void clprof_f_octopus_count_file(bool closes);

/* ---- profiler ---- */

enum { V3FIT_NAME_SIZE = 68 };

struct v3fit_row {
    int64_t calls;
    double total_seconds;
    char name[V3FIT_NAME_SIZE]; /* cut, or padded with blanks */
};

/* clprof_add_interval() for a name without a terminator. */
void clprof_f_v3fit_add(const char *name, size_t size, double start);

/* The names by falling average time. Fills at most `capacity` rows; returns how many there are. */
size_t clprof_f_v3fit_rows(struct v3fit_row *rows, size_t capacity);
void clprof_f_v3fit_write(FILE *file);

#pragma GCC visibility pop
