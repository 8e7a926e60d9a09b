#include "preload/gate.h"

#include "preload/regions/regions.h"
#include "preload/thread.h"
#include "timers/clock.h"

enum window_phase { BEFORE, WITHIN, AFTER };

atomic_bool gate_may_be_shut;
static _Atomic uint64_t commands;
static _Atomic enum window_phase phase;
static atomic_bool paused_by_call, announced_shut;

/* Changes go through one ring, so that they keep their order whichever threads make them. */
static struct lock announcing;
static struct thread *announcer;

void gate_prepare(void) {
    bool has_window = tracer.settings.window.unit != WINDOW_NONE;
    commands = 0;
    phase = has_window ? BEFORE : WITHIN;
    announced_shut = false;
    announcer = NULL;
    lock_drop(&announcing);
    gate_may_be_shut = has_window || paused_by_call;
}

static bool has_changed(void) {
    return tracer.started && announced_shut != (phase != WITHIN || paused_by_call);
}

/* Waits for no other thread: one that is announcing looks again when it is done. */
static void announce(void) {
    while (has_changed() && lock_try(&announcing)) {
        if (has_changed()) {
            bool shut = !announced_shut;
            announced_shut = shut;
            regions_paused(shut);
            if (!announcer) announcer = threads_take_state();
            struct timeline_record change = {clock_ticks(), shut ? TIMELINE_PAUSED : TIMELINE_ON};
            thread_emit_on(announcer, &(struct event){.kind = RECORD_TIMELINE, .timeline = change});
        }
        lock_drop(&announcing);
    }
}

static enum window_phase phase_at(uint64_t position) {
    if (position < tracer.settings.window.from) return BEFORE;
    return position < tracer.settings.window.to ? WITHIN : AFTER;
}

bool gate_check(bool for_command) {
    enum window_phase now = phase;
    if (now != AFTER && tracer.settings.window.unit == WINDOW_NS)
        now = phase_at(clock_read_ns(CLOCK_MONOTONIC) - tracer.start_ns);
    /* Other calls go with the latest command: a window includes the wait for its last one. */
    if (now != AFTER && tracer.settings.window.unit == WINDOW_COMMANDS)
        now = for_command ? phase_at(commands++) : now == BEFORE ? phase_at(0) : now;
    for (enum window_phase seen = phase; seen < now;)
        if (atomic_compare_exchange_weak(&phase, &seen, now)) break;
    announce();
    return now == WITHIN && !paused_by_call;
}

void tracer_pause(bool paused) {
    tracer_start();
    paused_by_call = paused;
    gate_may_be_shut = true;
    gate_check(false);
}
