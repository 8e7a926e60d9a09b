/* Data is read back between two kernels, worked on by the host, and written again. That is also how
 * it looks when a library silently falls back to its CPU code. */
#include "analyzer/advice/rule.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"

/* A stream also writes after it has read, but its first write follows no read, and nothing
 * follows its last unmap. */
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
    struct cut cut = {
        .work = 1, .call = 1, .latency = 1, .lead = spare_share(advisor, subject->site->device)};
    const char *text =
        in_one_call
            ? intern_printf("Change the arguments of %s, or replace it: it does its work on "
                            "the host.",
                            frame_name(entry))
            : "Keep this data on the device, and do the host's step in a kernel.";
    struct finding *finding = advise(
        advisor, subject, blame->round_trip_own_ns + blame->round_trip_transfer_ns, cut, text,
        intern_printf("data was fetched%s%s, worked on by the host for %s in all, and sent back "
                      "(%s x %s)%s",
                      in_one_call ? "" : " at ",
                      in_one_call ? "" : caller_text(advisor->profile, download),
                      DURATION(blame->round_trip_own_ns), COUNT(blame->round_trips),
                      BYTES(subject->figures->bytes / subject->figures->count),
                      host_code_text(advisor, subject)));
    cut.lead = 0;
    finding_cut(advisor, finding, advisor->profile->rows, download, cut);
}

void advise_round_trip(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_TRANSFERS, 0, check);
}
