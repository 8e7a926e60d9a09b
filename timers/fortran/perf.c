/* perf_mod's settings and files. Its timing calls go straight to GPTL's entry points, so C code in
 * the same program shares the timers. */
#include "printers/cells.h"
#include "printers/gptl.h"
#include "timers/engine.h"
#include "timers/fortran/glue.h"
#include "timers/fortran/perf_settings.h"
#include "timers/gptl/gptl.h"
#include "timers/gptl/timing.h"
#include "timers/output/files.h"
#include "timers/output/group.h"
#include "timers/output/tables.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULTS(name, kind, initial) .name = (initial),

static const struct perf_settings defaults = {PERF_SETTINGS(DEFAULTS)};
static struct perf_settings settings = {PERF_SETTINGS(DEFAULTS)};

/* The process that has called t_initf and neither t_prf nor t_finalizef, or 0; and its place in the
 * world, which MPI no longer tells at exit. */
static pid_t unprinted_pid;
static struct group world;

static void log_value(FILE *log, const char *name, enum setting_kind kind, int value) {
    int width = 26 - (int)strlen(name);
    fprintf(log, " (t_initf)       %s=", name);
    if (kind == SETTING_LOGICAL)
        fprintf(log, "%*s\n", width, value ? "T" : "F");
    else
        fprintf(log, "%*d\n", width, value);
}

static bool read_settings(const char *path, bool log_values, FILE *log) {
    fprintf(log, " (t_initf) Read in prof_inparm namelist from: %s%s\n", path,
            access(path, F_OK) ? " (no such file: the defaults apply)" : "");
    if (!perf_settings_read(path, &settings)) return false;
    if (settings.timer < GPTLgettimeofday || settings.timer > GPTLpapitime) {
        fprintf(log, " (t_initf) There is no profile_timer %d; it is ignored\n", settings.timer);
        settings.timer = defaults.timer;
    }
    if (!log_values) return true;
#define X(name, kind, initial) log_value(log, "profile_" #name, SETTING_##kind, settings.name);
    PERF_SETTINGS(X)
#undef X
    return true;
}

static void start_counters(void) {
    bool any = false;
    for (int i = 0; i < PERF_COUNTERS; i++) {
        if (!*settings.counters[i] || !strcasecmp(settings.counters[i], "PAPI_NO_CTR")) continue;
        clprof_add_counter(settings.counters[i]);
        any = true;
    }
    if (!any) clprof_add_counter("PAPI_FP_OPS");
}

int clprof_f_perf_initialize(const char *path, const int *comm, bool log_values, FILE *log) {
    struct group group = comm ? group_of_fortran(comm) : (struct group){.size = 1};
    settings = defaults;
    bool good = group.rank != 0 || read_settings(path, log_values, log);
    if (group.parallel) {
        mpi_abi_broadcast(group.comm, &good, sizeof good);
        mpi_abi_broadcast(group.comm, &settings, sizeof settings);
    }
    if (!good) return -1;
    if (settings.disable) return 0;

    const struct engine *timers = clprof_engine_v1();
    timers->set(ENGINE_DEPTH_LIMIT, settings.depth_limit);
    timers->set(ENGINE_DETAIL_LIMIT, settings.detail_limit);
    timers->set(ENGINE_DETAIL_SUFFIX, settings.add_detail);
    if (settings.papi_enable) start_counters();
    GPTLsetutr(settings.timer);
    GPTLsetoption(GPTLprofile_ovhd, settings.ovhd_measurement);
    GPTLinitialize();
    world = group_of_fortran(NULL);
    unprinted_pid = getpid();
    return 1;
}

void clprof_f_perf_finalize(void) {
    const struct engine *timers = clprof_engine_v1();
    GPTLfinalize();
    timers->set(ENGINE_DETAIL, 0);
    timers->set(ENGINE_DETAIL_LIMIT, INT_MAX);
    timers->set(ENGINE_DETAIL_SUFFIX, false);
    timers->set(ENGINE_DISABLED, 0);
    unprinted_pid = 0;
}

bool clprof_f_perf_enabled(void) {
    const struct engine *timers = clprof_engine_v1();
    return timers->adjust(ENGINE_DISABLED, 0) == 0 &&
           timers->adjust(ENGINE_DETAIL, 0) <= timers->adjust(ENGINE_DETAIL_LIMIT, 0);
}

bool clprof_f_perf_barrier_on(void) {
    return settings.barrier;
}

bool clprof_f_perf_single_file(void) {
    return settings.single_file;
}

void clprof_f_perf_adjust_disabled(int change) {
    if (!timing_in_parallel()) clprof_engine_v1()->adjust(ENGINE_DISABLED, change);
}

void clprof_f_perf_adjust_detail(int change) {
    if (!timing_in_parallel()) clprof_adjust_detail(change);
}

void clprof_f_perf_barrier(const char *event, const int *comm) {
    if (!settings.barrier || timing_in_parallel() || !clprof_f_perf_enabled()) return;
    struct group group = group_of_fortran(comm);
    if (event) GPTLstart(event);
    if (group.parallel) mpi_abi_barrier(group.comm);
    if (event) GPTLstop(event);
}

/* ---- t_prf ---- */

struct printing {
    struct group group;
    struct timer_table table;
    int error; /* of the snapshot */
    bool stats, tree, single_file;
};

static int argument_or(int argument, int setting) {
    return argument < 0 ? setting : argument;
}

static bool is_output_rank(int rank, int count, int stride) {
    if (stride < 1) stride = 1;
    return rank % stride == 0 && (count < 0 || rank / stride < count);
}

static int write_tree(FILE *file, struct printing *printing) {
    gptl_write_process_banner(file, printing->group.rank, printing->group.world_rank);
    double overhead = clprof_gptl_overhead_v1();
    if (overhead >= 0) {
        fputs("** TIMING OVERHEAD     ", file);
        cell_scientific(file, overhead, 10);
        fputs(" SECONDS *\n", file);
    }
    fputc('\n', file);
    return printing->error ?: output_tree(file, &printing->table, overhead);
}

/* Collective. The file is rank 0's, and NULL if that could not be opened. */
static int write_stats(FILE *file, struct printing *printing) {
    if (file) gptl_write_stats_banner(file, printing->group.size);
    return output_stats(file, &printing->group, &printing->table) ?: printing->error;
}

static void write_tree_file(const char *base, struct printing *printing) {
    char path[PATH_MAX + 16];
    int digits = snprintf(NULL, 0, "%d", printing->group.size - 1);
    snprintf(path, sizeof path, "%s.%0*d", base, digits < 6 ? digits : 6, printing->group.rank);
    FILE *file = output_open(path, "we");
    if (file) output_close(file, path, write_tree(file, printing));
}

static void write_separate_files(const char *base, struct printing *printing) {
    if (printing->stats) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%s_stats", base);
        FILE *file = printing->group.rank == 0 ? output_open(path, "we") : NULL;
        output_close(file, path, write_stats(file, printing));
    }
    if (printing->tree) write_tree_file(base, printing);
}

/* Rank 0 writes for all, since appending from several hosts is not safe on every file system. */
static void write_single_file(const char *path, struct printing *printing) {
    FILE *file = printing->group.rank == 0 ? output_open(path, "we") : NULL;
    int error = printing->stats ? write_stats(file, printing) : 0;

    char *text = NULL;
    size_t size = 0;
    if (printing->tree) {
        FILE *own = open_memstream(&text, &size);
        if (!own) output_warn("cannot write this rank's part of %s: %m", path);
        if (own && output_close(own, path, write_tree(own, printing))) size = 0;
    }
    struct mpi_gathered all;
    error = group_gather(&printing->group, text, size, &all) ?: error;
    if (file && !error) fwrite(all.data, 1, (size_t)all.offsets[printing->group.size], file);
    output_close(file, path, error);
    group_free_gathered(&all);
    free(text);
}

/* After MPI_Finalize, when every rank would take itself for rank 0 and write the same files. */
static void keep_ranks_apart(struct printing *printing) {
    if (world.rank == 0)
        output_warn("t_prf came after MPI_Finalize; there are only the ranks' own call trees");
    printing->group = world;
    printing->stats = printing->single_file = false;
}

void clprof_f_perf_print(const struct perf_request *request) {
    GPTLstart("t_prf");
    struct printing printing = {.group = group_of_fortran(request->comm),
                                .stats = argument_or(request->global_stats, settings.global_stats),
                                .single_file =
                                    argument_or(request->single_file, settings.single_file)};
    if (world.size > 1 && !mpi_abi_running()) keep_ranks_apart(&printing);
    int count = request->outpe_num ? *request->outpe_num : settings.outpe_num;
    int stride = request->outpe_stride ? *request->outpe_stride : settings.outpe_stride;
    printing.tree =
        argument_or(request->this_rank, is_output_rank(printing.group.rank, count, stride));
    printing.error = output_snapshot(&printing.table, OUTPUT_FINISHED);
    if (printing.single_file)
        write_single_file(request->path ?: "timing_all", &printing);
    else
        write_separate_files(request->path ?: "timing", &printing);
    timer_table_clear(&printing.table);
    unprinted_pid = 0;
    GPTLstop("t_prf");
}

/* A run that stops early still leaves its call trees. Other ranks may be gone, so nothing here is
 * collective. */
__attribute__((destructor)) static void print_at_exit(void) {
    if (unprinted_pid != getpid()) return;
    if (!is_output_rank(world.rank, settings.outpe_num, settings.outpe_stride)) return;
    struct printing printing = {.group = world};
    printing.error = output_snapshot(&printing.table, OUTPUT_FINISHED);
    if (world.rank == 0)
        output_warn("the program ended before t_prf; its timers go to timing_at_exit.RANK");
    write_tree_file("timing_at_exit", &printing);
    timer_table_clear(&printing.table);
}
