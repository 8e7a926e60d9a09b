/* preload/core/window.c alone, with stand-ins for what it calls. */
#include "preload/base/backend.h"
#include "preload/core/thread.h"
#include "preload/core/window.h"
#include "tests/support/suite.h"

#include <sched.h>

enum { ROUNDS = 1000000 };
#define MAX_NS MILLISECONDS(1500)

struct tracer tracer;
static atomic_bool recorded_as_paused;
static _Atomic int begun, finished; /* rounds */

struct thread *threads_take_state(void) {
    return NULL;
}

void thread_emit(struct thread *thread, const struct ring_slot *slot) {
    (void)thread;
    RELAXED_STORE(recorded_as_paused, slot->timeline.state == TIMELINE_PAUSED);
}

BACKEND(0);

static int await_change(_Atomic int *round, int from) {
    for (int spins = 1; *round == from; spins++)
        if (spins % 1000 == 0) sched_yield();
    return *round;
}

static void *resume_in_each_round(void *unused) {
    for (int round = 0; (round = await_change(&begun, round)) > 0; finished = round)
        window_pause(false);
    return unused;
}

START_TEST(the_last_of_two_changes_at_once_is_recorded) {
    pthread_t other;
    int wrong = 0;
    tracer.started = true;
    window_reset();
    pthread_create(&other, NULL, resume_in_each_round, NULL);
    uint64_t end_ns = clock_read_ns(CLOCK_MONOTONIC) + MAX_NS;
    for (int round = 1; round <= ROUNDS && clock_read_ns(CLOCK_MONOTONIC) < end_ns; round++) {
        begun = round;
        for (volatile int delay = round % 256; delay; delay--) continue;
        window_pause(true);
        await_change(&finished, round - 1);
        bool recorded = recorded_as_paused; /* first, since asking would mend it */
        wrong += recorded == window_is_open(false);
        window_pause(false);
    }
    begun = -1;
    pthread_join(other, NULL);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

SUITE_MAIN("window", the_last_of_two_changes_at_once_is_recorded)
