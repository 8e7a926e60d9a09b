/* GPTL's entry points as Fortran calls them: arguments by address, strings padded with blanks, and
 * their lengths last. A length is an int or a size_t, which arrive in the same register or, on
 * little-endian machines, at the same place on the stack. */
#include "timers/gptl/gptl.h"
#include "timers/gptl/handles.h"
#include "timers/gptl/status.h"
#include "timers/mpi_abi.h"

#include <stdlib.h>
#include <string.h>

/* Defines an entry point that returns `result`, in the four spellings that compilers use. */
#define ENTRY(lower, UPPER, parameters, result)                                                    \
    static int entry_##lower parameters {                                                          \
        return result;                                                                             \
    }                                                                                              \
    __attribute__((visibility("default"), alias("entry_" #lower))) int gptl##lower parameters,     \
        gptl##lower##_ parameters, gptl##lower##__ parameters, GPTL##UPPER parameters;

/* Without blanks, and without the terminator that some programs add. One test finds both. */
static int trimmed(const char *text, int length) {
    while (length > 0 && (text[length - 1] & ~' ') == 0) length--;
    return length;
}

/* The result of a call that takes the string as `terminated`. */
#define WITH_TERMINATED(text, length, call)                                                        \
    ({                                                                                             \
        char *terminated = strndup(text, trimmed(text, length));                                   \
        int result = terminated ? (call) : status_result(-1);                                      \
        free(terminated);                                                                          \
        result;                                                                                    \
    })

static mpi_handle communicator(const int *comm) {
    return mpi_abi_running() ? mpi_abi_from_fortran(*comm) : 0;
}

static int event_value(const char *name, const char *event, int length, int thread, double *value) {
    return WITH_TERMINATED(event, length, GPTLget_eventvalue(name, terminated, thread, value));
}

static int padded_region_name(int thread, int index, char *name, int length) {
    if (GPTLget_regionname(thread, index, name, length)) return -1;
    size_t size = strnlen(name, length);
    memset(name + size, ' ', length - size);
    return 0;
}

static int padded_event_name(int code, char *name, int length) {
    char found[GPTL_EVENT_NAME_SIZE];
    if (GPTLevent_code_to_name(code, found)) return -1;
    int size = (int)strlen(found);
    if (size > length) return STATUS_ERROR("gptlevent_code_to_name: no room for %s", found);
    memset(mempcpy(name, found, size), ' ', length - size);
    return 0;
}

/* ---- Options ---- */

/* A subroutine, whose caller ignores what it returns. No unit is needed. */
ENTRY(process_namelist, PROCESS_NAMELIST,
      (const char *path, __attribute__((unused)) const int *unit, int *outcome, int length),
      *outcome = WITH_TERMINATED(path, length, GPTLprocess_namelist(terminated)))
ENTRY(_papilibraryinit, _PAPILIBRARYINIT, (void), GPTL_PAPIlibraryinit())
ENTRY(event_code_to_name, EVENT_CODE_TO_NAME, (const int *code, char *name, int length),
      padded_event_name(*code, name, length))
ENTRY(setoption, SETOPTION, (const int *option, const int *value), GPTLsetoption(*option, *value))
ENTRY(setutr, SETUTR, (const int *option), GPTLsetutr(*option))
ENTRY(event_name_to_code, EVENT_NAME_TO_CODE, (const char *name, int *code, int length),
      WITH_TERMINATED(name, length, GPTLevent_name_to_code(terminated, code)))
ENTRY(initialize, INITIALIZE, (void), GPTLinitialize())
ENTRY(finalize, FINALIZE, (void), GPTLfinalize())
ENTRY(reset, RESET, (void), GPTLreset())
ENTRY(reset_timer, RESET_TIMER, (const char *name, int length),
      WITH_TERMINATED(name, length, GPTLreset_timer(terminated)))
ENTRY(num_errors, NUM_ERRORS, (void), GPTLnum_errors())
ENTRY(num_warn, NUM_WARN, (void), GPTLnum_warn())
ENTRY(enable, ENABLE, (void), GPTLenable())
ENTRY(disable, DISABLE, (void), GPTLdisable())

/* ---- Timing ---- */

ENTRY(start, START, (const char *name, int length), GPTLstartf(name, trimmed(name, length)))
ENTRY(stop, STOP, (const char *name, int length), GPTLstopf(name, trimmed(name, length)))
ENTRY(init_handle, INIT_HANDLE, (const char *name, void *handle, int length),
      handles_init(name, trimmed(name, length), handle))
ENTRY(start_handle, START_HANDLE, (const char *name, void *handle, int length),
      handles_start(name, trimmed(name, length), handle))
ENTRY(stop_handle, STOP_HANDLE, (const char *name, void *handle, int length),
      handles_stop(name, trimmed(name, length), handle))
ENTRY(startstop_val, STARTSTOP_VAL, (const char *name, const double *seconds, int length),
      GPTLstartstop_valsf(name, trimmed(name, length), *seconds, 1))
ENTRY(startstop_vals, STARTSTOP_VALS,
      (const char *name, const double *seconds, const int *calls, int length),
      GPTLstartstop_valsf(name, trimmed(name, length), *seconds, *calls))
ENTRY(prefix_set, PREFIX_SET, (const char *prefix, int length),
      GPTLprefix_setf(prefix, trimmed(prefix, length)))
ENTRY(prefix_unset, PREFIX_UNSET, (void), GPTLprefix_unset())
ENTRY(stamp, STAMP, (double *wall, double *usr, double *sys), GPTLstamp(wall, usr, sys))
ENTRY(barrier, BARRIER, (const int *comm, const char *name, int length),
      WITH_TERMINATED(name, length, GPTLbarrier(communicator(comm), terminated)))

/* ---- Queries ---- */

ENTRY(query, QUERY,
      (const char *name, const int *thread, int *count, int *running, double *seconds, double *usr,
       double *sys, long long *counters, const int *capacity, int length),
      WITH_TERMINATED(name, length,
                      GPTLquery(terminated, *thread, count, running, seconds, usr, sys, counters,
                                *capacity)))
ENTRY(querycounters, QUERYCOUNTERS,
      (const char *name, const int *thread, long long *counters, int length),
      WITH_TERMINATED(name, length, GPTLquerycounters(terminated, *thread, counters)))
ENTRY(get_wallclock, GET_WALLCLOCK,
      (const char *name, const int *thread, double *seconds, int length),
      WITH_TERMINATED(name, length, GPTLget_wallclock(terminated, *thread, seconds)))
ENTRY(get_wallclock_latest, GET_WALLCLOCK_LATEST,
      (const char *name, const int *thread, double *seconds, int length),
      WITH_TERMINATED(name, length, GPTLget_wallclock_latest(terminated, *thread, seconds)))
ENTRY(get_count, GET_COUNT, (const char *name, const int *thread, int *count, int length),
      WITH_TERMINATED(name, length, GPTLget_count(terminated, *thread, count)))
ENTRY(get_eventvalue, GET_EVENTVALUE,
      (const char *name, const char *event, const int *thread, double *value, int length,
       int event_length),
      WITH_TERMINATED(name, length, event_value(terminated, event, event_length, *thread, value)))
ENTRY(get_threadwork, GET_THREADWORK,
      (const char *name, double *longest, double *imbalance, int length),
      WITH_TERMINATED(name, length, GPTLget_threadwork(terminated, longest, imbalance)))
ENTRY(get_nregions, GET_NREGIONS, (const int *thread, int *count), GPTLget_nregions(*thread, count))
ENTRY(get_regionname, GET_REGIONNAME, (const int *thread, const int *index, char *name, int length),
      padded_region_name(*thread, *index, name, length))
ENTRY(get_memusage, GET_MEMUSAGE, (int *size, int *rss, int *share, int *text, int *datastack),
      GPTLget_memusage(size, rss, share, text, datastack))
ENTRY(get_max_rss, GET_MAX_RSS, (float *rss), GPTLget_max_rss(rss))
ENTRY(get_procsiz, GET_PROCSIZ, (float *size, float *rss), GPTLget_procsiz(size, rss))

/* ---- Printing ---- */

ENTRY(print_memusage, PRINT_MEMUSAGE, (const char *label, int length),
      WITH_TERMINATED(label, length, GPTLprint_memusage(terminated)))
ENTRY(print_mode_query, PRINT_MODE_QUERY, (void), GPTLprint_mode_query())
ENTRY(print_mode_set, PRINT_MODE_SET, (const int *mode), GPTLprint_mode_set(*mode))
ENTRY(pr, PR, (const int *id), GPTLpr(*id))
ENTRY(pr_file, PR_FILE, (const char *name, int length),
      WITH_TERMINATED(name, length, GPTLpr_file(terminated)))
ENTRY(pr_summary, PR_SUMMARY, (const int *comm), GPTLpr_summary(communicator(comm)))
ENTRY(pr_summary_file, PR_SUMMARY_FILE, (const int *comm, const char *name, int length),
      WITH_TERMINATED(name, length, GPTLpr_summary_file(communicator(comm), terminated)))
