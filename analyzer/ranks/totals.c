/* Pass 1: one rank's totals, and when it entered and left each barrier. */
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/profile.h"
#include "analyzer/ranks/calls.h"

struct scan {
    const struct trace *trace;
    struct sum *barriers, *regions; /* by site and by region id */
    struct barrier_calls *log;
};

void *totals_begin(const struct trace *trace) {
    if (trace->identity.rank == NO_RANK) return NULL;
    struct scan *scan = g_new0(struct scan, 1);
    scan->trace = trace;
    scan->barriers = g_new0(struct sum, trace->site_count);
    scan->regions = g_new0(struct sum, trace->region_count);
    scan->log = barrier_calls_new(trace);
    return scan;
}

static void add(struct sum *sum, uint64_t count, uint64_t ns) {
    sum->count += count;
    sum->ns += ns;
}

void totals_survey(void *state, const struct event *event) {
    struct scan *scan = state;
    const struct record *record = &event->record;
    barrier_calls_survey(scan->log, event);
    if (record->kind == RECORD_SITE_TOTAL) {
        const struct site_total_record *total = &record->site_total;
        if (event->selected && event->site->op == OP_MPI_BARRIER)
            add(&scan->barriers[total->site], total->calls - MIN(total->errors, total->calls),
                total->host_ns);
    } else if (record->kind == RECORD_REGION_TOTAL && event->selected) {
        const struct region_total_record *total = &record->region_total;
        add(&scan->regions[total->region], total->count, total->total_ns);
    }
}

static void add_statistic(struct tallies *tallies, struct activity activity, struct sum sum) {
    tallies_add(tallies, (struct tally_key){TALLY_STATISTIC, .activity = activity}, sum);
}

static void add_rows(const struct profile *profile, struct tallies *tallies,
                     struct rank_trace *one) {
    FOR_EACH (const struct row, row, profile->rows) {
        const struct site *site = row->site;
        const struct figures *figures = &row->figures;
        struct activity work = site_activity(site);
        if (op_is_command(site->op) && work.name) {
            struct sum sum = {figures->count, figures_total_ns(figures),
                              figures_are_estimate(figures) || figures->invalid};
            add_statistic(tallies, work, sum);
            one->device_ns += sum.ns;
            one->estimated |= sum.estimated;
        }
        if (site->op != OP_POLL) /* its queries are in the function's own total */
            add_statistic(tallies, activity_of(ACTIVITY_CALL, site->function),
                          (struct sum){figures->calls, .ns = figures->host_ns});
        if (site->op == OP_MPI_BARRIER) one->barrier_ns += figures->host_ns;
        if (site_communicates(site)) one->mpi_ns += figures->host_ns;
    }
    FOR_EACH (const struct function_row, row, profile->functions) {
        add_statistic(tallies, activity_of(ACTIVITY_CALL, row->name),
                      (struct sum){row->count, .ns = row->total_ns});
    }
}

/* Returns how many of them other ranks may have taken part in. */
static uint64_t add_barriers(struct scan *scan, struct job_data *data) {
    uint64_t calls = 0;
    FOR_EACH_IN (const struct barrier_call, call, scan->log->calls) {
        if (call->selected) add(&scan->barriers[call->site], 1, call->exit_ns - call->enter_ns);
        if (!call->communicator || call->communicator->size < 2) continue;
        calls++;
        job_data_add_barrier(data, call->communicator,
                             (struct barrier){.sequence = call->sequence,
                                              .enter_ns = call->enter_ns,
                                              .exit_ns = call->exit_ns,
                                              .reference = scan->trace->identity.rank,
                                              .recorded = 1});
    }
    return calls;
}

static void add_sums(const struct scan *scan, struct tallies *tallies) {
    const struct trace *trace = scan->trace;
    for (uint32_t id = 0; id < trace->region_count; id++)
        if (trace->regions[id])
            add_statistic(tallies, activity_of(ACTIVITY_REGION, region_text(trace->regions[id])),
                          scan->regions[id]);
    for (uint32_t id = 0; id < trace->site_count; id++) {
        if (!scan->barriers[id].count) continue;
        const struct trace_site *site = &trace->sites[id];
        const struct communicator *communicator = scan->log->communicators[site->communicator_id];
        struct tally_key key = {.kind = TALLY_WAIT,
                                .members = communicator ? communicator->members : intern_text(""),
                                .stack = site->site->stack};
        tallies_add(tallies, key, scan->barriers[id]);
    }
}

void *totals_end(void *state, struct profile *profile) {
    struct scan *scan = state;
    struct job_data *data = job_data_new();
    const struct identity *identity = &scan->trace->identity;
    struct rank_trace own = {.rank = identity->rank,
                             .path = identity->path,
                             .host = identity->host,
                             .calendar_ns = identity->start_unix_ns - identity->start_ns,
                             .trace_bytes = scan->trace->size_bytes,
                             .corrected = scan->trace->corrections != NULL,
                             .calls = add_barriers(scan, data)};
    add_rows(profile, data->tallies, &own);
    add_sums(scan, data->tallies);
    g_array_append_val(data->traces, own);
    job_data_close(data, identity->rank);
    barrier_calls_free(scan->log);
    g_free(scan->barriers);
    g_free(scan->regions);
    g_free(scan);
    return data;
}
