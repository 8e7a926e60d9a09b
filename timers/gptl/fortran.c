/* GPTL's entry points as Fortran calls them: arguments by address, strings padded with blanks, and
 * their lengths last. A length is an int or a size_t, which arrive in the same register or, on
 * little-endian machines, at the same place on the stack. */
#include "timers/gptl/front.h"
#include "timers/gptl/gptl.h"
#include "timers/mpi_abi.h"

#include <stdlib.h>
#include <string.h>

/* Compilers spell an external name in one of four ways. */
#define ALIAS(spelling, lower, parameters)                                                         \
    __attribute__((visibility("default"), alias("entry_" #lower))) int spelling parameters;

#define ENTRY(lower, UPPER, parameters)                                                            \
    static int entry_##lower parameters;                                                           \
    ALIAS(gptl##lower, lower, parameters)                                                          \
    ALIAS(gptl##lower##_, lower, parameters)                                                       \
    ALIAS(gptl##lower##__, lower, parameters)                                                      \
    ALIAS(GPTL##UPPER, lower, parameters)                                                          \
    static int entry_##lower parameters

#define PLAIN_ENTRY(lower, UPPER)                                                                  \
    ENTRY(lower, UPPER, (void)) {                                                                  \
        return GPTL##lower();                                                                      \
    }

#define INTEGER_ENTRY(lower, UPPER)                                                                \
    ENTRY(lower, UPPER, (const int *value)) {                                                      \
        return GPTL##lower(*value);                                                                \
    }

static int trimmed(const char *text, int length) {
    while (length > 0 && text[length - 1] == ' ') length--;
    return length;
}

/* The result of a call that takes the string as `terminated`. */
#define WITH_TERMINATED(text, length, call)                                                        \
    ({                                                                                             \
        char *terminated = strndup(text, trimmed(text, length));                                   \
        int result = terminated ? (call) : front_failure();                                        \
        free(terminated);                                                                          \
        result;                                                                                    \
    })

PLAIN_ENTRY(initialize, INITIALIZE)
PLAIN_ENTRY(finalize, FINALIZE)
PLAIN_ENTRY(reset, RESET)
PLAIN_ENTRY(enable, ENABLE)
PLAIN_ENTRY(disable, DISABLE)
PLAIN_ENTRY(prefix_unset, PREFIX_UNSET)
PLAIN_ENTRY(print_mode_query, PRINT_MODE_QUERY)
INTEGER_ENTRY(print_mode_set, PRINT_MODE_SET)
INTEGER_ENTRY(setutr, SETUTR)
INTEGER_ENTRY(pr, PR)

ENTRY(setoption, SETOPTION, (const int *option, const int *value)) {
    return GPTLsetoption(*option, *value);
}

ENTRY(start, START, (const char *name, int length)) {
    return GPTLstartf(name, trimmed(name, length));
}

ENTRY(stop, STOP, (const char *name, int length)) {
    return GPTLstopf(name, trimmed(name, length));
}

ENTRY(start_handle, START_HANDLE, (const char *name, void *handle, int length)) {
    (void)handle;
    return entry_start(name, length);
}

ENTRY(stop_handle, STOP_HANDLE, (const char *name, void *handle, int length)) {
    (void)handle;
    return entry_stop(name, length);
}

ENTRY(startstop_val, STARTSTOP_VAL, (const char *name, const double *seconds, int length)) {
    return GPTLstartstop_valsf(name, trimmed(name, length), *seconds, 1);
}

ENTRY(startstop_vals, STARTSTOP_VALS,
      (const char *name, const double *seconds, const int *calls, int length)) {
    return GPTLstartstop_valsf(name, trimmed(name, length), *seconds, *calls);
}

ENTRY(prefix_set, PREFIX_SET, (const char *prefix, int length)) {
    return GPTLprefix_setf(prefix, trimmed(prefix, length));
}

ENTRY(stamp, STAMP, (double *wall, double *usr, double *sys)) {
    return GPTLstamp(wall, usr, sys);
}

ENTRY(event_name_to_code, EVENT_NAME_TO_CODE, (const char *name, int *code, int length)) {
    return WITH_TERMINATED(name, length, GPTLevent_name_to_code(terminated, code));
}

ENTRY(pr_file, PR_FILE, (const char *name, int length)) {
    return WITH_TERMINATED(name, length, GPTLpr_file(terminated));
}

static mpi_handle communicator(const int *comm) {
    return mpi_abi_running() ? mpi_abi_from_fortran(*comm) : 0;
}

ENTRY(pr_summary, PR_SUMMARY, (const int *comm)) {
    return GPTLpr_summary(communicator(comm));
}

ENTRY(pr_summary_file, PR_SUMMARY_FILE, (const int *comm, const char *name, int length)) {
    return WITH_TERMINATED(name, length, GPTLpr_summary_file(communicator(comm), terminated));
}

ENTRY(barrier, BARRIER, (const int *comm, const char *name, int length)) {
    return WITH_TERMINATED(name, length, GPTLbarrier(communicator(comm), terminated));
}

ENTRY(init_handle, INIT_HANDLE, (const char *name, void *handle)) {
    return GPTLinit_handle(name, handle);
}

ENTRY(query, QUERY,
      (const char *name, const int *thread, int *count, int *running, double *seconds, double *usr,
       double *sys, long long *counters, const int *capacity, int length)) {
    return WITH_TERMINATED(
        name, length,
        GPTLquery(terminated, *thread, count, running, seconds, usr, sys, counters, *capacity));
}

ENTRY(querycounters, QUERYCOUNTERS,
      (const char *name, const int *thread, long long *counters, int length)) {
    return WITH_TERMINATED(name, length, GPTLquerycounters(terminated, *thread, counters));
}

ENTRY(get_wallclock, GET_WALLCLOCK,
      (const char *name, const int *thread, double *seconds, int length)) {
    return WITH_TERMINATED(name, length, GPTLget_wallclock(terminated, *thread, seconds));
}

ENTRY(get_count, GET_COUNT, (const char *name, const int *thread, int *count, int length)) {
    return WITH_TERMINATED(name, length, GPTLget_count(terminated, *thread, count));
}

static int event_value(const char *name, const char *event, int length, int thread, double *value) {
    return WITH_TERMINATED(event, length, GPTLget_eventvalue(name, terminated, thread, value));
}

ENTRY(get_eventvalue, GET_EVENTVALUE,
      (const char *name, const char *event, const int *thread, double *value, int length,
       int event_length)) {
    return WITH_TERMINATED(name, length,
                           event_value(terminated, event, event_length, *thread, value));
}

ENTRY(get_threadwork, GET_THREADWORK,
      (const char *name, double *longest, double *imbalance, int length)) {
    return WITH_TERMINATED(name, length, GPTLget_threadwork(terminated, longest, imbalance));
}

ENTRY(get_nregions, GET_NREGIONS, (const int *thread, int *count)) {
    return GPTLget_nregions(*thread, count);
}

ENTRY(get_regionname, GET_REGIONNAME,
      (const int *thread, const int *index, char *name, int length)) {
    if (GPTLget_regionname(*thread, *index, name, length)) return -1;
    size_t size = strnlen(name, length);
    memset(name + size, ' ', length - size);
    return 0;
}

ENTRY(get_memusage, GET_MEMUSAGE, (int *size, int *rss, int *share, int *text, int *datastack)) {
    return GPTLget_memusage(size, rss, share, text, datastack);
}

ENTRY(print_memusage, PRINT_MEMUSAGE, (const char *label, int length)) {
    return WITH_TERMINATED(label, length, GPTLprint_memusage(terminated));
}
