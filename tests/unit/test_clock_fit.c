/* Device stamps are placed on the host's clock, whatever the offset and the drift. */
#include "analyzer/timeline/clock_fit.h"
#include "tests/support/suite.h"

#include <glib.h>
#include <math.h>

#define DAY_NS (UINT64_C(86400) * 1000000000)

enum { START_NS = 1000000000, COMMANDS = 3000 };

struct device_clock {
    uint64_t offset_ns;
    double drift, later_drift; /* before and after `turn_ns` */
    uint64_t turn_ns;
};

static uint64_t device_time(const struct device_clock *clock, uint64_t host_ns) {
    uint64_t early_ns = MIN(host_ns - START_NS, clock->turn_ns);
    double drift_ns = clock->drift * (double)early_ns +
                      clock->later_drift * (double)(host_ns - START_NS - early_ns);
    return host_ns + clock->offset_ns + (uint64_t)llround(drift_ns);
}

struct launch {
    struct command_record command;
    uint64_t true_start_ns, waited_ns;
};

/* Batches of launches, each followed by a wait. Some enqueues are preempted, and the last launch
 * may be long, so that no later enqueue bounds its end. */
static struct clock_fit *run(GRand *random, const struct device_clock *clock,
                             struct launch *launches, size_t count) {
    struct clock_fit *fit = clock_fit_new();
    uint64_t now_ns = START_NS, free_ns = 0;
    int batch = g_rand_int_range(random, 1, 400),
        longest_ns = 1 << g_rand_int_range(random, 10, 24);
    for (size_t i = 0, waited = 0; i < count; i++) {
        bool preempted = i == 0 || g_rand_int_range(random, 0, 100) == 0;
        uint64_t queued_ns = now_ns + g_rand_int_range(random, 200, preempted ? 3000000 : 2000);
        uint64_t start_ns = MAX(queued_ns, free_ns);
        free_ns = start_ns +
                  (uint64_t)g_rand_int_range(random, 0, longest_ns) * (i + 1 == count ? 2000 : 1);
        launches[i] = (struct launch){
            {.enter_ns = now_ns,
             .return_ns = queued_ns + g_rand_int_range(random, 200, 2000),
             .stamps = {device_time(clock, queued_ns), device_time(clock, queued_ns),
                        device_time(clock, start_ns), device_time(clock, free_ns)}},
            .true_start_ns = start_ns};
        now_ns = launches[i].command.return_ns;
        clock_fit_add_command(fit, &launches[i].command, false);
        if ((i + 1) % batch && i + 1 < count) continue;
        struct call_record wait = {.enter_ns = now_ns};
        now_ns = MAX(now_ns, free_ns) + g_rand_int_range(random, 1000, 20000);
        wait.duration_ns = now_ns - wait.enter_ns;
        clock_fit_add_wait(fit, &wait);
        while (waited <= i) launches[waited++].waited_ns = now_ns;
    }
    clock_fit_finish(fit);
    return fit;
}

static void assert_causal(struct clock_fit *fit, const struct launch *launches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct stamps host = clock_fit_place(fit, &launches[i].command);
        if (host.start_ns < launches[i].command.enter_ns || host.end_ns > launches[i].waited_ns)
            ck_abort_msg("launch %zu of %zu: starts %" G_GINT64_FORMAT
                         " ns after its enqueue, ends "
                         "%" G_GINT64_FORMAT " ns before its wait",
                         i, count, (gint64)(host.start_ns - launches[i].command.enter_ns),
                         (gint64)(launches[i].waited_ns - host.end_ns));
    }
}

START_TEST(commands_lie_between_enqueue_and_wait_with_offset_and_drift) {
    static struct launch launches[COMMANDS];
    for (guint32 seed = 0; seed < 300; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        size_t count = seed % 3 ? COMMANDS : g_rand_int_range(random, 1, 20);
        struct device_clock clock = {3 * DAY_NS, seed % 2 ? 200e-6 : -200e-6, 0, UINT64_MAX};
        struct clock_fit *fit = run(random, &clock, launches, count);
        assert_causal(fit, launches, count);
        clock_fit_free(fit);
    }
}

START_TEST(a_device_clock_may_be_behind_the_hosts) {
    static struct launch launches[COMMANDS];
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    struct device_clock clock = {1 - (uint64_t)START_NS, 200e-6, 0, UINT64_MAX};
    struct clock_fit *fit = run(random, &clock, launches, COMMANDS);
    assert_causal(fit, launches, COMMANDS);
    clock_fit_free(fit);
}

/* Launches 10 ms apart, which reach the driver in 0.2 to 2 us. */
static double worst_error_ns(const struct device_clock *clock) {
    static struct command_record commands[COMMANDS];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct clock_fit *fit = clock_fit_new();
    for (size_t i = 0; i < COMMANDS; i++) {
        uint64_t queued_ns = START_NS + 10000 + i * 10000000, stamp = device_time(clock, queued_ns);
        commands[i] = (struct command_record){
            .enter_ns = queued_ns - g_rand_int_range(random, 200, 2000),
            .return_ns = queued_ns + g_rand_int_range(random, 200, 2000),
            .stamps = {stamp, stamp, device_time(clock, queued_ns + 5000000),
                       device_time(clock, queued_ns + 6000000)}};
        clock_fit_add_command(fit, &commands[i], false);
    }
    clock_fit_finish(fit);
    double worst_ns = 0;
    for (size_t i = 0; i < COMMANDS; i++) {
        uint64_t true_ns = START_NS + 10000 + i * 10000000 + 5000000;
        double error_ns = (double)(int64_t)(clock_fit_place(fit, &commands[i]).start_ns - true_ns);
        worst_ns = MAX(worst_ns, fabs(error_ns));
    }
    clock_fit_free(fit);
    return worst_ns;
}

START_TEST(a_steady_drift_is_followed_within_a_microsecond) {
    ck_assert_double_lt(worst_error_ns(&(struct device_clock){DAY_NS, 200e-6, 0, UINT64_MAX}),
                        1000);
}

/* One straight line would be off by milliseconds. */
START_TEST(a_drift_that_changes_is_followed) {
    ck_assert_double_lt(worst_error_ns(&(struct device_clock){DAY_NS, 200e-6, -200e-6, 15e9}),
                        30e3);
    ck_assert_double_lt(worst_error_ns(&(struct device_clock){DAY_NS, -200e-6, 200e-6, 15e9}),
                        30e3);
}

START_TEST(any_stamps_are_placed_in_order_after_their_enqueue) {
    static struct command_record commands[COMMANDS];
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct clock_fit *fit = clock_fit_new();
    for (size_t i = 0; i < COMMANDS; i++) {
        uint64_t stamp = (uint64_t)g_rand_int(random) << g_rand_int_range(random, 0, 33) | 1;
        commands[i] =
            (struct command_record){.enter_ns = START_NS + i * 1000,
                                    .return_ns = START_NS + i * 1000 + 500,
                                    .stamps = {stamp, stamp + 10, stamp + 20, stamp + 99}};
        clock_fit_add_command(fit, &commands[i], i % 2);
    }
    clock_fit_finish(fit);
    for (size_t i = 0; i < COMMANDS; i++) {
        struct stamps host = clock_fit_place(fit, &commands[i]);
        ck_assert(commands[i].enter_ns <= host.queued_ns &&
                  host.queued_ns <= commands[i].return_ns);
        ck_assert(host.queued_ns <= host.submit_ns && host.submit_ns <= host.start_ns &&
                  host.start_ns <= host.end_ns);
    }
    clock_fit_free(fit);
}

SUITE_MAIN("clock fit", commands_lie_between_enqueue_and_wait_with_offset_and_drift,
           a_device_clock_may_be_behind_the_hosts, a_steady_drift_is_followed_within_a_microsecond,
           a_drift_that_changes_is_followed, any_stamps_are_placed_in_order_after_their_enqueue)
