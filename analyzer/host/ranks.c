#include "analyzer/host/ranks.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"

enum { FUNCTIONS_PER_RANK = 16 };

/* In HOST_RANKS, the most time first. */
static struct host_time *by_function(const struct host_time *host, int64_t rank) {
    struct host_time *sums = host_time_new();
    FOR_EACH (const struct host_row, row, host->rows[HOST_PROGRAM]) {
        const struct frame *frame = stack_user_frame(row->stack);
        if (!frame) continue;
        if (frame->function)
            frame = INTERN(struct frame, frame->function, frame->file, frame->module,
                           .is_script = frame->is_script);
        host_time_add(sums, HOST_RANKS,
                      &(struct host_row){intern_stack(&frame, 1, false), .rank = rank,
                                         .figures.running_ns = host_active_ns(&row->figures)});
    }
    host_time_sort(sums);
    return sums;
}

void host_note_rank(struct host_time *host, int64_t rank) {
    struct host_time *sums = by_function(host, rank);
    for (guint i = 0; i < MIN(sums->rows[HOST_RANKS]->len, FUNCTIONS_PER_RANK); i++)
        host_time_add(host, HOST_RANKS, sums->rows[HOST_RANKS]->pdata[i]);
    host_time_free(sums);
}

struct host_excess host_rank_excess(const struct host_time *host, int64_t rank) {
    struct host_excess most = {0};
    if (host->sampling.processes < 2) return most;
    struct host_time *sums = by_function(host, rank);
    FOR_EACH (const struct host_row, row, host->rows[HOST_RANKS]) {
        if (row->rank != rank) continue;
        const struct host_row *all =
            index_find(sums->indexes[HOST_RANKS], row, offsetof(struct host_row, figures));
        uint64_t own_ns = row->figures.running_ns;
        uint64_t others_ns = (all->figures.running_ns - own_ns) / (host->sampling.processes - 1);
        if (own_ns > others_ns + most.time_ns)
            most = (struct host_excess){row->stack->frames[0], own_ns - others_ns};
    }
    host_time_free(sums);
    return most;
}
