#include "preload/opencl/sampling.h"

#include "format/hash.h"
#include "format/stamps.h"
#include "timers/clock.h"

#include <stdlib.h>

enum {
    FIRST_TIMED = 8, /* durations read before a site's launches are left to chance */
    MEMORY = 1024,   /* of the running means, in commands: longer than a program's usual patterns */
    MAX_ODDS = 512,
    /* On an accelerator, part of an event's cost is hidden from the host's calls. This is what one
     * costs in all with NVIDIA's driver. */
    ACCELERATOR_EVENT_NS = 8300,
    /* What seems dearer is something else, such as a CPU's kernels taking the thread's core. */
    DEAREST_EVENT_NS = 50000,
    UNTIMED_COMMAND_NS = 350, /* all else that the tracer does for a launch, rounded up */
};

/* Of the budget: what the tracer aims to spend in all, and what events get in any case. */
#define SHARE_TO_SPEND 0.8
#define LEAST_SHARE_FOR_EVENTS 0.15

struct site_costs {
    struct mean duration_ns, timed_ticks, untimed_ticks;
};

#define RELAXED_LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)

static double ns_per_tick(void) {
    static _Atomic double known;
    if (RELAXED_LOAD(known) == 0) known = clock_ns_per_tick();
    return RELAXED_LOAD(known);
}

static double toward(double mean, double value, uint64_t count) {
    return mean + (value - mean) / (double)(count < MEMORY ? count : MEMORY);
}

/* A site's first value is left out: a driver may compile in a first launch. */
static void mean_add(struct mean *mean, double value) {
    uint32_t count = RELAXED_LOAD(mean->count);
    if (count <= MEMORY) atomic_store_explicit(&mean->count, count + 1, memory_order_relaxed);
    if (count)
        atomic_store_explicit(&mean->value, toward(RELAXED_LOAD(mean->value), value, count),
                              memory_order_relaxed);
}

static struct site_costs *costs_of(struct site *site) {
    struct site_costs *costs = site->costs, *fresh = costs ? NULL : calloc(1, sizeof *fresh);
    if (!fresh) return costs;
    if (atomic_compare_exchange_strong(&site->costs, &costs, fresh)) return fresh;
    free(fresh);
    return costs;
}

void sampling_note_duration(struct site *site, const struct stamps *stamps) {
    struct site_costs *costs = costs_of(site);
    if (costs && stamps_valid(stamps))
        mean_add(&costs->duration_ns, (double)(stamps->end_ns - stamps->start_ns));
}

/* A thread that was preempted must not make events seem dear from then on. So a cost starts as the
 * least of its first values, and later ones count for at most four times the mean. */
static void cost_add(struct mean *cost, uint64_t measured_ticks) {
    double ticks = (double)measured_ticks, mean = RELAXED_LOAD(cost->value);
    uint32_t count = RELAXED_LOAD(cost->count);
    if (count >= FIRST_TIMED) {
        mean_add(cost, ticks < 4 * mean || mean == 0 ? ticks : 4 * mean);
        return;
    }
    atomic_store_explicit(&cost->count, count + 1, memory_order_relaxed);
    if (!count || ticks < mean) atomic_store_explicit(&cost->value, ticks, memory_order_relaxed);
}

void sampling_note_read(struct queue *queue, uint64_t ticks) {
    cost_add(&queue->read_ticks, ticks);
}

void sampling_note_enqueue(struct thread *thread, const struct command *command) {
    struct site_costs *costs = costs_of(command->site);
    if (costs)
        cost_add(command->state == COMMAND_UNTIMED ? &costs->untimed_ticks : &costs->timed_ticks,
                 command->return_ticks - command->enter_ticks);

    /* One long pause, such as a build, must not pay for events long after it. */
    struct pace *pace = &thread->pace;
    double interval = (double)(command->enter_ticks - pace->last_ticks);
    double longest = 100 * ACCELERATOR_EVENT_NS / ns_per_tick();
    if (pace->last_ticks) {
        pace->commands++;
        pace->interval_ticks =
            toward(pace->interval_ticks, interval < longest ? interval : longest, pace->commands);
        pace->certain_share =
            toward(pace->certain_share, command->state == COMMAND_DONE, pace->commands);
    }
    pace->last_ticks = command->enter_ticks;
}

static double event_cost_ns(const struct queue *queue, const struct site_costs *costs) {
    double extra =
        RELAXED_LOAD(costs->timed_ticks.value) - RELAXED_LOAD(costs->untimed_ticks.value);
    double ticks = (extra > 0 ? extra : 0) + RELAXED_LOAD(queue->read_ticks.value);
    double measured_ns = ticks * ns_per_tick();
    if (measured_ns > DEAREST_EVENT_NS) return DEAREST_EVENT_NS;
    return queue->on_cpu || measured_ns > ACCELERATOR_EVENT_NS ? measured_ns : ACCELERATOR_EVENT_NS;
}

/* How many events the budget allows for a command that took this long. */
static double events_paid_by(double ticks, double budget, double cost_ns) {
    double budget_ns = budget * ticks * ns_per_tick();
    double left_ns = SHARE_TO_SPEND * budget_ns - UNTIMED_COMMAND_NS;
    double least_ns = LEAST_SHARE_FOR_EVENTS * budget_ns;
    return (left_ns > least_ns ? left_ns : least_ns) / cost_ns;
}

/* From 0 up to 1. */
static double draw(struct pace *pace) {
    if (!pace->random) pace->random = clock_ticks();
    pace->random += 0x9e3779b97f4a7c15U;
    return (double)(hash_word(hash_word(0, pace->random), 0) >> 11) * 0x1p-53;
}

/* Rounded up to three significant bits, because totals keep a row for each value. */
static uint32_t odds_against(double chance) {
    uint32_t odds = chance < 0.5 ? (uint32_t)(1 / chance) : 1, step = 1;
    while (odds >= 8 * step) step *= 2;
    return (odds + step - 1) & -step;
}

/* In a burst with no wait, nobody else would read a duration before the collector's next tick. */
static bool knows_duration(struct queue *queue, const struct site_costs *costs) {
    if (RELAXED_LOAD(costs->duration_ns.count) >= FIRST_TIMED) return true;
    if (RELAXED_LOAD(costs->timed_ticks.count) % FIRST_TIMED == 0)
        pending_read(queue, READ_BRIEFLY);
    return RELAXED_LOAD(costs->duration_ns.count) >= FIRST_TIMED;
}

uint32_t sampling_choose(struct thread *thread, struct queue *queue, const struct site *site) {
    const struct site_costs *costs = site ? site->costs : NULL;
    if (!costs || !knows_duration(queue, costs)) return COMMAND_DONE;
    double budget = tracer.settings.overhead_permille / 1000.0;
    double cost_ns = event_cost_ns(queue, costs);
    if (cost_ns <= budget * RELAXED_LOAD(costs->duration_ns.value)) return COMMAND_DONE;

    /* The share of this thread's commands that can have an event, less those that always do. */
    struct pace *pace = &thread->pace;
    double affordable = events_paid_by(pace->interval_ticks, budget, cost_ns);
    double paid_by_pause =
        events_paid_by((double)(clock_ticks() - pace->last_ticks), budget, cost_ns);
    if (affordable >= 1 || paid_by_pause >= 1) return COMMAND_DONE;
    double chance = affordable - pace->certain_share;
    if (chance < affordable / 4) chance = affordable / 4;
    uint32_t odds = odds_against(chance + 1.0 / MAX_ODDS);
    return draw(pace) * (odds + 1) < 1 ? COMMAND_SAMPLED | odds << STATE_ODDS_SHIFT
                                       : COMMAND_UNTIMED;
}
