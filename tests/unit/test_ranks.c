/* The analysis of ranks, on synthetic jobs in which every time is known. */
#include "analyzer/ranks/ranks.h"
#include "analyzer/read/inputs.h"
#include "analyzer/read/reduce.h"
#include "tests/support/job.h"
#include "tests/support/suite.h"

#include <glib/gstdio.h>
#include <inttypes.h>

#define MS INT64_C(1000000)
#define HOUR (3600000 * MS)

enum { RANKS = 4 };
static const struct ranks world = {0, RANKS, 1};

static char *folder;
static struct profile *profile;
static struct builder *ranks[RANKS];
static uint64_t starts_ns[RANKS];
static struct options options;

/* Each rank has a host of its own, whose clock is `apart_ns` ahead of the one before. */
static void open_job(int64_t apart_ns) {
    folder = g_dir_make_tmp("clprof-ranks-XXXXXX", NULL);
    options = (struct options){0};
    for (int rank = 0; rank < RANKS; rank++) {
        char host[] = {(char)('a' + rank), '\0'};
        starts_ns[rank] = 10 * HOUR + rank * apart_ns;
        ranks[rank] = rank_open(
            folder, rank, RANKS,
            &(struct process_record){.host = string_of(host), .start_ns = starts_ns[rank]});
    }
}

/* The rank stays in the barrier until this long after its start. */
static void wait_until(int rank, uint32_t site, uint64_t sequence, uint64_t until_ns) {
    builder_call(ranks[rank], site, starts_ns[rank] + until_ns - ranks[rank]->now_ns, sequence);
}

static void close_ranks(void) {
    for (int rank = 0; rank < RANKS; rank++)
        if (ranks[rank]) builder_close(g_steal_pointer(&ranks[rank]), END_EXIT);
}

static void remove_trace(int rank) {
    close_ranks();
    g_autofree char *path = g_strdup_printf("%s/trace.%d.bin", folder, rank);
    ck_assert_int_eq(g_remove(path), 0);
}

static const struct job *read_job(void) {
    close_ranks();
    GError *error = NULL;
    profile = profile_read((char *[]){folder, NULL}, &options, &error);
    ck_assert_msg(profile, "%s", error ? error->message : "");
    g_autoptr(GPtrArray) paths = inputs_in_folder(folder, NULL);
    for (unsigned i = 0; i < paths->len; i++) g_remove(paths->pdata[i]);
    g_rmdir(folder);
    g_clear_pointer(&folder, g_free);
    return profile_job(profile);
}

static const struct barrier_site *barrier(const struct job *job, uint32_t line,
                                          const char *members) {
    for (unsigned i = 0; i < job->barriers->len; i++) {
        const struct barrier_site *site = &g_array_index(job->barriers, struct barrier_site, i);
        if (site->stack->frames[0]->line == line && strcmp(site->members, members) == 0)
            return site;
    }
    ck_abort_msg("no barrier of %s on line %u", members, line);
    return NULL;
}

static const struct spread *statistic(const struct job *job, enum activity_kind kind,
                                      const char *name) {
    for (unsigned i = 0; i < job->statistics->len; i++) {
        const struct rank_statistic *one =
            &g_array_index(job->statistics, struct rank_statistic, i);
        if (!activity_compare(one->activity, activity_of(kind, name))) return &one->spread;
    }
    ck_abort_msg("no statistic of %s", name);
    return NULL;
}

/* Ranks, count, total, least and largest, and the ranks of those. */
static const char *spread_text(const struct spread *s) {
    return intern_printf(
        "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64,
        s->ranks, s->count, s->total_ns, s->min_ns, s->max_ns, s->min_rank, s->max_rank);
}

static const struct rank_summary *summary(const struct job *job, unsigned index) {
    return &g_array_index(job->ranks, struct rank_summary, index);
}

static bool warned(const char *part) {
    for (unsigned i = 0; i < profile->warnings->len; i++)
        if (strstr(profile->warnings->pdata[i], part)) return true;
    return false;
}

static uint32_t kernel_site(int rank, const char *name) {
    return builder_kernel_site(ranks[rank], name, builder_stack(ranks[rank], "main app.c:1"));
}

static uint32_t region(int rank, const char *name, uint32_t parent) {
    return BUILDER_ADD(ranks[rank], REGION, region, .parent = parent, .name = string_of(name));
}

START_TEST(statistics_name_the_extreme_ranks) {
    static const uint64_t totals_ns[] = {2000, 1000, 8000, 1000};
    open_job(0);
    for (int rank = 0; rank < RANKS; rank++) {
        builder_run(ranks[rank], kernel_site(rank, "solve"), totals_ns[rank]);
        if (rank < 2) continue;
        uint32_t id = region(rank, "halo", region(rank, "ocean", 0));
        BUILDER_ADD(ranks[rank], REGION_TOTAL, region_total, id, 1, .count = 5,
                    .total_ns = 100 * (uint64_t)rank);
    }
    const struct job *job = read_job();
    const struct spread *solve = statistic(job, ACTIVITY_KERNEL, "solve");
    ck_assert_str_eq(spread_text(solve), "4 4 12000 1000 8000 1 2");
    ck_assert_double_eq_tol(spread_imbalance(solve), 8.0 / 3, 1e-9);
    const struct spread *halo = statistic(job, ACTIVITY_REGION, "ocean/halo");
    ck_assert_str_eq(spread_text(halo), "2 10 500 200 300 2 3");
    ck_assert_uint_eq(statistic(job, ACTIVITY_CALL, "clEnqueueNDRangeKernel")->total_ns, 400);
}
END_TEST

/* Rank 2 launches three times where the others launch once, inside step/physics. */
static void write_slow_kernel(void) {
    for (int rank = 0; rank < RANKS; rank++) {
        struct builder *b = ranks[rank];
        uint32_t site = rank_barrier_site(b, "main app.c:7", world, 0),
                 solve = kernel_site(rank, "solve");
        uint32_t finish = builder_site(b, "clFinish", (struct site_record){.op = OP_WAIT});
        uint32_t step = region(rank, "step", 0), physics = region(rank, "physics", step);
        for (uint64_t i = 0; i < 10; i++) {
            uint64_t begin_ns = b->now_ns, launches = rank == 2 ? 3 : 1;
            for (uint64_t j = 0; j < launches; j++) builder_enqueue(b, solve, 100 + j * MS, MS);
            builder_call(b, finish, launches * MS, 0);
            BUILDER_ADD(b, REGION_SPAN, region_span, physics, 1, begin_ns, b->now_ns - begin_ns);
            wait_until(rank, site, i, (i + 1) * 4 * MS);
            BUILDER_ADD(b, REGION_SPAN, region_span, step, 1, begin_ns, b->now_ns - begin_ns);
        }
    }
}

START_TEST(the_late_rank_and_its_kernel_are_found_on_any_clocks) {
    static const int64_t aparts_ns[] = {0, 3 * HOUR, -3 * HOUR, 5 * MS};
    for (unsigned i = 0; i < G_N_ELEMENTS(aparts_ns); i++) {
        open_job(aparts_ns[i]);
        write_slow_kernel();
        const struct job *job = read_job();
        const struct barrier_site *site = barrier(job, 7, "0-3");
        ck_assert_int_eq(site->last_rank, 2);
        ck_assert_uint_eq(site->last_count, 40);
        ck_assert_uint_eq(site->wait.total_ns, 30 * (3 * MS - 100) + 10 * (MS - 300));
        ck_assert_uint_eq(site->did_more.count, 2);
        ck_assert_str_eq(excess_text(&site->did_more.items[0]),
                         "kernel solve: 3.00 ms against 1.00 ms, 3 times against 1");
        ck_assert_str_eq(site->did_more.items[1].activity.name, "step/physics");
        ck_assert_uint_eq(summary(job, 2)->last_count, 10);
        for (int rank = 0; rank < RANKS; rank++)
            ck_assert_int_eq(summary(job, rank)->offset_ns, -rank * aparts_ns[i]);
        profile_free(profile);
    }
}
END_TEST

/* Rank 2 launches four times where the others launch twice, but has only one launch in four timed.
 */
START_TEST(untimed_launches_count_as_estimates) {
    open_job(HOUR);
    for (int rank = 0; rank < RANKS; rank++) {
        struct builder *b = ranks[rank];
        uint32_t site = rank_barrier_site(b, "main app.c:7", world, 0);
        uint32_t solve = kernel_site(rank, "solve");
        uint32_t finish = builder_site(b, "clFinish", (struct site_record){.op = OP_WAIT});
        for (uint64_t i = 0; i < 10; i++) {
            builder_enqueue(b, solve, 100, MS);
            if (rank != 2) builder_enqueue(b, solve, MS, MS);
            for (int j = 0; rank == 2 && j < 3; j++)
                BUILDER_ADD(b, COMMAND, command, .site = solve, .thread = 1, .queue = 1,
                            .state = COMMAND_UNTIMED, .enter_ns = b->now_ns,
                            .return_ns = b->now_ns);
            builder_call(b, finish, (rank == 2 ? 4 : 2) * MS, 0);
            wait_until(rank, site, i, (i + 1) * 5 * MS);
        }
    }
    const struct job *job = read_job();
    ck_assert_str_eq(excess_text(&barrier(job, 7, "0-3")->did_more.items[0]),
                     "kernel solve: ~4.00 ms against ~2.00 ms, 4 times against 2");
    ck_assert_uint_eq(summary(job, 2)->device_ns, 40 * MS);
    ck_assert(summary(job, 2)->estimated && !summary(job, 1)->estimated);
    ck_assert(statistic(job, ACTIVITY_KERNEL, "solve")->estimated);
    ck_assert(!statistic(job, ACTIVITY_CALL, "MPI_Barrier")->estimated);
}
END_TEST

/* Rank 2 has one pick of 9 ms that stands for one launch, and one of 1 ms that stands for seven. */
START_TEST(a_pick_weighs_as_much_as_its_odds) {
    open_job(HOUR);
    struct builder *b = ranks[2];
    uint32_t solve = kernel_site(2, "solve");
    for (uint32_t i = 0; i < 10; i++) {
        struct command_record command = {.site = solve,
                                         .thread = 1,
                                         .queue = 1,
                                         .state = COMMAND_UNTIMED,
                                         .enter_ns = b->now_ns,
                                         .return_ns = b->now_ns};
        if (i < 2) {
            BUILDER_ADD(b, ODDS, odds, i ? 7 : 1);
            command.state = COMMAND_SAMPLED;
            command.stamps = (struct stamps){b->now_ns, b->now_ns, b->now_ns + i * 9 * MS,
                                             b->now_ns + (i ? 10 : 9) * MS};
        }
        builder_add(b, (struct record){.kind = RECORD_COMMAND, .command = command});
    }
    builder_call(b, builder_site(b, "clFinish", (struct site_record){.op = OP_WAIT}), 26 * MS, 0);
    for (int rank = 0; rank < RANKS; rank++)
        wait_until(rank, rank_barrier_site(ranks[rank], "main app.c:7", world, 0), 0, 27 * MS);
    ck_assert_str_eq(excess_text(&barrier(read_job(), 7, "0-3")->did_more.items[0]),
                     "kernel solve: ~26.0 ms against none");
}
END_TEST

START_TEST(a_window_limits_the_barriers) {
    open_job(HOUR);
    write_slow_kernel();
    options.filters.to_ns = 8 * MS;
    const struct barrier_site *site = barrier(read_job(), 7, "0-3");
    ck_assert_uint_eq(site->wait.count, 8);
    ck_assert_uint_eq(site->last_count, 8);
}
END_TEST

/* Over 1,000 s rank 1's clock gains 100 ms, a hundred times what rank 3 is late by. */
START_TEST(drift_does_not_change_who_came_last) {
    open_job(HOUR);
    for (int rank = 0; rank < RANKS; rank++) {
        uint32_t site = rank_barrier_site(ranks[rank], "main app.c:7", world, 0);
        uint64_t period_ns = 500 * MS + (rank == 1 ? 50000 : 0);
        for (uint64_t i = 0; i < 2000; i++) {
            ranks[rank]->now_ns += period_ns - (rank == 3 ? 1 : 2) * MS;
            wait_until(rank, site, i, (i + 1) * period_ns);
        }
    }
    const struct job *job = read_job();
    ck_assert_int_eq(barrier(job, 7, "0-3")->last_rank, 3);
    ck_assert_uint_eq(barrier(job, 7, "0-3")->last_count, 8000);
    int64_t end_ns = clock_shared_ns(&job->clocks[1], starts_ns[1] + 1000100 * MS);
    ck_assert_int_lt(llabs(end_ns - (int64_t)starts_ns[0] - 1000000 * MS), MS / 10);
}
END_TEST

/* The last to arrive is held up on its way out, so its call is not the shortest. */
START_TEST(one_slow_exit_does_not_hide_the_late_rank) {
    open_job(HOUR);
    for (int rank = 0; rank < RANKS; rank++) {
        uint32_t site = rank_barrier_site(ranks[rank], "main app.c:7", world, 0);
        for (uint64_t i = 0; i < 5; i++) {
            ranks[rank]->now_ns = starts_ns[rank] + i * 20 * MS + (rank == 1 ? 3 : 1) * MS;
            wait_until(rank, site, i, i * 20 * MS + (rank == 1 && i == 2 ? 15 : 4) * MS);
        }
    }
    const struct barrier_site *site = barrier(read_job(), 7, "0-3");
    ck_assert_int_eq(site->last_rank, 1);
    ck_assert_uint_eq(site->last_count, 20);
}
END_TEST

/* Ranks 0 and 2 meet, 1 and 2 meet, and 3 meets nobody. */
START_TEST(clocks_are_joined_through_other_ranks) {
    open_job(HOUR);
    for (int rank = 0; rank < 2; rank++) {
        struct ranks pair = {rank, 2, 2 - rank};
        ranks[rank ? 1 : 2]->now_ns += (rank ? 15 : 5) * MS;
        for (int member = rank; member <= 2; member += 2 - rank)
            wait_until(member, rank_barrier_site(ranks[member], "main app.c:7", pair, 1), 0,
                       10 * MS * (rank + 1));
    }
    const struct job *job = read_job();
    ck_assert_int_eq(barrier(job, 7, "0,2")->last_rank, 2);
    ck_assert_int_eq(barrier(job, 7, "1-2")->last_rank, 1);
    ck_assert_int_eq(summary(job, 1)->offset_ns, -HOUR);
    ck_assert_int_eq(summary(job, 1)->clock, CLOCK_FROM_BARRIERS);
    ck_assert_int_eq(summary(job, 3)->clock, CLOCK_FROM_CALENDAR);
}
END_TEST

START_TEST(ranks_may_enter_one_barrier_from_different_lines) {
    open_job(HOUR);
    for (int rank = 0; rank < RANKS; rank++) {
        struct builder *b = ranks[rank];
        if (rank == 0)
            builder_call(b, builder_site(b, "MPI_Recv", (struct site_record){.op = OP_MPI}), 9 * MS,
                         0);
        wait_until(rank, rank_barrier_site(b, rank ? "main app.c:9" : "main app.c:7", world, 0), 0,
                   10 * MS);
    }
    const struct barrier_site *site = barrier(read_job(), 9, "0-3");
    ck_assert_int_eq(site->last_rank, 0);
    ck_assert_str_eq(excess_text(&site->did_more.items[0]), "MPI_Recv: 9.00 ms against none");
}
END_TEST

START_TEST(missing_ranks_are_named) {
    open_job(HOUR);
    write_slow_kernel();
    remove_trace(0);
    remove_trace(3);
    const struct job *job = read_job();
    ck_assert(warned("No trace of ranks 0,3: the figures cover 2 of the job's 4 ranks."));
    ck_assert_int_eq(barrier(job, 7, "0-3")->last_rank, 2);
    ck_assert_uint_eq(barrier(job, 7, "0-3")->partial, 20);
}
END_TEST

START_TEST(a_trace_of_another_run_does_not_fill_a_gap) {
    open_job(0);
    remove_trace(3);
    ranks[3] =
        rank_open(folder, 3, RANKS,
                  &(struct process_record){.run_id = string_of("other"), .start_unix_ns = HOUR});
    ck_assert_str_eq(read_job()->missing, "3");
    ck_assert(warned("different runs") && warned("trace.3.bin"));
}
END_TEST

START_TEST(of_two_jobs_in_one_run_the_later_is_reported) {
    open_job(0);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        g_autofree char *path = g_strdup_printf("%s/again.%u.bin", folder, rank);
        struct builder *b =
            builder_open(path, &(struct process_record){.pid = 9, .start_unix_ns = HOUR});
        BUILDER_ADD(b, RANK, rank, .rank = rank, .size = RANKS);
        builder_close(b, END_EXIT);
    }
    ck_assert_uint_eq(read_job()->ranks->len, RANKS);
    ck_assert(warned("different runs"));
    for (unsigned i = 0; i < RANKS; i++)
        ck_assert_uint_eq(((struct process *)profile->processes->pdata[i])->identity.pid, 9);
}
END_TEST

START_TEST(nonsense_in_barriers_is_survived) {
    GRand *random = g_rand_new_with_seed(5);
    static const uint64_t values[] = {0, 1, 2, 1000, UINT32_MAX, INT64_MAX, UINT64_MAX};
#define ANY values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))]
    open_job(HOUR);
    for (int i = 0; i < 2000; i++) {
        struct builder *b = ranks[i % RANKS];
        struct ranks members = i % 3 ? world : (struct ranks){ANY, ANY, ANY};
        uint32_t site = rank_barrier_site(b, "main app.c:7", members, ANY);
        BUILDER_ADD(b, CALL, call, site, 1, .enter_ns = starts_ns[i % RANKS] + ANY,
                    .duration_ns = ANY, .value = ANY);
    }
    g_rand_free(random);
    const struct barrier_site *site = barrier(read_job(), 7, "0-3");
    ck_assert(site->last_rank >= 0 && site->last_rank < RANKS);
    ck_assert_uint_le(site->matched, site->wait.count);
}
END_TEST

SUITE_MAIN("ranks", statistics_name_the_extreme_ranks,
           the_late_rank_and_its_kernel_are_found_on_any_clocks,
           untimed_launches_count_as_estimates, a_pick_weighs_as_much_as_its_odds,
           a_window_limits_the_barriers, drift_does_not_change_who_came_last,
           one_slow_exit_does_not_hide_the_late_rank, clocks_are_joined_through_other_ranks,
           ranks_may_enter_one_barrier_from_different_lines, missing_ranks_are_named,
           a_trace_of_another_run_does_not_fill_a_gap, of_two_jobs_in_one_run_the_later_is_reported,
           nonsense_in_barriers_is_survived)
