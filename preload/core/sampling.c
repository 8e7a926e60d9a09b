#include "preload/core/sampling.h"

#include "format/hash.h"
#include "format/stamps.h"

enum {
    FIRST_TIMED = 8,    /* durations read before a site's launches are left to chance */
    MEAN_LENGTH = 1024, /* in commands; longer than a program's usual patterns */
    MAX_ODDS = 512,
    LONGEST_INTERVAL_NS = 1000000,
    /* A higher cost has another cause, such as a CPU's kernels taking the thread's core. */
    MAX_EVENT_NS = 50000,
    UNTIMED_COMMAND_NS = 350, /* all else that the tracer does for a launch, rounded up */
};

/* Of the budget: what the tracer aims to spend in all, and what events get in any case. */
#define SHARE_TO_SPEND 0.8
#define LEAST_SHARE_FOR_EVENTS 0.15

static double ns_per_tick(void) {
    static _Atomic double known;
    if (RELAXED_LOAD(known) == 0) known = clock_ns_per_tick();
    return RELAXED_LOAD(known);
}

static double toward(double mean, double value, uint64_t count) {
    return mean + (value - mean) / (double)MIN(count, MEAN_LENGTH);
}

/* A site's first value is left out: a driver may compile in a first launch. */
static void mean_add(struct mean *mean, double value) {
    uint32_t count = RELAXED_LOAD(mean->count);
    if (count <= MEAN_LENGTH) RELAXED_STORE(mean->count, count + 1);
    if (count) RELAXED_STORE(mean->value, toward(RELAXED_LOAD(mean->value), value, count));
}

void sampling_note_duration(struct site *site, const struct stamps *stamps) {
    if (stamps_valid(stamps)) mean_add(&site->duration_ns, (double)stamps_duration_ns(stamps));
}

/* A thread that was preempted must not make events seem expensive from then on. So a cost starts as
 * the least of its first values, and later ones count for at most four times the mean. */
static void cost_add(struct mean *cost, uint64_t measured_ticks) {
    double ticks = (double)measured_ticks, mean = RELAXED_LOAD(cost->value);
    uint32_t count = RELAXED_LOAD(cost->count);
    if (count >= FIRST_TIMED) {
        mean_add(cost, ticks < 4 * mean || mean == 0 ? ticks : 4 * mean);
        return;
    }
    RELAXED_STORE(cost->count, count + 1);
    if (!count || ticks < mean) RELAXED_STORE(cost->value, ticks);
}

void sampling_note_read(struct timing_cost *cost, uint64_t ticks) {
    cost_add(&cost->read_ticks, ticks);
}

void sampling_note_enqueue(const struct call *call, struct site *site, enum command_state state) {
    cost_add(state == COMMAND_UNTIMED ? &site->untimed_ticks : &site->timed_ticks,
             call->return_ticks - call->enter_ticks);

    /* One long pause, such as a build, must not pay for events long after it. */
    struct command_rate *rate = &call->thread->rate;
    double interval = (double)(call->enter_ticks - rate->last_ticks);
    double longest = LONGEST_INTERVAL_NS / ns_per_tick();
    if (rate->last_ticks) {
        rate->commands++;
        rate->interval_ticks = toward(rate->interval_ticks, MIN(interval, longest), rate->commands);
        rate->always_timed_share =
            toward(rate->always_timed_share, state == COMMAND_DONE, rate->commands);
    }
    rate->last_ticks = call->enter_ticks;
}

static double event_cost_ns(const struct site *site, const struct timing_cost *cost) {
    double extra = RELAXED_LOAD(site->timed_ticks.value) - RELAXED_LOAD(site->untimed_ticks.value);
    double measured_ns = (MAX(extra, 0) + RELAXED_LOAD(cost->read_ticks.value)) * ns_per_tick();
    return MAX(MIN(measured_ns, MAX_EVENT_NS), cost->least_ns);
}

/* How many events the budget allows for a command that took this long. */
static double events_paid_by(double ticks, double budget, double cost_ns) {
    double budget_ns = budget * ticks * ns_per_tick();
    double left_ns = SHARE_TO_SPEND * budget_ns - UNTIMED_COMMAND_NS;
    return MAX(left_ns, LEAST_SHARE_FOR_EVENTS * budget_ns) / cost_ns;
}

/* A random number from 0 up to 1. */
static double draw(struct command_rate *rate) {
    if (!rate->random) rate->random = clock_ticks();
    rate->random += 0x9e3779b97f4a7c15U;
    return (double)(hash_word(hash_word(0, rate->random), 0) >> 11) * 0x1p-53;
}

/* The odds are rounded up to three significant bits, because totals keep a row for each value. */
static uint32_t odds_against(double chance) {
    uint32_t odds = chance < 0.5 ? (uint32_t)(1 / chance) : 1, step = 1;
    while (odds >= 8 * step) step *= 2;
    return (odds + step - 1) & -step;
}

static bool knows_duration(const struct site *site) {
    return RELAXED_LOAD(site->duration_ns.count) >= FIRST_TIMED;
}

bool sampling_needs_durations(const struct site *site) {
    return !knows_duration(site) && RELAXED_LOAD(site->timed_ticks.count) % FIRST_TIMED == 0;
}

enum command_state sampling_choose(struct thread *thread, const struct site *site,
                                   const struct timing_cost *cost, uint16_t *odds) {
    if (!knows_duration(site)) return COMMAND_DONE;
    double budget = tracer.settings.overhead_permille / 1000.0;
    double cost_ns = event_cost_ns(site, cost);
    if (cost_ns <= budget * RELAXED_LOAD(site->duration_ns.value)) return COMMAND_DONE;

    /* The share of this thread's commands that can have an event, less those that always do. */
    struct command_rate *rate = &thread->rate;
    double affordable = events_paid_by(rate->interval_ticks, budget, cost_ns);
    double paid_by_pause =
        events_paid_by((double)(clock_ticks() - rate->last_ticks), budget, cost_ns);
    if (affordable >= 1 || paid_by_pause >= 1) return COMMAND_DONE;
    double chance = MAX(affordable - rate->always_timed_share, affordable / 4);
    uint32_t against = odds_against(chance + 1.0 / MAX_ODDS);
    if (draw(rate) * (against + 1) >= 1) return COMMAND_UNTIMED;
    *odds = (uint16_t)against;
    return COMMAND_SAMPLED;
}
