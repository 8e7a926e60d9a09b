#include "preload/output/ring.h"
#include "tests/support/suite.h"

#include <pthread.h>
#include <sched.h>

enum { EVENTS = 300000 };

static struct ring ring;
static uint64_t next_expected, wrong;

static void consume(const struct ring_slot *slot) {
    wrong += slot->command.enqueued.number != next_expected ||
             slot->command.stamps.end_ns != ~next_expected;
    next_expected++;
}

static bool push(uint64_t number) {
    struct ring_slot *slot = ring_reserve(&ring);
    if (!slot) return false;
    slot->command.enqueued.number = number;
    slot->command.stamps.end_ns = ~number;
    ring_commit(&ring);
    return true;
}

static void *produce(void *unused) {
    for (uint64_t i = 0; i < EVENTS; i++)
        while (!push(i)) sched_yield();
    return unused;
}

/* Close to where the counters wrap. */
static void reset(void) {
    ring.head = ring.tail = ring.head_seen = UINT32_MAX - 1000;
    next_expected = wrong = 0;
}

START_TEST(a_full_ring_refuses_and_loses_nothing) {
    reset();
    uint64_t count = 0;
    while (push(count)) count++;
    ck_assert_uint_eq(count, RING_SLOTS);
    ring_drain(&ring, consume);
    ck_assert_uint_eq(next_expected, RING_SLOTS);
    ck_assert_uint_eq(wrong, 0);
    ck_assert(push(count));
}
END_TEST

START_TEST(events_cross_threads_whole_and_in_order) {
    reset();
    pthread_t producer;
    ck_assert_int_eq(pthread_create(&producer, NULL, produce, NULL), 0);
    while (next_expected < EVENTS) {
        ring_drain(&ring, consume);
        sched_yield();
    }
    pthread_join(producer, NULL);
    ck_assert_uint_eq(next_expected, EVENTS);
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

SUITE_MAIN("ring", a_full_ring_refuses_and_loses_nothing, events_cross_threads_whole_and_in_order)
