/* The stamps that a command reports: its true times, as a driver's habits and faults distort them.
 */
#include "tests/sim/sim.h"

enum { WRAP_BITS = 36 };
#define LATE_NS UINT64_C(600000000000)

static uint64_t true_ns(cl_event event, cl_profiling_info name) {
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return event->queued_ns;
    case CL_PROFILING_COMMAND_SUBMIT: return event->submit_ns;
    case CL_PROFILING_COMMAND_START: return event->start_ns;
    default: return event->end_ns;
    }
}

static uint64_t through_float_ms(uint64_t ns) {
    return (uint64_t)((double)(float)((double)ns / 1e6) * 1e6);
}

/* START and END can be on a clock of their own. */
static uint64_t execution_ns(cl_event event, cl_profiling_info name) {
    uint64_t ns = true_ns(event, name);
    if (settings.stamps == STAMPS_LATE_BUFFERS && name == CL_PROFILING_COMMAND_START &&
        event->command.type == CL_COMMAND_COMMAND_BUFFER_KHR)
        ns = event->end_ns - (ns < event->end_ns);
    if (settings.stamps == STAMPS_FLOAT)
        ns = through_float_ms(event->start_ns) + through_float_ms(ns - event->start_ns);
    int64_t since_ns = (int64_t)(ns - settings.first_ns);
    ns += (uint64_t)(int64_t)((double)since_ns * settings.execution_drift);
    bool has_parted = event->start_ns - settings.first_ns >= settings.suspend_ns;
    return ns + (has_parted ? settings.execution_offset_ns : 0);
}

static uint64_t odd_stamp(cl_event event, cl_profiling_info name) {
    cl_command_type type = event->command.type;
    bool is_execution = name >= CL_PROFILING_COMMAND_START;
    if (settings.stamps == STAMPS_DUMMY) return name - CL_PROFILING_COMMAND_QUEUED;
    if (settings.stamps == STAMPS_BARE_MARKERS && !is_execution &&
        (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER))
        return 0;
    uint64_t ns = is_execution ? execution_ns(event, name) : true_ns(event, name);
    if (settings.wrap_ns) return (ns - settings.first_ns - settings.wrap_ns) % (1ULL << WRAP_BITS);
    ns += event->queue->device->offset_ns;
    if (settings.step_ns != 0)
        ns = (uint64_t)((double)(uint64_t)((double)ns / settings.step_ns) * settings.step_ns);
    return settings.tick_ns != 0 ? (uint64_t)((double)ns / settings.tick_ns) : ns;
}

uint64_t stamp_of(cl_event event, cl_profiling_info name) {
    uint64_t ns = settings.odd_stamps ? odd_stamp(event, name)
                                      : true_ns(event, name) + event->queue->device->offset_ns;
    if (event->command.fault == FAULT_ZERO) return 0;
    if (name < CL_PROFILING_COMMAND_END) return ns;
    switch (event->command.fault) {
    case FAULT_BACKWARDS: return ns - 2 * event->command.duration_ns - 1;
    case FAULT_HUGE: return ns + (1ULL << 62);
    case FAULT_LATE: return ns + LATE_NS;
    default: return ns;
    }
}
