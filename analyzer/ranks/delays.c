#include "analyzer/ranks/delays.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/ranks/excesses.h"

enum {
    /* Each lane remembers its share of these. Past that, ranks are compared over less time. */
    ALL_ENTRIES = 1 << 21,
    MIN_ENTRIES = 256,
    MAX_ENTRIES = 4096,
    TRIFLE_DIVISOR = 100, /* a wait this much shorter than the work before it is no evidence */
};

enum entry_kind { ENTRY_WORK, ENTRY_MOVING, ENTRY_WAIT, ENTRY_COLLECTIVE, ENTRY_RESUME };

/* Something in a lane's past, which ended at that time. */
struct entry {
    int64_t time_ns;
    uint64_t ns;
    union {
        const struct activity *activity;
        struct cause *cause; /* of a wait; NULL if it is not known */
        const struct group *group;
    };
    uint32_t thread;
    union {
        uint32_t count;
        uint32_t partner; /* of a wait: its lane */
    };
    uint8_t kind;
    bool estimated;
};

struct history {
    struct entry *entries; /* a ring */
    uint64_t count;
    int64_t resumed_ns;
};

/* A delay while it is being summed. */
struct cause {
    struct delay delay;
    struct comparison comparison;
    /* The latest time that it was late, for which several ranks can wait. */
    int64_t until_ns;
    uint64_t waiters, waiters_ns;
};

struct delays {
    struct job *job;
    struct history *lanes;
    uint64_t capacity; /* a power of two */
    GHashTable *index;
};

/* ---- Histories ---- */

static void remember(struct delays *delays, uint32_t lane, struct entry entry) {
    struct history *history = &delays->lanes[lane];
    history->entries[history->count++ & (delays->capacity - 1)] = entry;
}

/* From the latest one back, as far as they are later than `from_ns`. */
#define FOR_EACH_ENTRY(entry, delays, lane, from_ns)                                               \
    for (uint64_t end = (delays)->lanes[lane].count, at = end;                                     \
         at-- > end - MIN(end, (delays)->capacity) &&                                              \
         (entry = &(delays)->lanes[lane].entries[at & ((delays)->capacity - 1)])->time_ns >        \
             (from_ns);)

void delays_take_step(void *data, uint32_t lane, int64_t time_ns, const struct step *step) {
    struct delays *delays = data;
    if (step->kind == STEP_RESUME) delays->lanes[lane].resumed_ns = time_ns;
    remember(delays, lane,
             (struct entry){time_ns, step->work.ns,
                            .activity = &step_term(delays->job->lanes->pdata[lane], step)->activity,
                            .count = (uint32_t)step->work.count,
                            .kind = step->kind == STEP_WORK ? ENTRY_WORK : ENTRY_RESUME,
                            .estimated = step->work.estimated});
}

void delays_add_rest(struct delays *delays, const struct mpi_call *call, uint64_t rest_ns,
                     bool is_unmatched) {
    struct entry entry = {call->exit_ns, rest_ns,    .activity = &call->term->activity,
                          call->thread,  .count = 1, ENTRY_MOVING};
    if (is_unmatched)
        entry = (struct entry){call->exit_ns, rest_ns, .thread = call->thread, .partner = NO_LANE,
                               ENTRY_WAIT};
    remember(delays, call->lane, entry);
}

void delays_add_collective(struct delays *delays, const struct mpi_call *call,
                           const struct group *group, int64_t time_ns) {
    remember(delays, call->lane, (struct entry){time_ns, .group = group, .kind = ENTRY_COLLECTIVE});
}

/* The latest moment up to `to_ns` at which the lane's history shows it in step with the other, or
 * at which that history begins. */
static int64_t in_step_ns(const struct delays *delays, uint32_t lane, uint32_t other,
                          int64_t from_ns, int64_t to_ns) {
    const struct entry *entry = NULL;
    FOR_EACH_ENTRY(entry, delays, lane, from_ns) {
        if (entry->time_ns < to_ns &&
            (entry->kind == ENTRY_RESUME ||
             (entry->kind == ENTRY_WAIT && entry->partner == other) ||
             (entry->kind == ENTRY_COLLECTIVE && group_has(entry->group, other))))
            break;
    }
    return entry ? MAX(entry->time_ns, from_ns) : from_ns;
}

/* One thread between two moments. */
struct stretch {
    uint32_t lane, thread;
    int64_t from_ns, to_ns;
    double wait_ns, moving_ns, work_ns;
    const struct entry *longest_wait;
};

static void measure(const struct delays *delays, struct stretch *stretch) {
    const struct entry *entry;
    FOR_EACH_ENTRY(entry, delays, stretch->lane, stretch->from_ns) {
        if (entry->time_ns > stretch->to_ns || entry->thread != stretch->thread) continue;
        double ns = (double)MIN(entry->ns, (uint64_t)(entry->time_ns - stretch->from_ns));
        if (entry->kind == ENTRY_MOVING) stretch->moving_ns += ns;
        if (entry->kind != ENTRY_WAIT) continue;
        stretch->wait_ns += ns;
        if (!stretch->longest_wait || entry->ns > stretch->longest_wait->ns)
            stretch->longest_wait = entry;
    }
    stretch->work_ns =
        (double)(stretch->to_ns - stretch->from_ns) - stretch->wait_ns - stretch->moving_ns;
}

static void add_evidence(const struct delays *delays, struct comparison *comparison, int side,
                         const struct stretch *stretch, double weight) {
    const struct entry *entry;
    FOR_EACH_ENTRY(entry, delays, stretch->lane, stretch->from_ns) {
        if (entry->time_ns <= stretch->to_ns && entry->kind <= ENTRY_MOVING)
            comparison_add(comparison, side, entry->activity, weight * (double)entry->ns,
                           weight * entry->count, entry->estimated);
    }
    comparison->work_ns[side] += weight * MAX(stretch->work_ns, 0);
}

/* ---- Causes ---- */

static void end_round(struct cause *cause) {
    cause->delay.count += cause->waiters != 0;
    cause->delay.late_ns += cause->waiters_ns / MAX(cause->waiters, 1);
    cause->waiters = cause->waiters_ns = 0;
}

static struct cause *blame_partner(struct delays *delays, const struct mpi_call *call,
                                   const struct stretch *own, const struct stretch *late,
                                   const char *members) {
    struct delay key = {{call->term->site->function, call->term->site->stack},
                        job_lane(delays->job, late->lane)->rank,
                        members,
                        late->from_ns <= MAX(delays->lanes[late->lane].resumed_ns,
                                             delays->lanes[own->lane].resumed_ns),
                        .in_mpi = late->moving_ns - own->moving_ns > late->work_ns - own->work_ns};
    struct cause *cause = index_row(delays->index, delays->job->delays, &key,
                                    offsetof(struct delay, count), sizeof *cause);
    if (!call->selected) return cause;
    int64_t wait_ns = late->to_ns - own->to_ns;
    if (own->to_ns >= cause->until_ns) end_round(cause);
    cause->until_ns = late->to_ns;
    cause->waiters++;
    cause->waiters_ns += wait_ns;
    if (wait_ns >= (late->to_ns - late->from_ns) / TRIFLE_DIVISOR) {
        cause->comparison.weight += (double)wait_ns;
        add_evidence(delays, &cause->comparison, SIDE_OWN, late, (double)wait_ns);
        add_evidence(delays, &cause->comparison, SIDE_OTHERS, own, (double)wait_ns);
    }
    return cause;
}

int64_t delays_add_wait(struct delays *delays, const struct mpi_call *call, int64_t from_ns,
                        const struct side *partner, const char *members) {
    int64_t ready_ns = MIN(partner->posted_ns, call->exit_ns);
    int64_t step_ns = in_step_ns(delays, call->lane, partner->lane, -INT64_MAX / 4, ready_ns);
    step_ns = in_step_ns(delays, partner->lane, call->lane, step_ns, ready_ns);
    struct stretch own = {call->lane, call->thread, step_ns, .to_ns = from_ns};
    struct stretch late = {partner->lane, partner->thread, step_ns, .to_ns = partner->posted_ns};
    measure(delays, &own);
    measure(delays, &late);
    bool passes_on =
        late.longest_wait && late.wait_ns - own.wait_ns >
                                 MAX(late.work_ns - own.work_ns, late.moving_ns - own.moving_ns);
    struct cause *cause =
        passes_on ? late.longest_wait->cause : blame_partner(delays, call, &own, &late, members);
    remember(delays, call->lane,
             (struct entry){ready_ns, (uint64_t)(ready_ns - from_ns), .cause = cause, call->thread,
                            .partner = partner->lane, ENTRY_WAIT});
    if (cause && call->selected) cause->delay.wait_ns += ready_ns - from_ns;
    return cause ? cause->delay.rank : NO_RANK;
}

struct delays *delays_new(struct job *job) {
    uint64_t capacity = ALL_ENTRIES >> g_bit_storage(job->lanes->len - 1);
    struct delays delays = {job, g_new0(struct history, job->lanes->len),
                            CLAMP(capacity, MIN_ENTRIES, MAX_ENTRIES), index_new()};
    for (guint i = 0; i < job->lanes->len; i++)
        delays.lanes[i].entries = g_new(struct entry, delays.capacity);
    return g_memdup2(&delays, sizeof delays);
}

static int by_wait(const void *a, const void *b) {
    return COMPARE((*(struct delay *const *)b)->wait_ns, (*(struct delay *const *)a)->wait_ns);
}

void delays_finish(struct delays *delays) {
    struct job *job = delays->job;
    FOR_EACH (struct cause, cause, job->delays) {
        end_round(cause);
        comparison_finish(&cause->comparison, &cause->delay);
        job_rank(job, cause->delay.rank)->caused_ns += cause->delay.wait_ns;
    }
    g_hash_table_unref(delays->index);
    g_ptr_array_sort(job->delays, by_wait);
    while (job->delays->len && !((struct delay *)job->delays->pdata[job->delays->len - 1])->wait_ns)
        g_ptr_array_remove_index(job->delays, job->delays->len - 1);
    for (guint i = 0; i < job->lanes->len; i++) g_free(delays->lanes[i].entries);
    g_free(delays->lanes);
    g_free(delays);
}
