#include "analyzer/export/arrows.h"

#include "analyzer/export/axis.h"
#include "analyzer/graph/replay.h"
#include "analyzer/ranks/ranks.h"

struct visitor {
    const GPtrArray *lanes;
    guint first_process; /* the ranks follow each other */
    int64_t origin_ns;
    void (*visit)(void *data, const struct arrow *arrow);
    void *data;
};

static uint32_t thread_id(const struct visitor *visitor, uint32_t lane, uint32_t thread) {
    return g_array_index(((struct steps *)visitor->lanes->pdata[lane])->threads, uint32_t, thread);
}

static void take_meeting(void *data, const struct meeting *meeting) {
    const struct visitor *visitor = data;
    const struct side *from = &meeting->origin, *to = &meeting->last;
    if (meeting->kind != MESSAGE_SEND || meeting->raced || !from->selected || !to->selected ||
        !to->is_done)
        return;
    int64_t start_ns = MAX(from->posted_ns, visitor->origin_ns);
    struct arrow arrow = {{visitor->first_process + from->lane, visitor->first_process + to->lane},
                          {thread_id(visitor, from->lane, from->thread),
                           thread_id(visitor, to->lane, to->done_thread)},
                          (uint64_t)(start_ns - visitor->origin_ns),
                          (uint64_t)(MAX(to->exit_ns, start_ns) - visitor->origin_ns),
                          meeting->bytes,
                          (uint64_t)MAX(from->posted_ns - to->enter_ns, 0)};
    visitor->visit(visitor->data, &arrow);
}

void arrows_each(const struct profile *profile,
                 void (*visit)(void *data, const struct arrow *arrow), void *data) {
    const struct job *job = profile_job(profile);
    if (!job || !job->lanes) return;
    struct visitor visitor = {job->lanes, 0, axis_origin_ns(profile), visit, data};
    while (((struct process *)profile->processes->pdata[visitor.first_process])->identity.rank ==
           NO_RANK)
        visitor.first_process++;
    replay(job->lanes, job->clocks, &(struct listener){&visitor, .met = take_meeting}, 1);
}
