/* Steps come out in the order of their start, however their lanes interleave. */
#include "analyzer/explain/runs.h"
#include "tests/support/suite.h"

enum { SEED = 9, STEPS = 3000 };

struct taken {
    uint64_t count, last_ns, until_ns;
    bool seen[STEPS];
};

static void take(void *context, const struct step *step) {
    struct taken *taken = context;
    for (; step; step = step->next) {
        if (step->start_ns < taken->last_ns || step->start_ns > taken->until_ns ||
            taken->seen[step->site])
            ck_abort_msg("step %u came too late, too early or twice", step->site);
        taken->seen[step->site] = true;
        taken->last_ns = step->start_ns;
        taken->count++;
    }
}

/* Each step starts up to `disorder_ns` after the present, so all before the present can go. */
static void hold_and_release(GRand *source, int lanes, int disorder_ns) {
    struct taken taken = {0};
    struct runs runs;
    runs_init(&runs, take, &taken);
    uint64_t now_ns = 0, starts_ns[STEPS];
    for (uint32_t i = 0; i < STEPS; i++) {
        now_ns += g_rand_int_range(source, 0, 3);
        starts_ns[i] = now_ns + g_rand_int_range(source, 0, disorder_ns);
        runs_hold(&runs, g_rand_int_range(source, 0, lanes), starts_ns[i])->site = i;
        if (g_rand_int_range(source, 0, 100)) continue;
        runs_release(&runs, taken.until_ns = now_ns);
        for (uint32_t j = 0; j <= i; j++)
            if (starts_ns[j] <= now_ns && !taken.seen[j]) ck_abort_msg("step %u is held", j);
    }
    runs_release(&runs, taken.until_ns = UINT64_MAX);
    ck_assert_uint_eq(taken.count, STEPS);
    runs_clear(&runs);
}

START_TEST(each_step_is_handed_on_once_and_in_its_turn) {
    g_autoptr(GRand) source = g_rand_new_with_seed(SEED);
    const int lanes[] = {1, 2, 3, 8, RUNS_LANES};
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++)
        for (int disorder_ns = 1; disorder_ns < 5000; disorder_ns *= 2)
            hold_and_release(source, lanes[i], disorder_ns);
}

static void count_steps(void *count, const struct step *step) {
    for (; step; step = step->next) ++*(uint64_t *)count;
}

/* Each slab gets a step that stays to the end. */
START_TEST(room_between_steps_that_stay_is_used_again) {
    enum { STAYS_EVERY = 64, COUNT = 2 * RUNS_WINDOW };
    uint64_t count = 0;
    struct runs runs;
    runs_init(&runs, count_steps, &count);
    for (uint64_t i = 1; i <= COUNT; i++) {
        runs_hold(&runs, 0, i);
        if (i % STAYS_EVERY) continue;
        runs_hold(&runs, 1, COUNT + i);
        runs_release(&runs, i);
    }
    ck_assert_uint_eq(count, COUNT);
    ck_assert_uint_lt(runs.slabs->len, COUNT / STAYS_EVERY / 50);
    runs_clear(&runs);
}

SUITE_MAIN("runs", each_step_is_handed_on_once_and_in_its_turn,
           room_between_steps_that_stay_is_used_again)
