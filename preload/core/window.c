#include "preload/core/window.h"

#include "preload/base/backend.h"
#include "preload/core/thread.h"

enum window_phase { BEFORE, WITHIN, AFTER };

atomic_bool window_may_be_closed;
static _Atomic uint64_t commands;
static _Atomic enum window_phase phase;
static atomic_bool paused_by_call;
static _Atomic int capturing_threads;
static _Atomic enum timeline_state recorded;

/* Changes go through one ring, so that they keep their order whichever threads make them. */
static atomic_bool ring_is_taken;
static struct thread *ring_owner;

void window_reset(void) {
    bool has_window = tracer.settings.window.unit != WINDOW_NONE;
    commands = 0;
    phase = has_window ? BEFORE : WITHIN;
    capturing_threads = 0;
    recorded = TIMELINE_ON;
    ring_owner = NULL;
    ring_is_taken = false;
    window_may_be_closed = has_window || paused_by_call;
}

static enum timeline_state state_now(void) {
    if (phase != WITHIN || paused_by_call) return TIMELINE_PAUSED;
    return capturing_threads ? TIMELINE_CAPTURING : TIMELINE_ON;
}

/* A thread that finds the ring taken does not wait: the holder looks again when it is done. Each
 * stores and then loads what the other stores, which needs sequential consistency. After the mere
 * release of a struct lock, both could miss the change. */
static void record_changes(void) {
    while (tracer.started && recorded != state_now() && !atomic_exchange(&ring_is_taken, true)) {
        enum timeline_state state = state_now(), earlier = atomic_exchange(&recorded, state);
        if ((state == TIMELINE_PAUSED) != (earlier == TIMELINE_PAUSED))
            BACKENDS_CALL(pause, state == TIMELINE_PAUSED);
        if (state != earlier) {
            if (!ring_owner) ring_owner = threads_take_state();
            struct timeline_record change = {clock_ticks(), state};
            thread_emit(ring_owner, &(struct ring_slot){RECORD_TIMELINE, .timeline = change});
        }
        ring_is_taken = false;
    }
}

static enum window_phase phase_at(uint64_t position) {
    if (position < tracer.settings.window.from) return BEFORE;
    return position < tracer.settings.window.to ? WITHIN : AFTER;
}

bool window_check(bool for_command) {
    enum window_phase now = phase;
    if (now != AFTER && tracer.settings.window.unit == WINDOW_NS)
        now = phase_at(clock_read_ns(CLOCK_MONOTONIC) - tracer.start_ns);
    /* Other calls go with the latest command, so a window includes the wait for its last one. */
    if (now != AFTER && tracer.settings.window.unit == WINDOW_COMMANDS)
        now = for_command ? phase_at(commands++) : now == BEFORE ? phase_at(0) : now;
    for (enum window_phase seen = phase; seen < now;)
        if (atomic_compare_exchange_weak(&phase, &seen, now)) break;
    record_changes();
    return now == WITHIN && !paused_by_call;
}

bool window_is_over(void) {
    return phase == AFTER;
}

void window_note_capture(bool begins) {
    capturing_threads += begins ? 1 : -1;
    record_changes();
}

void window_pause(bool paused) {
    paused_by_call = paused;
    window_may_be_closed = true;
    window_check(false);
}
