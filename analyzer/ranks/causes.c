/* Pass 3: what one rank did on its way to each barrier. Barriers of other groups of ranks on the
 * way are an activity like any other. */
#include "analyzer/profile/estimate.h"
#include "analyzer/ranks/passes.h"
#include "analyzer/ranks/ways.h"
#include "analyzer/text/text.h"

/* Each activity of the trace has a slot, which is its index in the arrays below. */
enum { SLOT_WAYS, SLOT_HOST, SLOT_UNUSED, FIRST_SLOT };

struct deeds {
    uint64_t count, ns;
    uint64_t untimed; /* of count */
};

/* All the ways to one site: those on which this rank came last, or the others. */
struct bundle {
    struct tally_key key;
    struct deeds deeds[]; /* by slot */
};

/* A slot's timed commands, anywhere in the trace: those picked at random, and the others. */
struct samples {
    struct sample picked, others;
};

struct scan {
    const struct trace *trace;
    GPtrArray *activities;               /* by slot */
    struct samples *samples;             /* by slot */
    uint32_t *site_slots, *region_slots; /* by id */
    struct bundle **bundles;             /* by twice the site's id, plus 1 when last */
    struct ways ways;
    uint32_t odds; /* of the next command that was picked at random */
};

static uint32_t slot_of(struct scan *scan, GHashTable *slots, const struct activity *activity) {
    if (!activity) return SLOT_UNUSED;
    uint32_t slot = GPOINTER_TO_UINT(g_hash_table_lookup(slots, activity));
    if (slot) return slot;
    slot = scan->activities->len;
    g_ptr_array_add(scan->activities, (void *)activity);
    g_hash_table_insert(slots, (void *)activity, GUINT_TO_POINTER(slot));
    return slot;
}

static void assign_slots(struct scan *scan) {
    const struct trace *trace = scan->trace;
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    g_ptr_array_set_size(scan->activities, FIRST_SLOT);
    scan->activities->pdata[SLOT_HOST] = (void *)activity_of(ACTIVITY_HOST, "");
    for (uint32_t id = 0; id < trace->site_count; id++) {
        const struct site *site = trace->sites[id].site;
        scan->site_slots[id] = slot_of(scan, slots, site ? site_activity(site) : NULL);
    }
    for (uint32_t id = 0; id < trace->region_count; id++) {
        const struct region *region = trace->regions[id];
        scan->region_slots[id] =
            slot_of(scan, slots, region ? activity_of(ACTIVITY_REGION, region_text(region)) : NULL);
    }
}

/* By slot, for all the ways that are like this one. */
static struct deeds *deeds_on(struct scan *scan, const struct way *way) {
    const struct visit *visit = way->visit;
    int64_t rank = scan->trace->identity.rank;
    bool last = visit->meeting->last_rank == rank;
    struct bundle **bundle = &scan->bundles[2 * (size_t)visit->site + last];
    if (*bundle) return (*bundle)->deeds;
    *bundle = g_malloc0(sizeof **bundle + scan->activities->len * sizeof(struct deeds));
    if (last)
        (*bundle)->key = (struct tally_key){TALLY_OF_LAST, .site = visit->site, .rank = rank};
    else
        (*bundle)->key =
            (struct tally_key){TALLY_OF_OTHERS, .members = visit->communicator->members,
                               .stack = scan->trace->sites[visit->site].site->stack};
    return (*bundle)->deeds;
}

/* Something that a rank did, from enter_ns on. */
struct deed {
    uint32_t slot, thread;
    uint64_t enter_ns, ns;
    uint64_t call_ns; /* how long it held its thread inside OpenCL or MPI */
    bool untimed, is_region;
};

static void add_deed(struct scan *scan, struct deed deed) {
    for (unsigned i = 0; i < scan->ways.group_count; i++) {
        struct way *way = way_at(&scan->ways.groups[i], deed.enter_ns);
        if (!way || !way->visit->selected) continue;
        /* A region around the barrier says nothing about the way there. */
        if (deed.is_region && deed.ns > way->visit->enter_ns - deed.enter_ns) continue;
        struct deeds *deeds = &deeds_on(scan, way)[deed.slot];
        deeds->count++;
        deeds->ns += deed.ns;
        deeds->untimed += deed.untimed;
        if (deed.thread == way->visit->thread) way->calls_ns += deed.call_ns;
    }
}

static void add_command(struct scan *scan, const struct command_record *command, bool timed) {
    struct deed deed = {
        .slot = command->state == COMMAND_REFUSED ? SLOT_UNUSED : scan->site_slots[command->site],
        .thread = command->thread,
        .enter_ns = command->enter_ns,
        .call_ns = command->return_ns - command->enter_ns,
        .untimed = command->state == COMMAND_UNTIMED,
    };
    if (timed) {
        struct samples *samples = &scan->samples[deed.slot];
        deed.ns = command->stamps.end_ns - command->stamps.start_ns;
        if (command->state == COMMAND_SAMPLED)
            sample_add(&samples->picked, deed.ns, scan->odds);
        else if (!samples->picked.count)
            sample_add(&samples->others, deed.ns, 1);
    }
    add_deed(scan, deed);
}

static void add_event(struct scan *scan, const struct event *event) {
    if (event->record.kind == RECORD_COMMAND) {
        add_command(scan, &event->record.command, event->timed);
    } else if (event->record.kind == RECORD_ODDS) {
        scan->odds = event->record.odds.odds;
    } else if (event->record.kind == RECORD_CALL) {
        const struct call_record *call = &event->record.call;
        add_deed(scan, (struct deed){scan->site_slots[call->site], call->thread, call->enter_ns,
                                     call->duration_ns, .call_ns = call->duration_ns});
    } else if (event->record.kind == RECORD_REGION_SPAN) {
        const struct region_span_record *span = &event->record.region_span;
        add_deed(scan, (struct deed){scan->region_slots[span->region], span->thread, span->begin_ns,
                                     span->duration_ns, .is_region = true});
    }
}

/* Counts the ways, and gives the host what is left of each. */
static void end_group(struct scan *scan, const struct group *group) {
    for (unsigned i = 0; i < group->ways->len; i++) {
        const struct way *way = &g_array_index(group->ways, struct way, i);
        if (!way->visit->selected) continue;
        struct deeds *deeds = deeds_on(scan, way);
        uint64_t length_ns = way->visit->enter_ns - way->from_ns;
        deeds[SLOT_WAYS].count++;
        deeds[SLOT_HOST].ns += length_ns - MIN(way->calls_ns, length_ns);
    }
}

/* As in a profile, an untimed command takes the mean of the random picks, or else of the others. */
static struct sum with_untimed(const struct deeds *deeds, const struct samples *samples) {
    struct figures figures = {.untimed = deeds->untimed};
    if (deeds->untimed)
        sample_estimate(samples->picked.count ? &samples->picked : &samples->others, &figures,
                        deeds->untimed);
    return (struct sum){deeds->count, deeds->ns + figures.estimated_ns, figures.estimated > 0};
}

static void end_bundle(const struct scan *scan, struct bundle *bundle, GHashTable *tallies) {
    for (unsigned slot = 0; bundle && slot < scan->activities->len; slot++) {
        if (slot == SLOT_UNUSED) continue;
        bundle->key.activity = scan->activities->pdata[slot];
        tallies_add(tallies, bundle->key, with_untimed(&bundle->deeds[slot], &scan->samples[slot]));
    }
    g_free(bundle);
}

static void add_votes(const struct trace *trace, const GArray *visits, GHashTable *tallies) {
    for (unsigned i = 0; i < visits->len; i++) {
        const struct visit *visit = &g_array_index(visits, struct visit, i);
        if (!visit->selected || !visit->meeting->last_site) continue;
        struct tally_key key = {TALLY_PARTIAL, .members = visit->communicator->members,
                                .stack = trace->sites[visit->site].site->stack};
        if (visit->meeting->recorded < visit->communicator->size)
            tallies_add(tallies, key, (struct sum){.count = 1});
        key.kind = TALLY_VOTE;
        key.rank = visit->meeting->last_rank;
        key.site = visit->meeting->last_site;
        tallies_add(tallies, key, (struct sum){.count = 1});
    }
}

void causes_read(const struct trace *trace, const struct findings *known, struct findings *found) {
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) visits = visits_read(trace, known, starts);
    add_votes(trace, visits, found->tallies);

    size_t bundle_count = 2 * (size_t)trace->site_count;
    struct scan scan = {.trace = trace,
                        .activities = g_ptr_array_new(),
                        .site_slots = g_new(uint32_t, trace->site_count),
                        .region_slots = g_new(uint32_t, trace->region_count),
                        .bundles = g_new0(struct bundle *, bundle_count)};
    assign_slots(&scan);
    scan.samples = g_new0(struct samples, scan.activities->len);
    ways_lay(&scan.ways, visits, starts, trace->identity.start_ns);
    struct stream *stream = stream_open(trace);
    for (const struct event *event; (event = stream_next(stream));) add_event(&scan, event);
    stream_close(stream);

    for (unsigned i = 0; i < scan.ways.group_count; i++) end_group(&scan, &scan.ways.groups[i]);
    for (size_t i = 0; i < bundle_count; i++) end_bundle(&scan, scan.bundles[i], found->tallies);
    ways_clear(&scan.ways);
    g_ptr_array_unref(scan.activities);
    g_free(scan.samples);
    g_free(scan.site_slots);
    g_free(scan.region_slots);
    g_free(scan.bundles);
}
