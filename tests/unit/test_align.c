/* The clocks of hosts whose calls can be long without having waited. */
#include "analyzer/ranks/ranks.h"
#include "tests/support/job.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

#include <glib/gstdio.h>

#define US INT64_C(1000)
#define MS (1000 * US)
#define HOUR (3600000 * MS)

enum { RANKS = 4, WORLD = 1, SLOW_MS = 10 };

static const char *folder;
static struct builder *ranks[RANKS];
static double drift; /* of each rank's clock against the one before */

/* What a rank's clock reads so long after the job's start. */
static int64_t own_ns(int rank, int64_t ns) {
    return (rank + 1) * HOUR + ns + (int64_t)(rank * drift * (double)ns);
}

/* Each rank has a host of its own. */
static void open_job(int size) {
    static int count;
    drift = 0;
    g_mkdir(folder = scratch_path(intern_printf("%d", count++)), 0700);
    for (int rank = 0; rank < size; rank++) {
        struct process_record process = {.host = string_of(intern_printf("host%d", rank)),
                                         .start_ns = own_ns(rank, 0)};
        ranks[rank] = rank_open(folder, rank, size, &process);
        rank_communicator(ranks[rank], (struct ranks){0, size, 1}, 0);
    }
}

/* Between these two times from the job's start. */
static void call(int rank, const char *function, int64_t enter_ns, int64_t exit_ns,
                 struct message_record message) {
    ranks[rank]->now_ns = own_ns(rank, enter_ns);
    message.communicator = WORLD;
    rank_blocking_call(ranks[rank], rank_call_site(ranks[rank], function, "main app.c:5"),
                       own_ns(rank, exit_ns) - own_ns(rank, enter_ns), message);
}

/* Of any rank's clock, at any time until then. */
static int64_t largest_error_ms(int size, int64_t end_ns) {
    for (int rank = 0; rank < size; rank++) builder_close(ranks[rank], END_EXIT);
    struct profile *profile = profile_of(folder, NULL);
    int64_t largest_ns = 0;
    for (int rank = 0; rank < size; rank++)
        for (int64_t ns = 0; ns < end_ns; ns += end_ns / 100) {
            int64_t shared_ns =
                clock_shared_ns(&profile_job(profile)->clocks[rank], own_ns(rank, ns));
            largest_ns = MAX(largest_ns, llabs(shared_ns - own_ns(0, ns)));
        }
    profile_free(profile);
    return largest_ns / MS;
}

/* As with more ranks than cores. A collective can then end in two slices of the run. */
START_TEST(members_that_leave_one_by_one_cost_no_more_than_their_delays) {
    g_autoptr(GRand) random = g_rand_new_with_seed(21);
    for (int job = 0; job < 400; job++) {
        open_job(RANKS);
        int64_t times_ns[RANKS] = {0}, late_ns = g_rand_int_range(random, 100, 300) * MS;
        for (uint64_t i = 0; i < 6; i++) {
            int64_t met_ns = 0;
            for (int rank = 0; rank < RANKS; rank++) {
                if (!g_rand_int_range(random, 0, RANKS)) times_ns[rank] += late_ns;
                met_ns = MAX(met_ns, times_ns[rank]);
            }
            for (int rank = 0; rank < RANKS; rank++) {
                int64_t enter_ns = times_ns[rank];
                times_ns[rank] = met_ns + g_rand_int_range(random, 1, SLOW_MS * MS);
                call(rank, "MPI_Allreduce", enter_ns, times_ns[rank],
                     (struct message_record){MESSAGE_ALL, .number = i});
            }
        }
        ck_assert_int_le(largest_error_ms(RANKS, times_ns[0]), (RANKS - 1) * SLOW_MS);
    }
}

/* Sent at that time, and received between the other two. */
static void message(int from, int64_t sent_ns, int64_t enter_ns, int64_t exit_ns) {
    call(from, "MPI_Bsend", sent_ns, sent_ns + US,
         (struct message_record){MESSAGE_SEND, .peer = !from});
    call(!from, "MPI_Recv", enter_ns, exit_ns,
         (struct message_record){MESSAGE_RECEIVE, .peer = from});
}

/* From rank 0 to rank 1, which waits 1 ms for each. */
static void pipeline(int64_t from_ns, int64_t to_ns, int64_t period_ns) {
    for (int64_t ns = from_ns + 2 * MS; ns < to_ns; ns += period_ns)
        message(0, ns, ns - MS, ns + 200 * US);
}

/* Rank 1 waits for each request. The answer is large, and rank 0 fetches it long after. */
START_TEST(a_long_copy_is_not_taken_for_a_wait) {
    open_job(2);
    for (int64_t ns = 0; ns < 6000 * MS; ns += 1000 * MS) {
        message(0, ns + 100 * MS, ns + MS, ns + 101 * MS);
        message(1, ns + 102 * MS, ns + 900 * MS, ns + 901 * MS);
    }
    ck_assert_int_le(largest_error_ms(2, 6000 * MS), 1);
}

START_TEST(one_late_answer_does_not_outweigh_a_pipeline) {
    for (int64_t copy_ns = 2 * US; copy_ns < 100 * MS; copy_ns *= 10) {
        open_job(2);
        call(1, "MPI_Bsend", 0, US, (struct message_record){MESSAGE_SEND, .peer = 0});
        pipeline(0, 5700 * MS, 50 * MS);
        call(0, "MPI_Recv", 5700 * MS, 5700 * MS + copy_ns,
             (struct message_record){MESSAGE_RECEIVE, .peer = 1});
        pipeline(5750 * MS, 6000 * MS, 50 * MS);
        ck_assert_int_eq(largest_error_ms(2, 6000 * MS), 0);
    }
}

/* By its end the clocks are 100 ms apart. */
START_TEST(a_pipeline_follows_drift_after_one_barrier) {
    for (int sign = -1; sign <= 1; sign += 2) {
        open_job(2);
        drift = sign * 1e-4;
        for (int rank = 0; rank < 2; rank++)
            call(rank, "MPI_Barrier", 0, 100 * US, (struct message_record){MESSAGE_ALL, .peer = 0});
        pipeline(0, 1000000 * MS, 1000 * MS);
        ck_assert_int_eq(largest_error_ms(2, 1000000 * MS), 0);
    }
}

SUITE_MAIN("align", members_that_leave_one_by_one_cost_no_more_than_their_delays,
           a_long_copy_is_not_taken_for_a_wait, one_late_answer_does_not_outweigh_a_pipeline,
           a_pipeline_follows_drift_after_one_barrier)
