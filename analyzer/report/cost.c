/* What tracing cost: on the first screen if that changed the run, and in the last notes. */
#include "analyzer/base/each.h"
#include "analyzer/path/critical.h"
#include "analyzer/path/path.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

enum { NOTABLE_PERCENT = 10 };

/* By their sources, AMD's driver stamps every command of a profiling queue, with or without an
 * event, and Rusticl's waits for the GPU after each. */
static const struct device *device_with_costly_flag(const struct profile *profile) {
    g_autoptr(GPtrArray) devices = profile_devices(profile);
    FOR_EACH (const struct device, device, devices)
        if (!device_is_cpu(device) &&
            (strstr(device->platform, "AMD Accelerated") || strstr(device->platform, "rusticl")))
            return device;
    return NULL;
}

static bool launches_or_waits(const struct path_row *row) {
    return row->kind == PATH_DRIVER &&
           patterns_match((char *[]){"clEnqueue*", "clFlush", "clFinish", "clWaitForEvents", NULL},
                          row->name);
}

/* The driver's work lengthens the run only where it lies on the critical path. Stamps are read
 * between calls, as part of the tracer's own time. */
static uint64_t exposed_ns(const struct profile *profile, const struct process *process) {
    const struct path *path = path_of(profile);
    if (!path) return process->wall_ns;
    uint64_t driver_ns = 0;
    FOR_EACH (const struct path_row, row, path->rows)
        driver_ns += launches_or_waits(row) ? row->total_ns : 0;
    uint64_t stall_ns = rows_sum(profile->rows, ROWS_KERNELS).stall_ns / profile->processes->len;
    return driver_ns - MIN(driver_ns, stall_ns) + process->overhead_ns + process->over_budget_ns +
           process->stalled_ns;
}

static uint64_t driver_cost_ns(const struct process *process) {
    return process->events_ns + process->flags_ns;
}

static const char *remedy(const struct profile *profile, const struct process *process) {
    if (process->flags_ns > process->events_ns ||
        (process->uncalibrated && device_with_costly_flag(profile)))
        return "The profiling flag is the cost: CLPROF_DEVICE=0 avoids it, and gives no device "
               "times.";
    if (!process->identity.overhead_permille)
        return "CLPROF_OVERHEAD=5 times only a sample of the short ones.";
    return process->identity.overhead_permille >= NOTABLE_PERCENT * 10
               ? "A lower CLPROF_OVERHEAD times fewer."
               : "CLPROF_OVERHEAD leaves no more out: CLPROF_DEVICE=0 times nothing.";
}

struct table *slowdown_table(const struct report *report) {
    const struct profile *profile = report->profile;
    const struct process *most = NULL;
    FOR_EACH (const struct process, process, profile->processes)
        if (!most || driver_cost_ns(process) > driver_cost_ns(most)) most = process;
    if (!most) return NULL;
    uint64_t wall_ns = profile_wall_ns(profile);
    uint64_t cost_ns = MIN(MIN(driver_cost_ns(most), exposed_ns(profile, most)), wall_ns);
    if (cost_ns <= (wall_ns - cost_ns) / 100 * NOTABLE_PERCENT) return NULL;
    struct table *table = table_new("", "", "");
    table_note(table,
               most->uncalibrated
                   ? "Timing the launches may have taken %s, %s of this run; clprof --doctor "
                     "measures it. %s"
                   : "Timing the launches took about %s, %s of this run. %s",
               DURATION(cost_ns), SHARE(cost_ns, wall_ns), remedy(profile, most));
    return table;
}

struct table *notes_table(const struct report *report) {
    const struct profile *profile = report->profile;
    if (!profile->processes->len) return NULL;
    struct process sum = profile_process_sum(profile);
    struct table *table = table_new("Notes", "", "");
    table_note(table,
               "Tracing cost an estimated %s on the program's threads (%s of wall time) and %s on "
               "its own, not counting region timers or the driver's work for events.",
               DURATION(sum.overhead_ns), SHARE(sum.overhead_ns, sum.wall_ns),
               DURATION(sum.collector_ns));
    table_note(table, "CPU time in all: %s user, %s system.", DURATION(sum.user_ns),
               DURATION(sum.system_ns));
    const struct device *costly = sum.uncalibrated ? device_with_costly_flag(profile) : NULL;
    if (costly &&
        ((const struct process *)profile->processes->pdata[0])->identity.overhead_permille)
        table_note(
            table,
            "With %s, profiling a queue slows every launch, timed or not, so CLPROF_OVERHEAD "
            "cannot bound the cost. clprof --doctor measures it.",
            costly->platform);
    return table;
}
