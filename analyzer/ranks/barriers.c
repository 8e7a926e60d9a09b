/* For each barrier site, picks the rank that most often came last and what it did more of. */
#include "analyzer/base/each.h"
#include "analyzer/ranks/tally.h"

/* Less than a tenth of the largest difference, or of the wait, explains nothing. */
enum { NOISE_DIVISOR = 10 };

static const struct tally *tally_at(const GPtrArray *sorted, unsigned i, enum tally_kind kind) {
    const struct tally *tally = i < sorted->len ? sorted->pdata[i] : NULL;
    return tally && tally->key.kind == kind ? tally : NULL;
}

static const struct tally *vote_at(const GPtrArray *sorted, unsigned i,
                                   const struct barrier_site *site) {
    const struct tally *vote = tally_at(sorted, i, TALLY_VOTE);
    return vote && vote->key.members == site->members && vote->key.stack == site->stack ? vote
                                                                                        : NULL;
}

static struct tally_key key_of(const struct barrier_site *site, enum tally_kind kind) {
    return (struct tally_key){kind, .members = site->members, .stack = site->stack};
}

static void count_votes(const GPtrArray *sorted, struct barrier_site *site) {
    int64_t rank = NO_RANK;
    uint64_t votes = 0;
    const struct tally *vote;
    for (unsigned i = tallies_from(sorted, key_of(site, TALLY_VOTE));
         (vote = vote_at(sorted, i, site)); i++) {
        votes = (vote->key.rank == rank ? votes : 0) + vote->spread.count;
        rank = vote->key.rank;
        site->matched += vote->spread.count;
        if (votes <= site->last_count) continue;
        site->last_count = votes;
        site->last_rank = rank;
    }
}

/* By activity alone. The late rank may have entered these barriers from other lines. */
static struct tallies *activities_of_last(const GPtrArray *sorted,
                                          const struct barrier_site *site) {
    struct tallies *activities = tallies_new();
    struct tally_key first_vote = key_of(site, TALLY_VOTE);
    first_vote.rank = site->last_rank;
    const struct tally *vote, *part;
    for (unsigned i = tallies_from(sorted, first_vote);
         (vote = vote_at(sorted, i, site)) && vote->key.rank == site->last_rank; i++) {
        struct tally_key first = {TALLY_OF_LAST, .site = vote->key.site, .rank = vote->key.rank};
        for (unsigned j = tallies_from(sorted, first); (part = tally_at(sorted, j, TALLY_OF_LAST));
             j++) {
            if (part->key.rank != first.rank || part->key.site != first.site) break;
            tallies_add(
                activities, (struct tally_key){.activity = part->key.activity},
                (struct sum){part->spread.count, part->spread.total_ns, part->spread.estimated});
        }
    }
    return activities;
}

static uint64_t extra_ns(const struct excess *excess) {
    return excess->own_ns - excess->others_ns;
}

static int by_extra(const void *first, const void *second) {
    const struct excess *a = first, *b = second;
    return COMPARE(extra_ns(b), extra_ns(a)) ?: activity_compare(a->activity, b->activity);
}

/* Everything that the late rank did more of, largest difference first. */
static GArray *excesses_of(struct tallies *tallies, const GPtrArray *sorted,
                           const struct barrier_site *site) {
    GArray *excesses = g_array_new(false, false, sizeof(struct excess));
    struct tallies *activities = activities_of_last(sorted, site);
    struct tally_key key = key_of(site, TALLY_OF_OTHERS);
    uint64_t own_epochs = tallies_get(activities, (struct tally_key){0}).count;
    uint64_t other_epochs = tallies_get(tallies, key).count;
    FOR_EACH (const struct tally, own, activities->rows) {
        if (!own_epochs || !other_epochs) break;
        key.activity = own->key.activity;
        struct spread others = tallies_get(tallies, key);
        struct excess excess = {.activity = key.activity,
                                .own_ns = own->spread.total_ns / own_epochs,
                                .others_ns = others.total_ns / other_epochs,
                                .own_count = (double)own->spread.count / (double)own_epochs,
                                .others_count = (double)others.count / (double)other_epochs,
                                .estimated = own->spread.estimated || others.estimated};
        if (key.activity.name && excess.own_ns > excess.others_ns)
            g_array_append_val(excesses, excess);
    }
    tallies_free(activities);
    g_array_sort(excesses, by_extra);
    return excesses;
}

/* Regions overlap each other and everything else, so only one is named: the innermost that holds
 * most of the largest one's difference. */
static const struct excess *telling_region(const struct excess *all, unsigned count) {
    const struct excess *largest = NULL, *best = NULL;
    for (const struct excess *excess = all; excess < all + count; excess++) {
        if (excess->activity.kind != ACTIVITY_REGION) continue;
        if (!largest) largest = best = excess;
        if (extra_ns(excess) > extra_ns(largest) / 3 * 2 &&
            g_str_has_prefix(excess->activity.name, best->activity.name))
            best = excess;
    }
    return best;
}

static void pick_excesses(const GArray *excesses, struct barrier_site *site) {
    const struct excess *all = (const struct excess *)excesses->data;
    if (!excesses->len) return;
    uint64_t mean_wait_ns = site->wait.total_ns / MAX(site->wait.count, 1), device_ns = 0;
    uint64_t noise_ns = MAX(extra_ns(&all[0]), mean_wait_ns) / NOISE_DIVISOR;
    unsigned count = 0;
    for (; count < excesses->len && extra_ns(&all[count]) >= noise_ns; count++)
        if (all[count].activity.kind <= ACTIVITY_TRANSFER) device_ns += extra_ns(&all[count]);
    for (unsigned i = 0; i < count && site->excess_count < MAX_EXCESSES - 1; i++) {
        uint64_t kind = all[i].activity.kind;
        /* Waiting for the device is the effect of giving it more to do. */
        if (kind == ACTIVITY_WAIT && device_ns >= extra_ns(&all[i]) / 2) continue;
        if (kind != ACTIVITY_REGION) site->excesses[site->excess_count++] = all[i];
    }
    const struct excess *region = telling_region(all, count);
    if (region) site->excesses[site->excess_count++] = *region;
}

static int by_wait(const void *a, const void *b) {
    return COMPARE(((const struct barrier_site *)b)->wait.total_ns,
                   ((const struct barrier_site *)a)->wait.total_ns);
}

void barriers_conclude(struct tallies *tallies, const GPtrArray *sorted, struct job *job) {
    const struct tally *wait;
    for (unsigned i = tallies_from(sorted, (struct tally_key){.kind = TALLY_WAIT});
         (wait = tally_at(sorted, i, TALLY_WAIT)); i++) {
        struct barrier_site site = {.stack = wait->key.stack,
                                    .members = wait->key.members,
                                    .wait = wait->spread,
                                    .last_rank = NO_RANK};
        site.partial = tallies_get(tallies, key_of(&site, TALLY_PARTIAL)).count;
        count_votes(sorted, &site);
        g_autoptr(GArray) excesses = excesses_of(tallies, sorted, &site);
        pick_excesses(excesses, &site);
        g_array_append_val(job->barriers, site);
    }
    g_array_sort(job->barriers, by_wait); /* stable */
}
