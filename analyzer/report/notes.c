/* Notes on missing symbols, and what tracing cost. */
#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

enum {
    NAMED_MODULES = 3,
    GPU_EVENT_NS = 7500, /* what an event adds to a launch on NVIDIA's driver */
    DENSE_PERCENT = 5,   /* of the run, from which those events matter */
};

struct table *symbols_table(const struct report *report) {
    struct table *table = table_new("", "", "");
    g_autoptr(GPtrArray) paths = rows_group(report->profile->rows, ROWS_WORK, BY_STACK);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) names = g_string_new("");
    bool cut = false;
    for (guint i = 0; i < paths->len; i++) {
        const struct stack *stack = ((const struct row *)paths->pdata[i])->site->stack;
        cut |= stack->cut && stack->depth;
        /* Nobody misses the insides of a library below a line of their own. */
        const struct frame *user = stack_user_frame(stack);
        for (uint32_t k = stack_runtime_depth(stack); k < stack->depth && !user->line; k++) {
            const struct frame *frame = stack->frames[k];
            if (frame->line || !frame->module || !g_hash_table_add(seen, (void *)frame->module))
                continue;
            if (g_hash_table_size(seen) <= NAMED_MODULES)
                g_string_append_printf(names, "%s%s", names->len ? ", " : "", frame->module);
        }
    }
    if (g_hash_table_size(seen) > NAMED_MODULES)
        g_string_append_printf(names, " and %u more", g_hash_table_size(seen) - NAMED_MODULES);
    if (names->len)
        table_note(table,
                   "No debug symbols for %s: build with -g, install debug packages, or use "
                   "--debuginfod or --sysroot.",
                   names->str);
    if (cut)
        table_note(table, "(cut) marks stacks that lack their outer frames; "
                          "CLPROF_STACK_DEPTH sets how many are kept.");
    if (!table->notes->len) g_clear_pointer(&table, table_free);
    return table;
}

/* By their sources, AMD's driver stamps every command of a profiling queue, with or without an
 * event, and Rusticl's waits for the GPU after each. */
static bool flag_is_the_cost(const struct device *device) {
    return strstr(device->platform, "AMD Accelerated") || strstr(device->platform, "rusticl");
}

static void note_density(struct table *table, const struct report *report, uint64_t wall_ns) {
    const struct profile *profile = report->profile;
    const struct identity *identity =
        &((const struct process *)profile->processes->pdata[0])->identity;
    const struct device *costly = NULL;
    uint64_t launches = 0;
    FOR_EACH (const struct row, row, profile->rows) {
        if (!row->site->kernel || device_is_cpu(row->site->device) || identity->host_only) continue;
        launches += row->figures.count;
        if (flag_is_the_cost(row->site->device)) costly = row->site->device;
    }
    bool dense =
        launches && (double)launches * GPU_EVENT_NS * 100 >= (double)wall_ns * DENSE_PERCENT;
    if (costly && (dense || identity->overhead_permille))
        table_note(
            table,
            "With %s, profiling a queue slows every launch, timed or not, so CLPROF_OVERHEAD "
            "cannot bound the cost. CLPROF_DEVICE=0 avoids it, and gives no device times.",
            costly->platform);
    else if (dense && !identity->overhead_permille)
        table_note(
            table,
            "Launches are dense, one every %s, and a GPU's driver can take microseconds to time "
            "each. CLPROF_OVERHEAD=5 times only a sample of the short ones.",
            DURATION(wall_ns / launches));
}

struct table *notes_table(const struct report *report) {
    if (!report->profile->processes->len) return NULL;
    struct process sum = profile_process_sum(report->profile);
    struct table *table = table_new("Notes", "", "");
    table_note(table,
               "Tracing cost an estimated %s on the program's threads (%s of wall time) and %s on "
               "its own, not counting region timers or the driver's work for events.",
               DURATION(sum.overhead_ns), SHARE(sum.overhead_ns, sum.wall_ns),
               DURATION(sum.collector_ns));
    table_note(table, "CPU time in all: %s user, %s system.", DURATION(sum.user_ns),
               DURATION(sum.system_ns));
    note_density(table, report, sum.wall_ns);
    return table;
}
