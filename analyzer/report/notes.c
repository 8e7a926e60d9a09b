/* The closing notes: missing symbols, and what tracing cost. */
#include "analyzer/report/sections.h"

enum {
    NAMED_MODULES = 3,
    GPU_EVENT_NS = 7500, /* what an event adds to a launch on NVIDIA's driver */
    DENSE_PERCENT = 5,   /* of the run, from which those events matter */
};

static void print_symbols(const struct report *report) {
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
        text_line(report->out,
                  "  No debug symbols for %s: build with -g, install debug packages, or use "
                  "--debuginfod or --sysroot.",
                  names->str);
    if (cut)
        text_line(report->out, "  (cut) marks stacks that lack their outer frames; "
                               "CLPROF_STACK_DEPTH sets how many are kept.");
}

static void print_density(const struct report *report, uint64_t wall_ns) {
    const struct profile *profile = report->profile;
    uint64_t events = 0;
    for (guint i = 0; i < profile->rows->len; i++) {
        const struct row *row = profile->rows->pdata[i];
        if (row->site->kernel && !device_is_cpu(row->site->device))
            events += row->figures.time.count;
    }
    const struct process *first = profile->processes->pdata[0];
    if (first->identity.overhead_permille || !events ||
        (double)events * GPU_EVENT_NS * 100 < (double)wall_ns * DENSE_PERCENT)
        return;
    text_line(
        report->out,
        "  Launches are dense, one every %s, and a GPU's driver can take microseconds to time "
        "each. CLPROF_OVERHEAD=5 times only a sample of the short ones.",
        DURATION(wall_ns / events));
}

void print_notes(const struct report *report) {
    if (!report->profile->processes->len) return;
    struct process sum = profile_process_sum(report->profile);
    text_heading(report->out, "NOTES");
    print_symbols(report);
    text_line(report->out,
              "  Tracing cost an estimated %s on the program's threads (%s of wall time) and %s on "
              "its own, not counting region timers or the driver's work for events.",
              DURATION(sum.overhead_ns), SHARE(sum.overhead_ns, sum.wall_ns),
              DURATION(sum.collector_ns));
    text_line(report->out, "  CPU time in all: %s user, %s system.", DURATION(sum.user_ns),
              DURATION(sum.system_ns));
    print_density(report, sum.wall_ns);
}
