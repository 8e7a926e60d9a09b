#include "analyzer/ranks/waits.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/ranks/barriers.h"
#include "analyzer/ranks/delays.h"
#include "analyzer/ranks/traffic.h"

/* A thread's latest polls, while they have found nothing. */
struct polls {
    const struct mpi_site *site;
    int64_t end_ns;
    uint64_t ns;
};

struct waits {
    struct job *job;
    struct delays *delays;
    struct traffic *traffic;
    struct polls **polls; /* by lane and thread */
    GHashTable *site_index, *blame_indexes[BLAME_KINDS];
};

static void add_blame(struct waits *waits, enum blame_kind kind, const struct mpi_site *site,
                      int64_t rank, uint64_t wait_ns) {
    struct blame key = {site->place, .rank = rank};
    struct blame *blame = index_row(waits->blame_indexes[kind], waits->job->blames[kind], &key,
                                    offsetof(struct blame, count), sizeof key);
    blame->count++;
    blame->wait_ns += wait_ns;
}

/* The latest of the partners that a call needed, and of the receivers, which it may have needed. */
struct partners {
    struct awaited latest[2];
    bool is_unknown, has_messages;
};

static struct partners partners_of(const struct waits *waits, const struct mpi_call *call) {
    const struct steps *steps = waits->job->lanes->pdata[call->lane];
    struct partners partners = {.is_unknown = !steps->has_messages && !call->requests->len};
    FOR_EACH (const struct request, request, call->requests) {
        struct awaited awaited = request_awaited(request);
        partners.is_unknown |= awaited.is_unknown;
        partners.has_messages |= request->kind < MESSAGE_ALL;
        struct awaited *latest = &partners.latest[awaited.kind == LATE_RECEIVER];
        if (!awaited.side || awaited.side->lane == call->lane ||
            (awaited.kind == LATE_RECEIVER && awaited.side->posted_ns > call->exit_ns) ||
            (latest->side && awaited.side->posted_ns <= latest->side->posted_ns))
            continue;
        *latest = awaited;
    }
    return partners;
}

/* Polls that other work or the scheduler has split into several runs wait together. */
static uint64_t earlier_polls_ns(struct waits *waits, const struct mpi_call *call,
                                 const struct mpi_site *site, const struct side *partner) {
    struct polls *polls = &waits->polls[call->lane][call->thread], before = *polls;
    if (before.site != site) before = (struct polls){0};
    *polls = (struct polls){0};
    if (call->term->site->op == OP_MPI_POLL && !call->requests->len && call->selected)
        *polls = (struct polls){site, call->exit_ns, before.ns + (call->exit_ns - call->enter_ns)};
    return partner && partner->posted_ns >= before.end_ns ? before.ns : 0;
}

static void take_call(void *data, const struct mpi_call *call) {
    struct waits *waits = data;
    struct mpi_site *site = INDEX_ROW(waits->site_index, waits->job->sites, struct mpi_site,
                                      call->term->site->function, call->term->site->stack);
    struct partners partners = partners_of(waits, call);
    const struct meeting *meeting =
        call->requests->len == 1 ? ((const struct request *)call->requests->pdata[0])->meeting
                                 : NULL;
    const struct group *group = meeting && meeting->kind == MESSAGE_ALL ? meeting->group : NULL;
    struct rank_summary *summary = job_lane(waits->job, call->lane);
    int64_t now_ns = call->enter_ns;
    int64_t earlier_ns = (int64_t)earlier_polls_ns(waits, call, site, partners.latest[0].side);
    for (const struct awaited *awaited = partners.latest; awaited < partners.latest + 2;
         awaited++) {
        int64_t ready_ns = awaited->side ? MIN(awaited->side->posted_ns, call->exit_ns) : now_ns;
        int64_t from_ns = MIN(now_ns, ready_ns) - earlier_ns;
        now_ns = MAX(now_ns, ready_ns);
        earlier_ns = 0;
        if (ready_ns <= from_ns) continue;
        bool is_barrier = group && call->term->site->op == OP_MPI_BARRIER;
        int64_t cause = delays_add_wait(waits->delays, call, from_ns, awaited->side,
                                        is_barrier ? group->members : NULL);
        if (!call->selected) continue;
        uint64_t wait_ns = (uint64_t)(ready_ns - from_ns);
        add_blame(waits, (enum blame_kind)awaited->kind, site,
                  job_lane(waits->job, awaited->side->lane)->rank, wait_ns);
        if (cause != NO_RANK) add_blame(waits, BLAME_CAUSE, site, cause, wait_ns);
        site->wait_ns += wait_ns;
        summary->wait_ns += wait_ns;
        summary->longest_wait_ns = MAX(summary->longest_wait_ns, wait_ns);
    }
    uint64_t rest_ns = (uint64_t)(call->exit_ns - now_ns);
    if (group) delays_add_collective(waits->delays, call, group, now_ns);
    delays_add_rest(waits->delays, call, rest_ns, partners.is_unknown);
    traffic_take_call(waits->traffic, call, site);
    if (!call->selected) return;
    site->total_ns += call->exit_ns - call->enter_ns;
    if (partners.is_unknown)
        site->unmatched_ns += rest_ns;
    else if (partners.has_messages)
        site->exchange_ns += rest_ns;
}

static int by_total(const void *a, const void *b) {
    return COMPARE((*(struct mpi_site *const *)b)->total_ns,
                   (*(struct mpi_site *const *)a)->total_ns);
}

static int by_wait(const void *a, const void *b) {
    return COMPARE((*(struct blame *const *)b)->wait_ns, (*(struct blame *const *)a)->wait_ns);
}

void job_find_waits(struct job *job) {
    struct waits waits = {job, delays_new(job), traffic_new(job),
                          g_new(struct polls *, job->lanes->len), .site_index = index_new()};
    for (int i = 0; i < BLAME_KINDS; i++) waits.blame_indexes[i] = index_new();
    for (guint i = 0; i < job->lanes->len; i++)
        waits.polls[i] = g_new0(struct polls, ((struct steps *)job->lanes->pdata[i])->threads->len);
    struct barriers *barriers = barriers_new(job);
    struct listener listeners[] = {
        {&waits, .call = take_call},
        {waits.delays, .step = delays_take_step},
        {waits.traffic, .post = traffic_take_post, .met = traffic_take_meeting},
        {barriers, .call = barriers_take_call},
    };
    replay(job->lanes, job->clocks, listeners, G_N_ELEMENTS(listeners));

    delays_finish(waits.delays);
    traffic_finish(waits.traffic);
    barriers_finish(barriers);
    g_hash_table_unref(waits.site_index);
    g_ptr_array_sort(job->sites, by_total);
    for (int i = 0; i < BLAME_KINDS; i++) {
        g_hash_table_unref(waits.blame_indexes[i]);
        g_ptr_array_sort(job->blames[i], by_wait);
    }
    for (guint i = 0; i < job->lanes->len; i++) g_free(waits.polls[i]);
    g_free(waits.polls);
}
