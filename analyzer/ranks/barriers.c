#include "analyzer/ranks/barriers.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"

struct site_entry {
    const struct stack *stack;
    const char *members;
    struct barrier_site *site;
};

struct votes {
    struct barrier_site *site;
    const struct rank_summary *last;
    uint64_t count;
};

struct barriers {
    struct job *job;
    GPtrArray *rows; /* of both indexes */
    GHashTable *site_index, *vote_index;
};

static struct barrier_site *site_of(const struct barriers *barriers, const struct stack *stack,
                                    const char *members) {
    const struct site_entry *entry =
        index_find(barriers->site_index, (const void *[]){stack, members}, 2 * sizeof(void *));
    return entry ? entry->site : NULL;
}

struct barriers *barriers_new(struct job *job) {
    struct barriers barriers = {job, g_ptr_array_new_with_free_func(g_free), index_new(),
                                index_new()};
    FOR_EACH_IN (struct barrier_site, site, job->barriers)
        INDEX_ROW(barriers.site_index, barriers.rows, struct site_entry, site->stack, site->members)
            ->site = site;
    return g_memdup2(&barriers, sizeof barriers);
}

void barriers_take_call(void *data, const struct mpi_call *call) {
    struct barriers *barriers = data;
    if (call->term->site->op != OP_MPI_BARRIER || call->requests->len != 1 || !call->selected)
        return;
    const struct meeting *meeting = ((const struct request *)call->requests->pdata[0])->meeting;
    struct barrier_site *site =
        meeting->group && meeting->posted > 1
            ? site_of(barriers, call->term->site->stack, meeting->group->members)
            : NULL;
    if (!site) return;
    struct rank_summary *last = job_lane(barriers->job, meeting->last.lane);
    last->last_count += meeting->last.lane == call->lane;
    job_lane(barriers->job, call->lane)->clock = CLOCK_FROM_BARRIERS;
    site->matched++;
    site->partial += meeting->posted < meeting->group->size;
    uint64_t votes =
        ++INDEX_ROW(barriers->vote_index, barriers->rows, struct votes, site, last)->count;
    if ((COMPARE(votes, site->last_count) ?: COMPARE(site->last_rank, last->rank)) <= 0) return;
    site->last_count = votes;
    site->last_rank = last->rank;
}

void barriers_finish(struct barriers *barriers) {
    FOR_EACH (const struct delay, delay, barriers->job->delays) {
        struct barrier_site *site = site_of(barriers, delay->place.stack, delay->members);
        if (site && site->last_rank == delay->rank && !site->did_more.count)
            site->did_more = delay->did_more;
    }
    g_hash_table_unref(barriers->site_index);
    g_hash_table_unref(barriers->vote_index);
    g_ptr_array_unref(barriers->rows);
    g_free(barriers);
}
