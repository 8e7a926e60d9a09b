/* profiling_oct_m's settings, files and summaries. */
#include "printers/octopus.h"

#include "printers/cells.h"
#include "printers/gptl.h"
#include "timers/clock.h"
#include "timers/engine.h"
#include "timers/fortran/glue.h"
#include "timers/fortran/octopus_input.h"
#include "timers/output/files.h"
#include "timers/output/group.h"
#include "timers/output/process_sizes.h"
#include "timers/output/tables.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER "profiling"

typedef char file_path[64];

/* Only the collective routines change these, outside parallel regions. */
static struct octopus_settings settings;
static struct group world;
static uint64_t start_ns;
static FILE *memory_log;
static file_path memory_path;

static _Atomic uint64_t file_opens, file_closes;

static FILE *open_rank_file(file_path path, const char *name, const char *extension) {
    snprintf(path, sizeof(file_path), FOLDER "/%s.%06d%s", name, world.rank, extension);
    return output_open(path, "we");
}

int clprof_f_octopus_initialize(void) {
    settings = (struct octopus_settings){.tree = true, .memory_limit_kib = -1};
    if (!octopus_input_read("inp", &settings)) return -1;
    if (!settings.mode) return 0;
    if (settings.mode & OCTOPUS_MEMORY_FULL) settings.mode |= OCTOPUS_MEMORY;

    world = group_of_fortran(NULL);
    start_ns = clock_read_ns(CLOCK_MONOTONIC);
    file_opens = file_closes = 0;
    if (mkdir(FOLDER, 0777) && errno != EEXIST) output_warn("cannot create " FOLDER ": %m");
    if (settings.mode & OCTOPUS_MEMORY_FULL) memory_log = open_rank_file(memory_path, "memory", "");
    if (memory_log)
        fprintf(memory_log, "%16s%16s%16s%16s%16s%70s\n", "Elapsed Time", "Alloc/Dealloc",
                "Size (bytes)", "Prof Mem", "Sys Mem", "Variable Name(Filename:Line)");
    if (settings.mode & OCTOPUS_LIKWID) clprof_use_markers(CLPROF_LIKWID);
    clprof_begin(OCTOPUS_ROOT);
    return (int)settings.mode;
}

/* ---- Time ---- */

static void write_rank_files(struct timer_table *table, int error) {
    file_path path;
    FILE *file = open_rank_file(path, "time", "");
    if (file) output_close(file, path, error ?: octopus_write_time(file, table));
    file = settings.yaml ? open_rank_file(path, "time", ".yaml") : NULL;
    if (file) output_close(file, path, error ?: octopus_write_yaml(file, table));
    file = settings.tree ? open_rank_file(path, "time", ".tree") : NULL;
    if (file) output_close(file, path, error ?: octopus_write_tree(file, table));
}

/* Collective. Octopus has no such file: it holds the longest calls and the spread over ranks. */
static void write_statistics(struct timer_table *table, int error) {
    static const char path[] = FOLDER "/statistics";
    struct group group = group_of_fortran(NULL);
    FILE *file = group.rank == 0 && world.rank == 0 ? output_open(path, "we") : NULL;
    if (file) gptl_write_stats_banner(file, group.size);
    output_close(file, path, output_stats(file, &group, table) ?: error);
}

void clprof_f_octopus_output(void) {
    struct timer_table table = {0};
    if (!world.parallel) world = group_of_fortran(NULL); /* MPI may have started since */
    int error = output_snapshot(&table, OUTPUT_SO_FAR);
    write_statistics(&table, error);
    if (world.rank == 0 || settings.all_nodes) write_rank_files(&table, error);
    timer_table_clear(&table);
    if (memory_log) fflush(memory_log);
}

static void warn_of_open_regions(void) {
    struct timer_table table = {0};
    output_snapshot(&table, OUTPUT_FINISHED);
    for (struct timer_row *row = table.first; row; row = timer_row_next(row))
        if (row->figures.running && strcmp(row->name, OCTOPUS_ROOT) != 0)
            output_warn("region %s is still open at profiling_end", row->name);
    timer_table_clear(&table);
}

/* ---- Memory ---- */

/* The variable less its last bounds, as in "st%psi(1:n, 2)". */
static size_t size_without_bounds(const char *variable) {
    size_t size = strlen(variable);
    if (!size || variable[size - 1] != ')') return size;
    int depth = 0;
    for (size_t at = size; at-- > 0;) {
        depth += (variable[at] == ')') - (variable[at] == '(');
        if (depth == 0) return at;
    }
    return size;
}

/* For the caller to free; NULL when out of memory. */
static char *site_of(const char *variable, const char *file, int line) {
    file += strspn(file, " ");
    while (!strncmp(file, "../", 3)) file += 3;
    char *site = NULL;
    int size = (int)size_without_bounds(variable);
    if (asprintf(&site, "%.*s(%s:%d)", size, variable, file, line) < 0) return NULL;
    char *end = site;
    for (const char *at = site; *at; at++)
        if (*at != ' ') *end++ = *at;
    *end = '\0';
    return site;
}

static void log_memory(const char *site, int64_t bytes, bool frees, int64_t live_bytes) {
    double seconds = cell_seconds(clock_read_ns(CLOCK_MONOTONIC) - start_ns);
    struct process_sizes sizes;
    output_process_sizes(&sizes);
    cell_printf(memory_log, "%16.6f%16c %15" PRId64 " %15" PRId64 " %15" PRIu64 "%*s", seconds,
                frees ? 'D' : 'A', frees ? -bytes : bytes, live_bytes, sizes.virtual_bytes,
                cell_wider(70 - cell_name(NULL, site), 1), "");
    cell_name(memory_log, site);
    fputc('\n', memory_log);
}

/* Returns the bytes that are live afterwards. */
static int64_t record_memory(const char *site, int64_t bytes, bool frees) {
    const struct engine *timers = clprof_engine_v1();
    /* The lock keeps the rows in the order of their live totals. */
    if (memory_log) flockfile(memory_log);
    int64_t live = frees ? timers->freed(bytes) : timers->allocated(site, strlen(site), bytes);
    if (!memory_log) return live;
    log_memory(site, bytes, frees, live);
    funlockfile(memory_log);
    return live;
}

bool clprof_f_octopus_memory(const char *variable, const char *file, int line, int64_t bytes,
                             bool frees) {
    char *own = frees && !memory_log ? NULL : site_of(variable, file, line);
    const char *site = own ?: variable;
    int64_t live = record_memory(site, bytes > 0 ? bytes : 0, frees);
    bool within = frees || !(settings.mode & OCTOPUS_MEMORY) || settings.memory_limit_kib <= 0 ||
                  live <= settings.memory_limit_kib * 1024;
    if (!within)
        output_warn("MemoryLimit of %" PRId64 " KiB passed at %s: %" PRId64 " bytes are allocated",
                    settings.memory_limit_kib, site, live);
    free(own);
    return within;
}

/* A line of asterisks with the title in its middle. */
static void write_rule(FILE *log, const char *title) {
    int stars = 70 - (int)strlen(title);
    cell_repeat(log, '*', stars / 2);
    fputs(title, log);
    cell_repeat(log, '*', stars - stars / 2);
    fputc('\n', log);
}

static void write_memory_summary(FILE *log, const struct engine_memory *memory) {
    write_rule(log, " Memory profiling information ");
    cell_printf(log,
                "Number of   allocations = %10" PRIu64 "\nNumber of deallocations = %10" PRIu64
                "\nMaximum total memory allocated = %18.3f Mbytes\n  at ",
                memory->totals.allocations, memory->totals.frees,
                (double)memory->totals.peak_bytes / OCTOPUS_MBYTE);
    cell_name(log, memory->peak_site);
    fputs("\n\nLargest variables allocated:\n", log);
    for (int i = 0; i < ENGINE_LARGEST_SITES; i++) {
        const struct engine_site *site = &memory->largest[i];
        cell_printf(log, "%2d%18.3f Mbytes ", i + 1, (double)site->bytes / OCTOPUS_MBYTE);
        if (site->name) cell_name(log, site->name);
        fputc('\n', log);
    }
    write_rule(log, "");
}

static void summarise_memory(FILE *log) {
    struct engine_memory memory;
    clprof_engine_v1()->memory(&memory);
    const struct clprof_memory *totals = &memory.totals;
    if (world.rank == 0) write_memory_summary(log, &memory);
    if (totals->allocations != totals->frees)
        output_warn("rank %d made %" PRIu64 " allocations and %" PRIu64 " deallocations",
                    world.rank, totals->allocations, totals->frees);
    if (totals->live_bytes > 0)
        output_warn("rank %d still has %" PRId64 " bytes allocated; its peak was %" PRId64,
                    world.rank, totals->live_bytes, totals->peak_bytes);
}

/* ---- Files ---- */

void clprof_f_octopus_count_file(bool closes) {
    atomic_fetch_add_explicit(closes ? &file_closes : &file_opens, 1, memory_order_relaxed);
}

/* Collective. */
static void summarise_files(FILE *log) {
    struct group group = group_of_fortran(NULL);
    struct counts {
        uint64_t opens, closes;
    } own = {file_opens, file_closes}, sum = {0};
    struct mpi_gathered all;
    if (!group_gather(&group, &own, sizeof own, &all) && world.rank == 0) {
        const struct counts *ranks = (const void *)all.data;
        for (int rank = 0; rank < group.size; rank++) {
            sum.opens += ranks[rank].opens;
            sum.closes += ranks[rank].closes;
        }
        write_rule(log, " IO profiling information ");
        fprintf(log,
                "Number of file open  = %10" PRIu64 "\nNumber of file close = %10" PRIu64
                "\nGlobal number of file open  = %10" PRIu64
                "\nGlobal number of file close = %10" PRIu64 "\n",
                own.opens, own.closes, sum.opens, sum.closes);
        write_rule(log, "");
    }
    group_free_gathered(&all);
}

void clprof_f_octopus_finalize(FILE *log) {
    warn_of_open_regions();
    clprof_engine_v1()->end_all();
    clprof_f_octopus_output();
    if (settings.mode & OCTOPUS_MEMORY) summarise_memory(log);
    if (settings.mode & OCTOPUS_IO) summarise_files(log);
    if (settings.mode & OCTOPUS_LIKWID) clprof_use_markers(0);
    if (memory_log) output_close(memory_log, memory_path, 0);
    memory_log = NULL;
    settings.mode = 0;
}
