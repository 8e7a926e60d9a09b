/* Who waits for whom, and why, on synthetic jobs in which every time is known. */
#include "analyzer/advice/advice.h"
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/ranks/ranks.h"
#include "tests/support/job.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#include <glib/gstdio.h>

#define US INT64_C(1000)
#define MS (1000 * US)
#define HOUR (3600000 * MS)

enum { MAX_RANKS = 4, WORLD = 1 };

static const char *folder;
static struct builder *ranks[MAX_RANKS];
static struct profile *profile;
static const struct job *job;

static void new_folder(void) {
    static int count;
    g_clear_pointer(&profile, profile_free);
    g_mkdir(folder = scratch_path(intern_printf("%d", count++)), 0700);
}

/* Of one host. Only the first `traced` ranks have a trace. */
static void open_job(uint32_t size, uint32_t traced) {
    new_folder();
    for (uint32_t rank = 0; rank < traced; rank++)
        rank_communicator(ranks[rank] = rank_open(folder, rank, size, NULL),
                          (struct ranks){0, size, 1}, 0);
}

static void read_job(void) {
    for (int rank = 0; rank < MAX_RANKS; rank++)
        if (ranks[rank]) builder_close(g_steal_pointer(&ranks[rank]), END_EXIT);
    job = profile_job(profile = profile_of(folder, NULL));
}

static uint64_t read_halo_job(struct halo_job halo) {
    new_folder();
    uint64_t waits_ns = halo_job_write(folder, &halo);
    read_job();
    return waits_ns;
}

/* Between these two times from the start, in microseconds. */
static void call(int rank, const char *function, uint64_t enter_us, uint64_t exit_us,
                 struct message_record message) {
    ranks[rank]->now_ns = BUILDER_START_NS + enter_us * US;
    message.communicator = message.communicator ?: WORLD;
    rank_blocking_call(ranks[rank], rank_call_site(ranks[rank], function, "main app.c:5"),
                       (exit_us - enter_us) * US, message);
}

#define SEND(to, ...) ((struct message_record){MESSAGE_SEND, .peer = (to), __VA_ARGS__})
#define RECEIVE(from, ...) ((struct message_record){MESSAGE_RECEIVE, .peer = (from), __VA_ARGS__})

/* In microseconds. NO_RANK stands for any. */
static uint64_t blamed_us(enum blame_kind kind, int64_t rank) {
    uint64_t sum_ns = 0;
    FOR_EACH (const struct blame, blame, job->blames[kind])
        if (rank == NO_RANK || blame->rank == rank) sum_ns += blame->wait_ns;
    return sum_ns / US;
}

static const struct finding *finding_of(const char *rule) {
    FOR_EACH_IN (const struct finding, finding, advice_of(profile)->findings)
        if (strcmp(finding->rule, rule) == 0) return finding;
    return NULL;
}

static const char *advice(const char *rule) {
    return finding_of(rule) ? finding_of(rule)->text : "none";
}

static const char *table(const char *name) {
    return profile_output("text", profile, &(struct options){.table = (char *)name, .all = TRUE});
}

START_TEST(a_call_is_split_into_waiting_and_moving_data) {
    open_job(2, 2);
    call(0, "MPI_Recv", 1000, 5200, RECEIVE(1));
    call(1, "MPI_Send", 5000, 5010, SEND(0, .bytes = 80));
    call(0, "MPI_Ssend", 6000, 9100, SEND(1));
    call(1, "MPI_Recv", 9000, 9100, RECEIVE(0));
    call(0, "MPI_Send", 10000, 10010, SEND(1));
    call(1, "MPI_Recv", 20000, 20010, RECEIVE(0));
    read_job();
    ck_assert_uint_eq(blamed_us(BLAME_SENDER, 1), 4000);
    ck_assert_uint_eq(blamed_us(BLAME_RECEIVER, 1), 3000);
    ck_assert_uint_eq(blamed_us(BLAME_CAUSE, NO_RANK), 7000);
    ck_assert_uint_eq(job->matching.matched, 6);
    assert_says(table("mpi"), "MPI_Recv 3 4.31 ms 4.00 ms 310 us 1 (100%) 1 (100%)");
}

START_TEST(tags_and_communicators_keep_messages_apart) {
    open_job(2, 2);
    for (int rank = 0; rank < 2; rank++) rank_communicator(ranks[rank], (struct ranks){0, 2, 1}, 1);
    call(1, "MPI_Send", 100, 101, SEND(0, .number = 7));
    call(1, "MPI_Send", 200, 201, SEND(0, .communicator = 2));
    call(1, "MPI_Send", 3000, 3001, SEND(0));
    call(0, "MPI_Recv", 1000, 3002, RECEIVE(1));
    call(0, "MPI_Recv", 4000, 4001, RECEIVE(1, .communicator = 2));
    call(0, "MPI_Recv", 5000, 5001, RECEIVE(1, .number = 7));
    read_job();
    ck_assert_uint_eq(blamed_us(BLAME_SENDER, 1), 2000);
    ck_assert_uint_eq(job->matching.matched, 6);
}

START_TEST(a_probe_waits_for_the_message_that_it_leaves) {
    open_job(2, 2);
    call(0, "MPI_Probe", 1000, 3001, (struct message_record){MESSAGE_PROBE, .peer = 1});
    call(0, "MPI_Recv", 3002, 3003, RECEIVE(1));
    call(1, "MPI_Send", 3000, 3001, SEND(0));
    read_job();
    ck_assert_uint_eq(blamed_us(BLAME_SENDER, 1), 2000);
    ck_assert_uint_eq(job->matching.matched, 2);
}

START_TEST(each_kind_of_collective_waits_for_whom_it_needs) {
    const enum message_kind kinds[] = {MESSAGE_ALL, MESSAGE_FROM_ROOT, MESSAGE_TO_ROOT};
    const uint64_t exits_us[][3] = {{3001, 3001, 3001}, {3001, 2001, 3001}, {1001, 3001, 3001}};
    const uint64_t blames_us[][2] = {{0, 3000}, {1000, 0}, {0, 1000}};
    for (int i = 0; i < 3; i++) {
        open_job(3, 3);
        for (int rank = 0; rank < 3; rank++)
            call(rank, "MPI_X", 1000 + 1000 * rank, exits_us[i][rank],
                 (struct message_record){kinds[i], .peer = 1});
        read_job();
        ck_assert_uint_eq(blamed_us(BLAME_MEMBER, 1), blames_us[i][0]);
        ck_assert_uint_eq(blamed_us(BLAME_MEMBER, 2), blames_us[i][1]);
    }
}

START_TEST(polls_that_were_split_wait_together) {
    open_job(2, 2);
    uint32_t site = rank_call_site(ranks[0], "MPI_Test", "main app.c:5");
    builder_call(ranks[0], site, 2 * MS, 100);
    call(0, "MPI_Test", 3000, 5001, RECEIVE(1));
    call(1, "MPI_Send", 5000, 5001, SEND(0));
    read_job();
    ck_assert_uint_eq(blamed_us(BLAME_SENDER, 1), 4000);
}

START_TEST(a_partner_that_is_late_by_the_clocks_error_is_still_met) {
    open_job(2, 2);
    call(0, "MPI_Recv", 1000, 3000, RECEIVE(1));
    call(1, "MPI_Send", 3050, 3051, SEND(0));
    read_job();
    ck_assert_uint_eq(blamed_us(BLAME_SENDER, 1), 2000);
}

START_TEST(what_cannot_be_matched_is_counted_and_blames_nobody) {
    open_job(3, 2);
    for (uint64_t at = 0; at < 100000; at += 10000) {
        call(0, "MPI_Recv", at + 1, at + 9000, RECEIVE(2));
        call(0, "MPI_Send", at + 9000, at + 9001, SEND(1));
        call(1, "MPI_Recv", at + 1, at + 9002, RECEIVE(0));
    }
    call(1, "MPI_Recv", 200000, 201000, RECEIVE(0));
    read_job();
    ck_assert_uint_eq(blamed_us(BLAME_SENDER, 0), 89990);
    ck_assert_uint_eq(blamed_us(BLAME_CAUSE, NO_RANK), 0);
    ck_assert_str_eq(advice("rank-imbalance"), "none");
    assert_says(table("mpi"), "Of 31 sends and receives, 11 are unmatched: 10 because the partner "
                              "has no trace, 1 because a timeline is cut");
}

START_TEST(threads_that_race_for_messages_are_not_matched) {
    open_job(2, 2);
    BUILDER_ADD(ranks[0], THREAD, thread, .tid = 9, .name = string_of("other"));
    call(0, "MPI_Recv", 1000, 6001, RECEIVE(1));
    ranks[0]->thread = 2;
    call(0, "MPI_Recv", 1001, 5001, RECEIVE(1));
    call(0, "MPI_Recv", 7000, 8001, RECEIVE(1));
    for (uint64_t at = 5000; at <= 8000; at += at - 4000) call(1, "MPI_Send", at, at + 1, SEND(0));
    read_job();
    ck_assert_uint_eq(job->matching.raced, 4);
    ck_assert_uint_eq(blamed_us(BLAME_SENDER, 1), 1000);
}

START_TEST(skipped_messages_keep_the_later_ones_in_step) {
    open_job(2, 2);
    BUILDER_ADD(ranks[0], MESSAGE, message, MESSAGE_RECEIVE, WORLD, 1, .thread = 1,
                .posted_ns = BUILDER_START_NS + MS, .skipped = 2);
    for (uint64_t at = 2000; at <= 6000; at += 2000) call(1, "MPI_Send", at, at + 1, SEND(0));
    call(0, "MPI_Recv", 5000, 6002, RECEIVE(1));
    read_job();
    ck_assert_uint_eq(blamed_us(BLAME_SENDER, 1), 1000);
    ck_assert_uint_eq(job->matching.cut, 2);
}

START_TEST(of_two_ranks_that_are_late_by_turns_the_later_is_named) {
    open_job(2, 2);
    for (uint64_t i = 0; i < 20; i++) {
        uint64_t at = i / 2 * 70000 + i % 2 * 55000, late = i % 2 ? 10000 : 50000;
        for (int rank = 0; rank < 2; rank++)
            call(rank, "MPI_Allreduce", at + 4999 + (rank == (int)(i % 2) ? 0 : late),
                 at + 5000 + late, (struct message_record){MESSAGE_ALL, .number = i});
    }
    read_job();
    assert_says(advice("rank-imbalance"), "Give rank 1 less work");
    ck_assert_uint_eq(finding_of("rank-imbalance")->saving_ns, 250 * MS);
    ck_assert_uint_eq(advice_of(profile)->findings->len, 1);
}

static struct halo_job random_job(GRand *random) {
    struct halo_job halo = {g_rand_int_range(random, 2, 40),
                            40,
                            g_rand_int_range(random, 0, 3),
                            {1, g_rand_int_range(random, 0, 2) * g_rand_int_range(random, 2, 9)},
                            g_rand_int_range(random, 0, 2) * g_rand_int_range(random, 1, 12),
                            1 << g_rand_int_range(random, 0, 7),
                            g_rand_int_range(random, -1, 2) * HOUR / 4,
                            g_rand_double_range(random, -5e-5, 5e-5),
                            10 * MS,
                            g_rand_double_range(random, 0, 0.15),
                            .seed = g_rand_int(random)};
    halo.slow_rank = g_rand_int_range(random, 0, (int)halo.size);
    return halo;
}

START_TEST(a_planted_rank_is_named_in_any_pattern_and_on_any_clocks) {
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int i = 0; i < 25; i++) {
        struct halo_job halo = random_job(random);
        halo.extra_ns = g_rand_int_range(random, 3, 20) * MS;
        double waits_ns = (double)read_halo_job(halo);
        assert_says(advice("rank-imbalance"), intern_printf("Give rank %u less", halo.slow_rank));
        assert_says(finding_of("rank-imbalance")->evidence, halo.launches ? "kernel0" : "own code");
        double found_ns =
            1e3 * (double)(blamed_us(BLAME_SENDER, NO_RANK) + blamed_us(BLAME_MEMBER, NO_RANK));
        ck_assert_double_eq_tol(found_ns / waits_ns, 1, 0.03);
        ck_assert_double_gt(1e3 * (double)blamed_us(BLAME_CAUSE, halo.slow_rank) / waits_ns, 0.6);
    }
}

START_TEST(a_balanced_job_gets_no_advice) {
    g_autoptr(GRand) random = g_rand_new_with_seed(18);
    for (int i = 0; i < 25; i++) {
        read_halo_job(random_job(random));
        ck_assert_str_eq(advice("rank-imbalance"), "none");
    }
}

START_TEST(a_rank_that_is_late_once_is_named_for_its_own_code_but_not_for_a_build) {
    for (int builds = 0; builds < 2; builds++) {
        open_job(2, 2);
        if (builds)
            builder_call(
                ranks[1],
                builder_site(ranks[1], "clBuildProgram", (struct site_record){.op = OP_BUILD}),
                99 * MS, 0);
        for (uint64_t i = 0; i < 20; i++)
            for (int rank = 0; rank < 2; rank++)
                call(rank, "MPI_Allreduce", i || rank ? 100000 + i * 1000 + rank : 10,
                     100010 + i * 1000, (struct message_record){MESSAGE_ALL, .number = i});
        read_job();
        ck_assert_int_eq(!finding_of("rank-imbalance"), builds);
    }
}

START_TEST(a_culprit_that_moves_is_followed) {
    for (uint32_t period = 1; period <= 10; period += 9) {
        read_halo_job((struct halo_job){4,
                                        35,
                                        1,
                                        {1},
                                        1,
                                        4,
                                        .work_ns = MS,
                                        .slow_rank = 2,
                                        .slow_period = period,
                                        .extra_ns = 4 * MS});
        assert_says(advice("rank-imbalance"), "the slow rank changes");
        assert_says(finding_of("rank-imbalance")->evidence, "kernel0: 4.9");
        ck_assert_uint_eq(advice_of(profile)->findings->len, 1);
    }
}

START_TEST(small_messages_get_advice_unless_work_lies_between_them) {
    for (uint64_t period_us = 3; period_us < 100; period_us += 50) {
        open_job(2, 2);
        uint32_t sites[] = {rank_call_site(ranks[0], "MPI_Sendrecv", "main app.c:5"),
                            rank_call_site(ranks[1], "MPI_Sendrecv", "main app.c:5")};
        for (uint64_t i = 0; i < 2000; i++) {
            struct builder *b = ranks[i % 2];
            b->now_ns = BUILDER_START_NS + i / 2 * period_us * US;
            BUILDER_ADD(b, MESSAGE, message, MESSAGE_SEND, WORLD, !(i % 2), 0, 8, 1, 1, b->now_ns,
                        .done_ns = b->now_ns);
            rank_blocking_call(b, sites[i % 2], period_us == 3 ? 2 * US : 20 * US,
                               RECEIVE(!(i % 2), .communicator = WORLD));
        }
        read_job();
        const struct finding *finding = finding_of("small-messages");
        ck_assert_uint_eq(finding ? finding->saving_ns : 0, period_us == 3 ? 1998 * US : 0);
    }
}

START_TEST(an_exchange_gets_advice_unless_the_device_works_meanwhile) {
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        open_job(2, 2);
        for (int rank = 0; rank < 2; rank++) {
            struct builder *b = ranks[rank];
            uint32_t kernel = builder_kernel_site(b, "k", builder_stack(b, "main app.c:4"));
            uint32_t site = rank_call_site(b, rank ? "MPI_Recv" : "MPI_Send", "main app.c:5");
            for (int i = 0; i < 10; i++) {
                builder_enqueue(b, kernel, 100, 3 * MS);
                b->now_ns += (overlaps ? 2 : 3) * MS;
                rank_blocking_call(b, site, MS,
                                   (struct message_record){rank, WORLD, !rank, .bytes = 1 << 20});
            }
        }
        read_job();
        const struct finding *finding = finding_of("exposed-exchange");
        ck_assert_uint_eq(finding ? (finding->saving_ns + US) / MS : 0, overlaps ? 0 : 10);
    }
}

START_TEST(the_tables_survive_json) {
    read_halo_job((struct halo_job){4, 10, 1, {1}, 2, 2, .work_ns = MS, .extra_ns = MS});
    g_file_set_contents(scratch_path("p.json"), profile_output("json", profile, NULL), -1, NULL);
    const char *const names[] = {"mpi", "delays", "ranks", "barriers"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ck_assert_str_eq(output_of("text", scratch_path("p.json"),
                                   &(struct options){.table = (char *)names[i], .all = TRUE}),
                         table(names[i]));
    assert_says(table("call_tree"), "halo");
    assert_says(profile_output("folded", profile, &(struct options){.time = TIME_MPI}),
                "main;halo;MPI_Waitall");
}

START_TEST(nonsense_in_messages_is_survived) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    static const uint64_t values[] = {0, 1, 1, 2, 3, 1000, UINT32_MAX, INT64_MAX, UINT64_MAX};
#define ANY values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))]
    open_job(MAX_RANKS, MAX_RANKS);
    for (int i = 0; i < 4000; i++) {
        struct builder *b = ranks[i % MAX_RANKS];
        BUILDER_ADD(b, MESSAGE, message, i / MAX_RANKS % 8, ANY, ANY, ANY, ANY, ANY, ANY,
                    b->now_ns + ANY, b->now_ns + ANY, i % 9 ? 0 : ANY);
        builder_call(b, rank_call_site(b, "MPI_Test", "main app.c:5"), ANY % 1001, 0);
    }
    read_job();
    FOR_EACH (const struct mpi_site, site, job->sites)
        ck_assert_uint_le(site->wait_ns + site->unmatched_ns, site->total_ns);
    ck_assert_uint_gt(job->matching.cut, 0);
}

SUITE_MAIN("waits", a_call_is_split_into_waiting_and_moving_data,
           tags_and_communicators_keep_messages_apart, a_probe_waits_for_the_message_that_it_leaves,
           each_kind_of_collective_waits_for_whom_it_needs, polls_that_were_split_wait_together,
           a_partner_that_is_late_by_the_clocks_error_is_still_met,
           what_cannot_be_matched_is_counted_and_blames_nobody,
           threads_that_race_for_messages_are_not_matched,
           skipped_messages_keep_the_later_ones_in_step,
           of_two_ranks_that_are_late_by_turns_the_later_is_named,
           a_planted_rank_is_named_in_any_pattern_and_on_any_clocks, a_balanced_job_gets_no_advice,
           a_rank_that_is_late_once_is_named_for_its_own_code_but_not_for_a_build,
           a_culprit_that_moves_is_followed,
           small_messages_get_advice_unless_work_lies_between_them,
           an_exchange_gets_advice_unless_the_device_works_meanwhile, the_tables_survive_json,
           nonsense_in_messages_is_survived)
