/* How long a gap in a device's work is, and what the thread that ended it did meanwhile. The usual
 * cases are inline, since they run for nearly every record of a trace.
 *
 * Lengths come from the device's own clock, so they add up exactly. The fitted times only say what
 * the host did. */
#ifndef CLPROF_ANALYZER_EXPLAIN_GAPS_H
#define CLPROF_ANALYZER_EXPLAIN_GAPS_H

#include "analyzer/explain/sweep.h"
#include "format/inline.h"

enum {
    CLOCK_JUMP_NS = 100000000, /* a device and the host that disagree by more have a fault */
    LOOP_OVERHEAD_NS = 50000,  /* host time after a wait that is a loop's own, and not work */
};

struct gap {
    uint64_t idle_ns, stall_ns;
};

struct gap gaps_measure_any(struct sweep *sweep, const struct step *step);

/* The gap before a command, whose stall and busy time it adds to the device's figures. */
static inline struct gap gaps_measure(struct sweep *sweep, const struct step *step,
                                      const struct sweep_site *found) {
    struct sweep_device *device = found->device;
    uint64_t gap_ns = step->device_start_ns - device->device_free_ns;
    bool clocks_agree = gap_ns < CLOCK_JUMP_NS / 2 &&
                        step->start_ns - device->free_ns + CLOCK_JUMP_NS / 2 < CLOCK_JUMP_NS;
    /* It may overlap another, be the first of a kind, or follow what has no times. */
    if (G_UNLIKELY(!clocks_agree || found->builds_seen != sweep->build_count + 1 ||
                   device->has_untimed || device->interruptions != sweep->interruptions))
        return gaps_measure_any(sweep, step);
    device->figures.busy_ns += step->duration_ns;
    device->device_free_ns = step->device_start_ns + step->duration_ns;
    return (struct gap){gap_ns, 0};
}

struct spent *gaps_new_spent(const struct sweep *sweep);

/* A thread starts a call. Its previous one has ended by now, and is booked to each idle device. */
ALWAYS_INLINE void gaps_call(struct sweep *sweep, const struct step *step, enum cause cause) {
    struct sweep_thread *thread = &sweep->threads[step->thread];
    uint64_t until_ns = MIN(thread->return_ns, step->start_ns);
    for (uint32_t i = 0; i < sweep->followed_count; i++) {
        const struct sweep_device *device = sweep->followed[i];
        uint64_t from_ns = MAX(thread->enter_ns, device->free_ns);
        if (from_ns >= until_ns) continue;
        if (G_UNLIKELY(!thread->spent)) thread->spent = gaps_new_spent(sweep);
        struct spent *spent = &thread->spent[device->id];
        if (spent->commands != device->commands)
            *spent = (struct spent){.commands = device->commands};
        spent->cause_ns[thread->cause] += until_ns - from_ns;
        if (thread->cause != CAUSE_WAIT) spent->not_only_waits = true;
        thread->booked_ns = until_ns;
    }
    thread->enter_ns = step->start_ns;
    thread->return_ns = step->end_ns;
    thread->cause = cause;
}

/* What the thread has booked in the device's present gap, or NULL. */
static inline const struct spent *gaps_spent(const struct sweep_thread *thread,
                                             const struct sweep_device *device) {
    if (!thread->spent || device->id >= MAX_FOLLOWED_DEVICES) return NULL;
    return thread->spent[device->id].commands == device->commands ? &thread->spent[device->id]
                                                                  : NULL;
}

/* What the command's thread spent of the gap in calls. A wait has no part in `launch_ns`. */
struct calls {
    uint64_t all_ns, wait_ns;
};
struct calls gaps_blame_any_calls(struct sweep *sweep, const struct step *step, struct gap gap,
                                  uint64_t launch_ns);

/* The same, with no loop over the causes where the gap holds nothing but waits. */
ALWAYS_INLINE struct calls gaps_blame_calls(struct sweep *sweep, const struct step *step,
                                            struct sweep_site *found, struct gap gap,
                                            uint64_t launch_ns) {
    const struct sweep_thread *thread = &sweep->threads[step->thread];
    uint64_t free_ns = found->device->free_ns, wait_ns = 0;
    if (thread->booked_ns > free_ns) {
        const struct spent *spent = gaps_spent(thread, found->device);
        if (!spent || spent->not_only_waits || thread->cause != CAUSE_WAIT)
            return gaps_blame_any_calls(sweep, step, gap, launch_ns);
        wait_ns = spent->cause_ns[CAUSE_WAIT];
    } else if (thread->cause != CAUSE_WAIT) {
        return thread->return_ns > free_ns ? gaps_blame_any_calls(sweep, step, gap, launch_ns)
                                           : (struct calls){0};
    }
    if (launch_ns >= gap.idle_ns) return (struct calls){0};
    wait_ns += overlap_ns(thread->enter_ns, thread->return_ns, free_ns,
                          MIN(step->enter_ns, step->start_ns - gap.stall_ns));
    wait_ns = MIN(wait_ns, gap.idle_ns - launch_ns);
    if (step->selected) found->figures.idle_ns[CAUSE_WAIT] += wait_ns;
    return (struct calls){wait_ns, wait_ns};
}

/* Shares out the idle time before a command among its causes. */
ALWAYS_INLINE struct idle gaps_blame(struct sweep *sweep, const struct step *step,
                                     struct sweep_site *found, struct gap gap) {
    struct sweep_device *device = found->device;
    struct site_figures *figures = &found->figures;
    bool enqueued_in_gap = step->enter_ns > device->free_ns;
    uint64_t launch_ns = gap.idle_ns;
    if (enqueued_in_gap)
        launch_ns = overlap_ns(step->enter_ns, UINT64_MAX, 0, step->start_ns - gap.stall_ns);
    struct calls calls = gaps_blame_calls(sweep, step, found, gap, launch_ns);
    struct idle idle = {.own_ns = gap.idle_ns - calls.all_ns, .wait_ns = calls.wait_ns};
    idle.launch_ns = take_ns(&idle.own_ns, launch_ns);
    device->figures.idle_ns += gap.idle_ns;
    if (G_UNLIKELY(!step->selected)) return idle;

    uint64_t enqueued_ns = sweep->threads[step->thread].enqueued_ns;
    if (enqueued_in_gap && enqueued_ns > device->free_ns) {
        uint64_t late_ns =
            take_ns(&idle.own_ns, MIN(enqueued_ns, step->enter_ns) - device->free_ns);
        idle.wait_ns += late_ns;
        figures->idle_ns[CAUSE_LAUNCH] += late_ns;
    }
    figures->gaps++;
    figures->idle_ns[CAUSE_LAUNCH] += idle.launch_ns;
    if (idle.own_ns) {
        figures->idle_ns[CAUSE_OWN] += idle.own_ns;
        figures->longest_own_ns = MAX(figures->longest_own_ns, idle.own_ns);
    }
    if (device->lone_wait) {
        uint64_t hidden_ns = MIN(device->last_duration_ns, LOOP_OVERHEAD_NS);
        uint64_t cost_ns = idle.wait_ns + idle.launch_ns + MIN(idle.own_ns, hidden_ns);
        device->lone_wait->lone_wait_ns += cost_ns;
        figures->after_lone_wait_ns += cost_ns;
    }
    return idle;
}

#endif
