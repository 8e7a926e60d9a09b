/* Pass 3: what one rank did in the epoch before each barrier. Barriers of other groups of ranks in
 * it are an activity like any other. */
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/estimate.h"
#include "analyzer/ranks/epochs.h"

/* Each activity of the trace has a slot, which is its index in the arrays below. */
enum { SLOT_EPOCHS, SLOT_HOST, SLOT_UNUSED, FIRST_SLOT };

struct slot_sum {
    uint64_t count, ns;
    uint64_t untimed; /* of count */
};

/* The sums of the epochs before one site: of those after which this rank came last, or of the
 * others. */
struct site_sums {
    struct tally_key key;
    struct slot_sum sums[]; /* by slot */
};

/* A slot's timed commands, anywhere in the trace: those picked at random, and the others. */
struct samples {
    struct sample picked, others;
    bool inexact; /* some times are inferred or invalid */
};

struct scan {
    const struct trace *trace;
    GArray *activities;                  /* by slot */
    struct samples *samples;             /* by slot */
    uint32_t *site_slots, *region_slots; /* by id */
    struct site_sums **sites;            /* by twice the site's id, plus 1 when last */
    struct epochs epochs;
};

static uint32_t slot_of(struct scan *scan, GHashTable *slots, struct activity activity) {
    if (!activity.name) return SLOT_UNUSED;
    void *key = (void *)intern(&activity, sizeof activity);
    if (!g_hash_table_contains(slots, key)) {
        g_hash_table_insert(slots, key, GUINT_TO_POINTER(scan->activities->len));
        g_array_append_val(scan->activities, activity);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(slots, key));
}

static void assign_slots(struct scan *scan) {
    const struct trace *trace = scan->trace;
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    g_array_set_size(scan->activities, FIRST_SLOT);
    g_array_index(scan->activities, struct activity, SLOT_HOST) = activity_of(ACTIVITY_HOST, "");
    for (uint32_t id = 0; id < trace->site_count; id++)
        if (trace->sites[id].site)
            scan->site_slots[id] = slot_of(scan, slots, site_activity(trace->sites[id].site));
    for (uint32_t id = 0; id < trace->region_count; id++)
        if (trace->regions[id])
            scan->region_slots[id] =
                slot_of(scan, slots, activity_of(ACTIVITY_REGION, region_text(trace->regions[id])));
}

/* By slot, for all the epochs that are like this one. */
static struct slot_sum *sums_of(struct scan *scan, const struct epoch *epoch) {
    const struct barrier_call *call = epoch->call;
    int64_t rank = scan->trace->identity.rank;
    bool last = call->barrier->last_rank == rank;
    struct site_sums **site = &scan->sites[2 * (size_t)call->site + last];
    if (*site) return (*site)->sums;
    *site = g_malloc0(sizeof **site + scan->activities->len * sizeof(struct slot_sum));
    if (last)
        (*site)->key = (struct tally_key){TALLY_OF_LAST, .site = call->site, .rank = rank};
    else
        (*site)->key = (struct tally_key){TALLY_OF_OTHERS, .members = call->communicator->members,
                                          .stack = scan->trace->sites[call->site].site->stack};
    return (*site)->sums;
}

/* Adds `part` to each epoch in which the event starts. */
static void add_to_epochs(struct scan *scan, const struct event *event, uint32_t slot,
                          struct slot_sum part) {
    bool is_region = event->record.kind == RECORD_REGION_SPAN;
    for (unsigned i = 0; i < scan->epochs.group_count; i++) {
        struct epoch *epoch = epoch_at(&scan->epochs.groups[i], event->start_ns);
        if (!epoch || !epoch->call->selected) continue;
        /* A region around the barrier says nothing about what led up to it. */
        if (is_region && event->end_ns > epoch->call->enter_ns) continue;
        struct slot_sum *sum = &sums_of(scan, epoch)[slot];
        sum->count++;
        sum->ns += part.ns;
        sum->untimed += part.untimed;
        if (!is_region && event->thread == epoch->call->thread)
            epoch->calls_ns += event->end_ns - event->start_ns;
    }
}

static void add_command(struct scan *scan, const struct event *event) {
    uint32_t state = event->record.command.state;
    uint32_t slot = state == COMMAND_REFUSED ? SLOT_UNUSED : scan->site_slots[event->site_id];
    struct slot_sum part = {.ns = event->timed ? event_device_ns(event) : 0,
                            .untimed = state == COMMAND_UNTIMED};
    struct samples *samples = &scan->samples[slot];
    samples->inexact |= event->inferred || (!event->timed && state <= COMMAND_SAMPLED);
    if (event->timed && state == COMMAND_SAMPLED)
        sample_add(&samples->picked, part.ns, event->odds);
    else if (event->timed && !samples->picked.count)
        sample_add(&samples->others, part.ns, 1);
    add_to_epochs(scan, event, slot, part);
}

static void add_event(void *state, const struct event *event) {
    struct scan *scan = state;
    struct slot_sum part = {.ns = event->end_ns - event->start_ns};
    if (event->record.kind == RECORD_COMMAND) add_command(scan, event);
    if (event->record.kind == RECORD_CALL)
        add_to_epochs(scan, event, scan->site_slots[event->site_id], part);
    if (event->record.kind == RECORD_REGION_SPAN)
        add_to_epochs(scan, event, scan->region_slots[event->record.region_span.region], part);
}

/* Counts the epochs, and gives the host what is left of each. */
static void end_group(struct scan *scan, const struct group *group) {
    FOR_EACH_IN (const struct epoch, epoch, group->epochs) {
        if (!epoch->call->selected) continue;
        struct slot_sum *sums = sums_of(scan, epoch);
        uint64_t length_ns = epoch->call->enter_ns - epoch->from_ns;
        sums[SLOT_EPOCHS].count++;
        sums[SLOT_HOST].ns += length_ns - MIN(epoch->calls_ns, length_ns);
    }
}

/* As in a profile, an untimed command takes the mean of the random picks, or else of the others. */
static struct sum with_untimed(const struct slot_sum *sums, const struct samples *samples) {
    struct figures figures = {.untimed = sums->untimed};
    if (sums->untimed)
        sample_estimate(samples->picked.count ? &samples->picked : &samples->others, &figures,
                        sums->untimed);
    return (struct sum){sums->count, sums->ns + figures.estimated_ns,
                        figures.estimated || samples->inexact};
}

static void add_tallies(const struct scan *scan, struct site_sums *site, struct tallies *tallies) {
    for (unsigned slot = 0; site && slot < scan->activities->len; slot++) {
        if (slot == SLOT_UNUSED) continue;
        site->key.activity = g_array_index(scan->activities, struct activity, slot);
        tallies_add(tallies, site->key, with_untimed(&site->sums[slot], &scan->samples[slot]));
    }
    g_free(site);
}

static void add_votes(const struct trace *trace, const GArray *calls, struct tallies *tallies) {
    FOR_EACH_IN (const struct barrier_call, call, calls) {
        if (!call->selected || !call->barrier->last_site) continue;
        struct tally_key key = {TALLY_PARTIAL, .members = call->communicator->members,
                                .stack = trace->sites[call->site].site->stack};
        if (call->barrier->recorded < call->communicator->size)
            tallies_add(tallies, key, (struct sum){.count = 1});
        key.kind = TALLY_VOTE;
        key.rank = call->barrier->last_rank;
        key.site = call->barrier->last_site;
        tallies_add(tallies, key, (struct sum){.count = 1});
    }
}

void causes_read(const struct trace *trace, const struct job_data *known, struct job_data *found) {
    struct barrier_calls *log = barrier_calls_new(trace);
    timeline_survey(trace, barrier_calls_survey, log);
    barrier_calls_match(log, known);
    add_votes(trace, log->calls, found->tallies);

    size_t site_sums_count = 2 * (size_t)trace->site_count;
    struct scan scan = {.trace = trace,
                        .activities = g_array_new(false, true, sizeof(struct activity)),
                        .site_slots = g_new(uint32_t, trace->site_count),
                        .region_slots = g_new(uint32_t, trace->region_count),
                        .sites = g_new0(struct site_sums *, site_sums_count)};
    assign_slots(&scan);
    scan.samples = g_new0(struct samples, scan.activities->len);
    epochs_find(&scan.epochs, log);
    timeline_survey(trace, add_event, &scan);

    for (unsigned i = 0; i < scan.epochs.group_count; i++) end_group(&scan, &scan.epochs.groups[i]);
    for (size_t i = 0; i < site_sums_count; i++) add_tallies(&scan, scan.sites[i], found->tallies);
    epochs_clear(&scan.epochs);
    barrier_calls_free(log);
    g_array_unref(scan.activities);
    g_free(scan.samples);
    g_free(scan.site_slots);
    g_free(scan.region_slots);
    g_free(scan.sites);
}
