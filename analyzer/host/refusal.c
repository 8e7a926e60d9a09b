#include "analyzer/host/refusal.h"

#include "analyzer/model/model.h"

#include <glib.h>

#define OR_TIMER ", or set CLPROF_HOST_MODE=timer"

const char *refusal_text(const struct sampling_record *record) {
    switch (record->refusal) {
    case REFUSAL_NONE: return NULL;
    case REFUSAL_PARANOID:
        return intern_printf("lower kernel.perf_event_paranoid from %u to 2" OR_TIMER,
                             record->detail);
    case REFUSAL_FILTER: return intern_text("have the container allow perf_event_open" OR_TIMER);
    case REFUSAL_KERNEL:
        return intern_printf("perf_event_open fails (%s); set CLPROF_HOST_MODE=timer",
                             g_strerror((int)record->detail));
    case REFUSAL_MEMORY: return intern_text("raise ulimit -l" OR_TIMER);
    case REFUSAL_SIGNAL:
        return intern_text(
            "the program uses SIGURG, which the timers need; unset CLPROF_HOST_MODE");
    case REFUSAL_TIMER: return intern_text("allow timer_create, or unset CLPROF_HOST_MODE");
    case REFUSAL_READING: return intern_text("allow process_vm_readv, and mount /proc");
    case REFUSAL_PROCESSOR: return intern_text("sampling needs an x86-64 processor");
    case REFUSAL_THREAD:
        return intern_text(record->detail ? "no thread could be started; raise ulimit -u"
                                          : "sampling needs close_range, of Linux 5.9");
    default: return intern_text("a later clprof-report knows why");
    }
}
