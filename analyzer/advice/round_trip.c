/* Data is read back between two kernels, worked on by the host, and written again. That is also how
 * it looks when a library silently falls back to its CPU code. */
#include "analyzer/advice/rule.h"

/* A stream also writes after it has read, but its first write follows no read. */
bool is_round_trip(const struct subject *subject) {
    const struct site_figures *blame = &subject->blame.figures;
    const struct figures *figures = subject->figures;
    return blame->round_trips && blame->round_trips >= figures->time.count &&
           figures->bytes / figures->count > SMALL_BYTES &&
           blame->round_trip_own_ns / blame->round_trips >= LEAST_HOST_WORK_NS;
}

static void check(struct advisor *advisor, const struct subject *subject) {
    if (!is_round_trip(subject)) return;
    const struct site_figures *blame = &subject->blame.figures;
    const struct stack *download = subject->blame.download->stack, *upload = subject->site->stack;
    const struct frame *entry = stack_entry_frame(upload);
    bool in_one_call = entry && stack_user_frame(download) == stack_user_frame(upload);
    advise(
        advisor, subject,
        offload_gain_ns(advisor, subject->site->device, blame->round_trip_own_ns) +
            blame->round_trip_transfer_ns,
        in_one_call ? g_strdup_printf("%s does its work on the host: use arguments that it has a "
                                      "kernel for, or write one.",
                                      frame_name(entry))
                    : g_strdup("Keep this data on the device, and do the host's step in a kernel."),
        g_strdup_printf("%s was fetched%s%s, worked on by the host for %s and sent back, %s time%s",
                        BYTES(subject->figures->bytes / subject->figures->count),
                        in_one_call ? "" : " at ", in_one_call ? "" : stack_text(download),
                        DURATION(blame->round_trip_own_ns / blame->round_trips),
                        COUNT(blame->round_trips), PLURAL(blame->round_trips)));
}

void advise_round_trip(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_TRANSFERS, 0, check);
}
