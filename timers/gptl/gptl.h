/* GPTL's entry points, served by clprof's timers. See docs/migrating.md.
 *
 *     cc app.c $(pkg-config --cflags --libs clprof)
 *
 * Functions return 0, or -1 after one line on stderr. Where GPTL and CIME's fork of it disagree,
 * these follow the fork. Before GPTLinitialize and after GPTLfinalize nothing is timed. */
#ifndef CLPROF_GPTL_H
#define CLPROF_GPTL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Initial values are in parentheses. */
typedef enum {
    GPTLabort_on_error = 3,   /* end the program at the first call that fails (0) */
    GPTLoverhead = 4,         /* print estimates of the timers' own cost (1) */
    GPTLdepthlimit = 5,       /* the deepest level that is timed */
    GPTLverbose = 6,          /* name each option on stderr as it is set (0) */
    GPTLpercent = 9,          /* print times also as a share of the first timer's (0) */
    GPTLdopr_preamble = 12,   /* print the explanation (1) */
    GPTLdopr_threadsort = 13, /* print the threads side by side (1) */
    GPTLdopr_multparent = 14, /* print the parents of timers that have several (1) */
    GPTLprofile_ovhd = 27,    /* measure the time inside the timer calls of one thread (0) */
    GPTLprint_mode = 50,      /* as GPTLprint_mode_set */
    GPTLmem_growth = 53,      /* the percentage for the next option (0) */
    /* At the first thread's starts and stops, write a line when the peak resident size has grown:
     * on stderr, or to procsiz.RANK once MPI runs (0) */
    GPTLdopr_memusage = 54,
    GPTLonlyprint_rank0 = 55, /* no messages from MPI's other ranks (0) */

    /* There is always room for more. */
    GPTLtablesize = 51,
    GPTLmaxthreads = 52,

    /* Any other value gives a warning. */
    GPTLsync_mpi = 0,        /* (0) */
    GPTLwall = 1,            /* (1) */
    GPTLcpu = 2,             /* (0) */
    GPTLdopr_collision = 15, /* (0) */
    GPTLprint_method = 16,   /* (GPTLfull_tree) */
    GPTLdopr_quotes = 28,    /* (1) */

    /* Turning one on fails, as in a GPTL that is built without PAPI, but never ends the program. */
    GPTLnarrowprint = 7,
    GPTLpersec = 10,
    GPTLmultiplex = 11,
    GPTL_IPC = 17,
    GPTL_LSTPI = 21,
    GPTL_DCMRT = 22,
    GPTL_LSTPDCM = 23,
    GPTL_L2MRT = 24,
    GPTL_LSTPL2M = 25,
    GPTL_L3MRT = 26
} GPTLoption;

/* For GPTLsetutr, which chooses where the wall time of GPTLstamp counts from. */
typedef enum {
    GPTLgettimeofday = 1,
    GPTLnanotime = 2,
    GPTLread_real_time = 3,
    GPTLmpiwtime = 4,
    GPTLclockgettime = 5,
    GPTLpapitime = 6,
    GPTLplacebo = 7
} GPTLFuncoption;

/* For GPTLprint_method. Every tree is a full one. */
typedef enum {
    GPTLfirst_parent = 1,
    GPTLlast_parent = 2,
    GPTLmost_frequent = 3,
    GPTLfull_tree = 4
} GPTLMethod;

enum { GPTLprint_write = 1, GPTLprint_append = 2 };

enum { GPTL_EVENT_NAME_SIZE = 128 }; /* the most that GPTLevent_code_to_name writes */

#pragma GCC visibility push(default)

/* Before GPTLinitialize. An option may also be a code from GPTLevent_name_to_code. */
int GPTLsetoption(int option, int value);
int GPTLsetutr(int option);
int GPTLprocess_namelist(const char *path); /* sets what the file's &gptlnl says */
int GPTL_PAPIlibraryinit(void);
int GPTLevent_name_to_code(const char *name, int *code);
int GPTLevent_code_to_name(int code, char *name);

int GPTLinitialize(void);
int GPTLfinalize(void);

/* Set figures to zero on all threads. A running timer runs on. */
int GPTLreset(void);
int GPTLreset_timer(const char *name);

/* How many calls have failed since GPTLreset_errors or GPTLfinalize, and how many stops have come
 * out of order. */
int GPTLnum_errors(void);
int GPTLnum_warn(void);
void GPTLreset_errors(void);

/* A simple switch: these do not nest. */
int GPTLenable(void);
int GPTLdisable(void);

int GPTLstart(const char *name);
int GPTLstop(const char *name);
int GPTLstartf(const char *name, int length);
int GPTLstopf(const char *name, int length);

/* The handle is an int in GPTL and a pointer in the fork. Only GPTLinit_handle writes it, and that
 * value is refused with another name. With any other value, or NULL, the name alone decides. */
int GPTLstart_handle(const char *name, void *handle);
int GPTLstop_handle(const char *name, void *handle);
int GPTLstartf_handle(const char *name, int length, void *handle);
int GPTLstopf_handle(const char *name, int length, void *handle);
int GPTLinit_handle(const char *name, void *handle);

int GPTLstartstop_val(const char *name, double seconds);
int GPTLstartstop_vals(const char *name, double seconds, int calls);
int GPTLstartstop_valsf(const char *name, int length, double seconds, int calls);

/* For the calling thread inside an OpenMP parallel region, else for all threads. */
int GPTLprefix_set(const char *prefix);
int GPTLprefix_setf(const char *prefix, int length);
int GPTLprefix_unset(void);

int GPTLstamp(double *wall, double *usr, double *sys);

/* One timer of one thread, summed over its parents, without a call that is still running. `thread`
 * is its number in the call tree file, or negative for the caller. A name is tried with the current
 * prefix and then without. Counts stop at INT_MAX, and `usr` and `sys` are always 0. */
int GPTLquery(const char *name, int thread, int *count, int *running, double *seconds, double *usr,
              double *sys, long long *counters, int capacity);
int GPTLquerycounters(const char *name, int thread, long long *counters);
int GPTLget_wallclock(const char *name, int thread, double *seconds);
int GPTLget_count(const char *name, int thread, int *count);
int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value);

/* The latest call that has ended. A running timer prefers its last one under the same parent. */
int GPTLget_wallclock_latest(const char *name, int thread, double *seconds);

/* Seconds of the slowest thread, and by how many it exceeds the mean of all threads. */
int GPTLget_threadwork(const char *name, double *longest, double *imbalance);

/* A thread's names from 0, in order of first start. One that fills `name` has no terminator. */
int GPTLget_nregions(int thread, int *count);
int GPTLget_regionname(int thread, int index, char *name, int capacity);

/* The process's memory in KiB, and the same as a line on stdout. These need no GPTLinitialize. */
int GPTLget_memusage(int *size, int *rss, int *share, int *text, int *datastack);
int GPTLprint_memusage(const char *label);

/* The same in MiB. The second is the peak, and is also GPTLget_memusage with one argument. */
int GPTLget_procsiz(float *size, float *rss);
int GPTLget_max_rss(float *rss);

/* A line on stdout with the process's CPU times, peak size and page faults. */
int GPTLprint_rusage(const char *label);

int GPTLprint_mode_query(void);
int GPTLprint_mode_set(int mode);

/* The call tree. GPTLpr writes timing.ID. A negative ID and the path "stderr" mean that stream. */
int GPTLpr(int id);
int GPTLpr_file(const char *path);

/* Collective, and of this process alone when MPI is not running. The statistics go to `path`, or to
 * timing.summary. GPTLbarrier times an MPI_Barrier. */
int GPTLpr_summary(uintptr_t comm);
int GPTLpr_summary_file(uintptr_t comm, const char *path);
int GPTLbarrier(uintptr_t comm, const char *name);

#pragma GCC visibility pop

#define CLPROF_GPTL_SIXTH(a, b, c, d, e, sixth, ...) sixth
#define GPTLget_memusage(...)                                                                      \
    CLPROF_GPTL_SIXTH(__VA_ARGS__, GPTLget_memusage, 0, 0, 0, GPTLget_max_rss, 0)(__VA_ARGS__)

/* An MPI_Comm is a pointer in Open MPI and an int in MPICH. */
#define GPTLpr_summary(comm) GPTLpr_summary((uintptr_t)(comm))
#define GPTLpr_summary_file(comm, path) GPTLpr_summary_file((uintptr_t)(comm), path)
#define GPTLbarrier(comm, name) GPTLbarrier((uintptr_t)(comm), name)

#ifdef __cplusplus
}
#endif

#endif
