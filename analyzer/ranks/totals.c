#include "analyzer/ranks/totals.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/graph/digest.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"

/* One rank's part of a tally. */
struct sum {
    uint64_t count, ns;
    bool estimated;
};

struct scan {
    const struct trace *trace;
    struct sum *barriers, *regions; /* by site and by region id */
    struct digest *digest;
};

struct totals *totals_new(void) {
    struct totals totals = {g_ptr_array_new_with_free_func(g_free), index_new(),
                            .traces = g_array_new(false, false, sizeof(struct rank_trace))};
    return g_memdup2(&totals, sizeof totals);
}

void totals_free(void *result) {
    struct totals *totals = result;
    g_clear_pointer(&totals->job, job_free);
    FOR_EACH_IN (struct rank_trace, one, totals->traces) steps_free(one->steps);
    g_ptr_array_unref(totals->tallies);
    g_hash_table_unref(totals->index);
    g_array_unref(totals->traces);
    g_free(totals);
}

static struct spread *spread_of(struct totals *totals, struct tally_key key) {
    struct tally *tally =
        index_row(totals->index, totals->tallies, &key, sizeof key, sizeof *tally);
    return &tally->spread;
}

/* ---- One trace ---- */

void *totals_begin(const struct trace *trace) {
    if (trace->identity.rank == NO_RANK) return NULL;
    struct scan scan = {trace, g_new0(struct sum, trace->site_count),
                        .regions = g_new0(struct sum, trace->region_count)};
    return g_memdup2(&scan, sizeof scan);
}

static void add(struct sum *sum, uint64_t count, uint64_t ns) {
    sum->count += count;
    sum->ns += ns;
}

void totals_survey(void *state, const struct event *event) {
    struct scan *scan = state;
    const struct record *record = &event->record;
    if (!event->selected) return;
    if (record->kind == RECORD_REGION_TOTAL)
        add(&scan->regions[record->region_total.region], record->region_total.count,
            record->region_total.total_ns);
    if (!event->site || event->site->op != OP_MPI_BARRIER) return;
    struct sum *sum = &scan->barriers[event->site_id];
    if (record->kind == RECORD_SITE_TOTAL)
        add(sum, record->site_total.calls - record->site_total.errors, record->site_total.host_ns);
    if (record->kind == RECORD_CALL && !record->call.error)
        add(sum, 1, event->end_ns - event->start_ns);
}

void totals_surveyed(void *state, const struct profile *profile) {
    struct scan *scan = state;
    scan->digest = digest_begin(scan->trace, profile);
}

void totals_take(void *state, const struct event *event) {
    digest_take(((struct scan *)state)->digest, event);
}

static void add_tally(struct totals *totals, struct tally_key key, struct sum sum) {
    if (!sum.count && !sum.ns) return;
    struct spread *spread = spread_of(totals, key);
    spread->count += sum.count;
    spread->min_ns = spread->max_ns = spread->total_ns += sum.ns;
    spread->estimated |= sum.estimated;
}

static void add_statistic(struct totals *totals, struct activity activity, struct sum sum) {
    add_tally(totals, (struct tally_key){.activity = activity}, sum);
}

static void add_rows(const struct profile *profile, struct totals *totals,
                     struct rank_summary *summary) {
    FOR_EACH (const struct row, row, profile->rows) {
        const struct site *site = row->site;
        const struct figures *figures = &row->figures;
        struct activity work = site_activity(site);
        if (op_is_command(site->op) && work.name) {
            struct sum sum = {figures->count, figures_total_ns(figures),
                              figures_are_estimate(figures) || figures->invalid};
            add_statistic(totals, work, sum);
            summary->device_ns += sum.ns;
            summary->estimated |= sum.estimated;
        }
        if (site->op != OP_POLL && site->op != OP_MPI_POLL) /* the function's total has those */
            add_statistic(totals, activity_of(ACTIVITY_CALL, site->function),
                          (struct sum){figures->calls, .ns = figures->host_ns});
        if (site->op == OP_MPI_BARRIER) summary->barrier_ns += figures->host_ns;
        if (site_communicates(site)) summary->mpi_ns += figures->host_ns;
    }
    FOR_EACH (const struct function_row, row, profile->functions)
        add_statistic(totals, activity_of(ACTIVITY_CALL, row->name),
                      (struct sum){row->count, .ns = row->total_ns});
}

static void add_sums(const struct scan *scan, struct totals *totals) {
    const struct trace *trace = scan->trace;
    for (uint32_t id = 0; id < trace->region_count; id++)
        if (trace->regions[id])
            add_statistic(totals, activity_of(ACTIVITY_REGION, region_text(trace->regions[id])),
                          scan->regions[id]);
    for (uint32_t id = 0; id < trace->site_count; id++) {
        if (!scan->barriers[id].count) continue;
        const struct trace_site *site = &trace->sites[id];
        const char *members = communicator_of(&trace->communicators[site->communicator_id]).members;
        add_tally(totals,
                  (struct tally_key){.members = members ?: intern_text(""), site->site->stack},
                  scan->barriers[id]);
    }
}

void *totals_end(void *state, struct profile *profile) {
    struct scan *scan = state;
    struct totals *totals = totals_new();
    int64_t rank = scan->trace->identity.rank;
    struct rank_trace own = {{.rank = rank}, scan->trace->size_bytes, digest_end(scan->digest)};
    add_rows(profile, totals, &own.summary);
    add_sums(scan, totals);
    g_array_append_val(totals->traces, own);
    FOR_EACH (struct tally, tally, totals->tallies) {
        tally->spread.ranks = 1;
        tally->spread.min_rank = tally->spread.max_rank = rank;
    }
    g_free(scan->barriers);
    g_free(scan->regions);
    g_free(scan);
    return totals;
}

/* ---- Many traces ---- */

static void spread_merge(struct spread *into, const struct spread *from) {
    if (!into->ranks ||
        (COMPARE(from->min_ns, into->min_ns) ?: COMPARE(from->min_rank, into->min_rank)) < 0) {
        into->min_ns = from->min_ns;
        into->min_rank = from->min_rank;
    }
    if (!into->ranks ||
        (COMPARE(into->max_ns, from->max_ns) ?: COMPARE(from->max_rank, into->max_rank)) < 0) {
        into->max_ns = from->max_ns;
        into->max_rank = from->max_rank;
    }
    into->ranks += from->ranks;
    into->count += from->count;
    into->total_ns += from->total_ns;
    into->estimated |= from->estimated;
}

void totals_merge(void *into, void *from) {
    struct totals *all = into, *part = from;
    FOR_EACH (const struct tally, tally, part->tallies)
        spread_merge(spread_of(all, tally->key), &tally->spread);
    g_array_append_vals(all->traces, part->traces->data, part->traces->len);
    g_array_set_size(part->traces, 0);
    totals_free(part);
}

static const struct member tally_pointers[] = {
    MEMBER(tally, key.members), MEMBER(tally, key.stack), MEMBER(tally, key.activity.name), {0}};

json_t *totals_save(const void *result, struct catalog *catalog) {
    const struct totals *totals = result;
    json_t *saved = json_object();
    json_t *tallies = add_list(saved, "tallies"), *traces = add_list(saved, "traces");
    FOR_EACH (const struct tally, tally, totals->tallies)
        json_array_append_new(tallies, struct_save(tally, sizeof *tally, tally_pointers, catalog));
    FOR_EACH_IN (const struct rank_trace, one, totals->traces) {
        json_t *object = struct_save(one, sizeof *one, NULL, NULL);
        json_object_set_new(object, "steps", steps_save(one->steps, catalog));
        json_array_append_new(traces, object);
    }
    return saved;
}

void *totals_load(const json_t *saved, const struct catalog *catalog) {
    struct totals *totals = totals_new();
    FOR_EACH_JSON (row, json_object_get(saved, "tallies")) {
        struct tally tally;
        struct_load(row, &tally, sizeof tally, tally_pointers, catalog);
        *spread_of(totals, tally.key) = tally.spread;
    }
    FOR_EACH_JSON (object, json_object_get(saved, "traces")) {
        struct rank_trace one;
        struct_load(object, &one, sizeof one, NULL, NULL);
        one.steps = steps_load(json_object_get(object, "steps"), catalog);
        g_array_append_val(totals->traces, one);
    }
    return totals;
}
