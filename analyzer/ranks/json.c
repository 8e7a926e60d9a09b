#include "analyzer/ranks/json.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "analyzer/ranks/totals.h"

#define X(kind, key) key,
static const char *const blame_keys[] = {BLAMES(X)};
#undef X

static const char *const clock_names[] = {
    [CLOCK_FROM_CALENDAR] = "calendar",
    [CLOCK_FROM_BARRIERS] = "barriers",
    [CLOCK_FROM_MESSAGES] = "messages",
    [CLOCK_IS_REFERENCE] = "reference",
};

/* clang-format off */
static const struct member job_members[] = {
    MEMBER_WITH(OR_EMPTY, job, library), MEMBER_WITH(OR_EMPTY, job, missing), MEMBER(job, size),
    MEMBER_AS("hosts", job, host_count, 0), MEMBER(job, trace_bytes),
    MEMBER(job, ranks_per_end), MEMBER_AS("matched", job, matching.matched, 0),
    MEMBER_AS("unmatched_no_trace", job, matching.no_trace, 0),
    MEMBER_AS("unmatched_raced", job, matching.raced, 0),
    MEMBER_AS("unmatched_cut", job, matching.cut, 0), {0}};
static const struct member rank_members[] = {
    MEMBER(rank_summary, rank), MEMBER(rank_summary, device_ns), MEMBER(rank_summary, mpi_ns),
    MEMBER(rank_summary, barrier_ns), MEMBER(rank_summary, last_count),
    MEMBER(rank_summary, wait_ns), MEMBER(rank_summary, caused_ns),
    MEMBER_WITH(IF_SET, rank_summary, estimated),
    MEMBER_AS("clock_offset_ns", rank_summary, offset_ns, 0), {0}};
static const struct member spread_members[] = {
    MEMBER(spread, ranks), MEMBER(spread, count), MEMBER(spread, total_ns), MEMBER(spread, min_ns),
    MEMBER(spread, min_rank), MEMBER(spread, max_ns), MEMBER(spread, max_rank),
    MEMBER_WITH(IF_SET, spread, estimated), {0}};
static const struct member excess_members[] = {
    MEMBER(excess, own_ns), MEMBER(excess, others_ns), MEMBER(excess, own_count),
    MEMBER(excess, others_count), MEMBER_WITH(IF_SET, excess, estimated), {0}};
static const struct member barrier_members[] = {
    MEMBER_AS("frames", barrier_site, stack, 0), MEMBER_WITH(OR_EMPTY, barrier_site, members),
    MEMBER_AS("count", barrier_site, wait.count, 0),
    MEMBER_AS("wait_ns", barrier_site, wait.total_ns, 0), MEMBER(barrier_site, last_rank),
    MEMBER(barrier_site, last_count), MEMBER(barrier_site, matched), MEMBER(barrier_site, partial),
    {0}};
#define PLACE(tag) MEMBER_AS("frames", tag, place.stack, 0), MEMBER_AS("name", tag, place.name, OR_EMPTY)
static const struct member site_members[] = {
    PLACE(mpi_site), MEMBER(mpi_site, total_ns), MEMBER(mpi_site, wait_ns),
    MEMBER(mpi_site, unmatched_ns), {0}};
static const struct member blame_members[] = {
    PLACE(blame), MEMBER(blame, rank), MEMBER(blame, count), MEMBER(blame, wait_ns), {0}};
static const struct member delay_members[] = {
    PLACE(delay), MEMBER(delay, rank), MEMBER(delay, count), MEMBER(delay, late_ns),
    MEMBER(delay, wait_ns), MEMBER(delay, own_ns), MEMBER(delay, others_ns),
    MEMBER(delay, at_start), MEMBER(delay, in_mpi), {0}};
static const struct member flow_members[] = {
    MEMBER(flow, from), MEMBER(flow, to), MEMBER(flow, count), MEMBER(flow, bytes), {0}};
/* clang-format on */

static json_t *add_activity(json_t *list, struct activity activity) {
    json_t *row = add_row(list);
    set_text(row, "kind", activity_kind_name(activity.kind));
    set_text(row, "name", activity.name);
    return row;
}

static void add_excesses(json_t *row, const struct excesses *excesses) {
    json_t *list = add_list(row, "did_more");
    for (const struct excess *one = excesses->items; one < excesses->items + excesses->count; one++)
        members_write(add_activity(list, one->activity), excess_members, one, NULL);
}

static void add_barrier(json_t *list, const struct barrier_site *site) {
    json_t *row = members_write(add_row(list), barrier_members, site, NULL);
    if (!site->matched) json_object_set_new(row, "last_rank", json_null());
    members_write(add_object(row, "by_rank"), spread_members, &site->wait, NULL);
    add_excesses(row, &site->did_more);
}

/* A key with no rows is left out. */
static json_t *add_row_to(json_t *document, const char *key, const struct member *members,
                          const void *row) {
    return members_write(add_row(json_object_get(document, key) ?: add_list(document, key)),
                         members, row, NULL);
}

void job_json(const void *result, const struct profile *profile G_GNUC_UNUSED, json_t *document) {
    const struct job *job = ((const struct totals *)result)->job;
    members_write(add_object(document, "mpi"), job_members, job, NULL);
    set_number(document, "missing_ranks", job->size - MIN(job->ranks->len, job->size));
    json_t *ranks = add_list(document, "ranks"), *statistics = add_list(document, "over_ranks");
    json_t *barriers = add_list(document, "barriers");
    FOR_EACH_IN (const struct rank_summary, rank, job->ranks)
        set_text(members_write(add_row(ranks), rank_members, rank, NULL), "clock",
                 clock_names[rank->clock]);
    FOR_EACH_IN (const struct rank_statistic, one, job->statistics) {
        json_t *row = members_write(add_activity(statistics, one->activity), spread_members,
                                    &one->spread, NULL);
        set_number(row, "mean_ns", spread_mean_ns(&one->spread));
        json_object_set_new(row, "imbalance", json_real(spread_imbalance(&one->spread)));
    }
    FOR_EACH_IN (const struct barrier_site, site, job->barriers) add_barrier(barriers, site);
    FOR_EACH (const struct mpi_site, site, job->sites)
        add_row_to(document, "mpi_calls", site_members, site);
    for (int kind = 0; kind < BLAME_KINDS; kind++)
        FOR_EACH (const struct blame, blame, job->blames[kind])
            add_row_to(document, blame_keys[kind], blame_members, blame);
    FOR_EACH (const struct delay, delay, job->delays)
        add_excesses(add_row_to(document, "delays", delay_members, delay), &delay->did_more);
    FOR_EACH_IN (const struct flow, flow, job->flows)
        add_row_to(document, "messages", flow_members, flow);
}

static struct rank_summary rank_from(const json_t *object) {
    struct rank_summary rank = {0};
    members_read(object, rank_members, &rank, NULL);
    for (unsigned i = 0; i < G_N_ELEMENTS(clock_names); i++)
        if (strcmp(get_text_or_empty(object, "clock"), clock_names[i]) == 0) rank.clock = i;
    return rank;
}

static struct activity activity_from(const json_t *object) {
    enum activity_kind kind = ACTIVITY_CALL;
    for (unsigned i = 0; i < ACTIVITY_KIND_COUNT; i++)
        if (strcmp(get_text_or_empty(object, "kind"), activity_kind_name(i)) == 0) kind = i;
    return activity_of(kind, get_text_or_empty(object, "name"));
}

static void read_excesses(const json_t *object, struct excesses *excesses) {
    FOR_EACH_JSON (row, json_object_get(object, "did_more")) {
        if (excesses->count == MAX_EXCESSES) break;
        excesses->items[excesses->count].activity = activity_from(row);
        members_read(row, excess_members, &excesses->items[excesses->count++], NULL);
    }
}

static void *read_row(const json_t *row, const struct member *members, GPtrArray *rows,
                      size_t size) {
    void *into = g_malloc0(size);
    members_read(row, members, into, NULL);
    g_ptr_array_add(rows, into);
    return into;
}

static struct barrier_site barrier_from(const json_t *object) {
    struct barrier_site site = {0};
    members_read(object, barrier_members, &site, NULL);
    members_read(json_object_get(object, "by_rank"), spread_members, &site.wait, NULL);
    if (!site.matched) site.last_rank = NO_RANK;
    read_excesses(object, &site.did_more);
    return site;
}

void *job_from_document(const json_t *document, const struct profile *profile G_GNUC_UNUSED) {
    const json_t *about = json_object_get(document, "mpi");
    if (!json_is_object(about)) return NULL;
    struct totals *totals = totals_new();
    struct job *job = totals->job = job_new();
    members_read(about, job_members, job, NULL);
    FOR_EACH_JSON (row, json_object_get(document, "ranks")) {
        struct rank_summary rank = rank_from(row);
        g_array_append_val(job->ranks, rank);
    }
    FOR_EACH_JSON (row, json_object_get(document, "over_ranks")) {
        struct rank_statistic statistic = {.activity = activity_from(row)};
        members_read(row, spread_members, &statistic.spread, NULL);
        g_array_append_val(job->statistics, statistic);
    }
    FOR_EACH_JSON (row, json_object_get(document, "barriers")) {
        struct barrier_site site = barrier_from(row);
        g_array_append_val(job->barriers, site);
    }
    FOR_EACH_JSON (row, json_object_get(document, "mpi_calls"))
        read_row(row, site_members, job->sites, sizeof(struct mpi_site));
    for (int kind = 0; kind < BLAME_KINDS; kind++)
        FOR_EACH_JSON (row, json_object_get(document, blame_keys[kind]))
            read_row(row, blame_members, job->blames[kind], sizeof(struct blame));
    FOR_EACH_JSON (row, json_object_get(document, "delays")) {
        struct delay *delay = read_row(row, delay_members, job->delays, sizeof *delay);
        read_excesses(row, &delay->did_more);
    }
    FOR_EACH_JSON (row, json_object_get(document, "messages")) {
        struct flow flow;
        members_read(row, flow_members, &flow, NULL);
        g_array_append_val(job->flows, flow);
    }
    return totals;
}
