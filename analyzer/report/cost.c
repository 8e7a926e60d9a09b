/* What tracing cost: on the first screen if that changed the run, and in the last notes. */
#include "analyzer/base/each.h"
#include "analyzer/explain/explain.h"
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

static uint64_t timing_on_path_ns(const struct path *path) {
    uint64_t timing_ns = 0;
    FOR_EACH (const struct path_row, row, path->rows) timing_ns += row->timing_ns;
    return timing_ns;
}

/* The device's work for one thread, which a process would have without the timing too. */
static uint64_t work_ns(const struct profile *profile, const struct process *process) {
    const struct explanation *explanation = explanation_of(profile);
    struct figures work = rows_sum(profile->rows, ROWS_WORK);
    uint64_t each_ns = figures_total_ns(&work) / MAX(process->threads, 1);
    /* A thread's commands may overlap, which only the timeline shows. */
    if (explanation && !process->summed)
        each_ns = MIN(each_ns, explanation->run.part_ns[PART_KERNELS] +
                                   explanation->run.part_ns[PART_TRANSFERS]);
    return each_ns / profile->processes->len;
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
        if (!most || process_timing_ns(process) > process_timing_ns(most)) most = process;
    if (!most) return NULL;
    uint64_t wall_ns = profile_wall_ns(profile);
    const struct path *path = path_of(profile);
    bool is_bound = !path || most->summed || most->paused_ns;
    uint64_t cost_ns = is_bound ? process_timing_ns(most) : timing_on_path_ns(path);
    cost_ns = MIN(cost_ns, wall_ns - MIN(wall_ns, work_ns(profile, most)));
    if (cost_ns <= (wall_ns - cost_ns) / 100 * NOTABLE_PERCENT) return NULL;
    struct table *table = table_new("", "", "");
    table_note(table, "Timing the launches %s %s, %s of this run%s. %s",
               is_bound || most->uncalibrated ? "may have taken" : "took about", DURATION(cost_ns),
               SHARE(cost_ns, wall_ns), most->uncalibrated ? "; clprof --doctor measures it" : "",
               remedy(profile, most));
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
