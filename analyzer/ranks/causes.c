/* Pass 3: what one rank did on its way to each barrier.
 *
 * The way starts at the previous barrier among the same ranks, because that is where they all were
 * level. Barriers of other groups of ranks on the way are an activity like any other. */
#include "analyzer/ranks/passes.h"
#include "analyzer/ranks/visits.h"
#include "analyzer/text/text.h"

/* Every event is looked up once for each group, so only a rank's first groups are followed. */
enum { MAX_GROUPS = 16 };

struct sum {
    uint64_t count, ns;
};

struct way {
    uint64_t from_ns, to_ns;
    uint64_t calls_ns; /* in recorded calls, on the barrier's thread */
    struct sum *sums;  /* by slot; NULL when a filter leaves the barrier out */
    uint32_t thread;
};

struct group {
    const char *members;
    GArray *ways; /* in order of time */
    unsigned hint;
    uint64_t level_ns; /* the exit from its latest barrier */
};

/* All the ways to one site: those on which this rank came last, or the others. */
struct bundle {
    struct tally_key key;
    struct sum sums[];
};

enum { SLOT_WAYS, SLOT_HOST, SLOT_UNUSED, FIRST_SLOT };

struct scan {
    const struct trace *trace;
    GPtrArray *activities;               /* by slot */
    uint32_t *site_slots, *region_slots; /* by id */
    struct bundle **bundles;             /* by twice the site's id, plus 1 when last */
    struct group groups[MAX_GROUPS];
    unsigned group_count;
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

static struct group *group_of(struct scan *scan, const char *members) {
    for (unsigned i = 0; i < scan->group_count; i++)
        if (scan->groups[i].members == members) return &scan->groups[i];
    if (scan->group_count == MAX_GROUPS) return NULL;
    struct group *group = &scan->groups[scan->group_count++];
    *group = (struct group){members, .ways = g_array_new(false, false, sizeof(struct way))};
    return group;
}

static struct sum *sums_of(struct scan *scan, const struct visit *visit) {
    int64_t rank = scan->trace->identity.rank;
    bool last = visit->meeting->last_rank == rank;
    struct bundle **bundle = &scan->bundles[2 * (size_t)visit->site + last];
    if (*bundle) return (*bundle)->sums;
    *bundle = g_malloc0(sizeof **bundle + scan->activities->len * sizeof(struct sum));
    if (last)
        (*bundle)->key = (struct tally_key){TALLY_OF_LAST, .site = visit->site, .rank = rank};
    else
        (*bundle)->key =
            (struct tally_key){TALLY_OF_OTHERS, .members = visit->communicator->members,
                               .stack = scan->trace->sites[visit->site].site->stack};
    return (*bundle)->sums;
}

static void lay_ways(struct scan *scan, const GArray *visits, const GArray *starts) {
    uint64_t start_ns = scan->trace->identity.start_ns;
    for (unsigned i = 0, next = 0; i < visits->len; i++) {
        const struct visit *visit = &g_array_index(visits, struct visit, i);
        for (; next < starts->len && g_array_index(starts, uint64_t, next) <= visit->enter_ns;
             next++)
            start_ns = g_array_index(starts, uint64_t, next);
        struct group *group = group_of(scan, visit->communicator->members);
        if (!group) continue;
        struct way way = {.from_ns = MIN(MAX(start_ns, group->level_ns), visit->enter_ns),
                          .to_ns = visit->enter_ns,
                          .sums = visit->selected ? sums_of(scan, visit) : NULL,
                          .thread = visit->thread};
        g_array_append_val(group->ways, way);
        group->level_ns = MAX(group->level_ns, visit->exit_ns);
    }
}

/* The way that holds this moment, or NULL. Events are nearly in order, so the hint mostly hits. */
static struct way *way_at(struct group *group, uint64_t ns) {
    struct way *ways = (struct way *)group->ways->data;
    if (ways[group->hint].from_ns <= ns && ns < ways[group->hint].to_ns) return &ways[group->hint];
    unsigned low = 0, high = group->ways->len - 1;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (ways[middle].to_ns <= ns)
            low = middle + 1;
        else
            high = middle;
    }
    group->hint = low;
    return ways[low].from_ns <= ns && ns < ways[low].to_ns ? &ways[low] : NULL;
}

/* Something that a rank did, from enter_ns on. */
struct deed {
    uint32_t slot, thread;
    uint64_t enter_ns, ns;
    uint64_t call_ns; /* how long it held its thread inside OpenCL or MPI */
    bool is_region;
};

static void add_deed(struct scan *scan, struct deed deed) {
    for (unsigned i = 0; i < scan->group_count; i++) {
        struct way *way = way_at(&scan->groups[i], deed.enter_ns);
        if (!way || !way->sums) continue;
        /* A region around the barrier says nothing about the way there. */
        if (deed.is_region && deed.ns > way->to_ns - deed.enter_ns) continue;
        way->sums[deed.slot].count++;
        way->sums[deed.slot].ns += deed.ns;
        if (deed.thread == way->thread) way->calls_ns += deed.call_ns;
    }
}

static void add_event(struct scan *scan, const struct event *event) {
    if (event->record.kind == RECORD_COMMAND) {
        const struct command_record *command = &event->record.command;
        uint64_t ns = event->timed ? command->stamps.end_ns - command->stamps.start_ns : 0;
        bool ran = command->state != COMMAND_REFUSED;
        add_deed(scan, (struct deed){ran ? scan->site_slots[command->site] : SLOT_UNUSED,
                                     command->thread, command->enter_ns, ns,
                                     .call_ns = command->return_ns - command->enter_ns});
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

static void end_group(struct group *group) {
    for (unsigned i = 0; i < group->ways->len; i++) {
        const struct way *way = &g_array_index(group->ways, struct way, i);
        if (!way->sums) continue;
        uint64_t length_ns = way->to_ns - way->from_ns;
        way->sums[SLOT_WAYS].count++;
        way->sums[SLOT_HOST].ns += length_ns - MIN(way->calls_ns, length_ns);
    }
    g_array_unref(group->ways);
}

static void end_bundle(const struct scan *scan, struct bundle *bundle, GHashTable *tallies) {
    for (unsigned slot = 0; bundle && slot < scan->activities->len; slot++) {
        if (slot == SLOT_UNUSED) continue;
        bundle->key.activity = scan->activities->pdata[slot];
        tallies_add(tallies, bundle->key, bundle->sums[slot].count, bundle->sums[slot].ns);
    }
    g_free(bundle);
}

static void add_votes(const struct trace *trace, const GArray *visits, GHashTable *tallies) {
    for (unsigned i = 0; i < visits->len; i++) {
        const struct visit *visit = &g_array_index(visits, struct visit, i);
        if (!visit->selected || !visit->meeting->last_site) continue;
        struct tally_key key = {TALLY_PARTIAL, .members = visit->communicator->members,
                                .stack = trace->sites[visit->site].site->stack};
        if (visit->meeting->recorded < visit->communicator->size) tallies_add(tallies, key, 1, 0);
        key.kind = TALLY_VOTE;
        key.rank = visit->meeting->last_rank;
        key.site = visit->meeting->last_site;
        tallies_add(tallies, key, 1, 0);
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
    lay_ways(&scan, visits, starts);
    struct stream *stream = stream_open(trace);
    for (const struct event *event; (event = stream_next(stream));) add_event(&scan, event);
    stream_close(stream);

    for (unsigned i = 0; i < scan.group_count; i++) end_group(&scan.groups[i]);
    for (size_t i = 0; i < bundle_count; i++) end_bundle(&scan, scan.bundles[i], found->tallies);
    g_ptr_array_unref(scan.activities);
    g_free(scan.site_slots);
    g_free(scan.region_slots);
    g_free(scan.bundles);
}
