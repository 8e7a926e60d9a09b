/* alone SCENE: one rank that sends to itself. */
#include "clprof.h"

#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 2000 };

static int out[2];

static MPI_Request post_receive(int tag) {
    static _Thread_local int in[64];
    MPI_Request request;
    MPI_Irecv(&in[tag % 64], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &request);
    return request;
}

static void send_one(int tag) {
    MPI_Send(out, 1, MPI_INT, 0, tag, MPI_COMM_WORLD);
}

static void exchange(int tag, int times) {
    for (int i = 0; i < times; i++) {
        MPI_Request request = post_receive(tag);
        send_one(tag);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void spin(void) {}

static void nap(void) {
    usleep(200);
}

static void work(void) {
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + 100e-6;
         seconds(CLOCK_THREAD_CPUTIME_ID) < end;) {
    }
}

/* Polls in vain for 0.2 s, and prints the number of polls. */
static void poll_with(void (*between)(void)) {
    MPI_Request requests[] = {post_receive(1), post_receive(2)};
    int flag, index, rounds = 0;
    for (double end = seconds(CLOCK_MONOTONIC) + 0.2; seconds(CLOCK_MONOTONIC) < end; rounds++) {
        MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
        MPI_Testany(2, requests, &index, &flag, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 3, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        between();
    }
    PMPI_Send(out, 1, MPI_INT, 0, 1, MPI_COMM_WORLD); /* unseen, as if from another rank */
    MPI_Testany(2, requests, &index, &flag, MPI_STATUS_IGNORE);
    assert(flag);
    send_one(2);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    printf("%d\n", rounds);
}

static void *poll_in_vain(void *unused) {
    int flag;
    for (double end = seconds(CLOCK_MONOTONIC) + 0.2; seconds(CLOCK_MONOTONIC) < end;)
        MPI_Iprobe(0, 3, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    return unused;
}

static void *exchange_by_wildcard(void *tag) {
    for (int i = 0, in; i < ROUNDS; i++) {
        MPI_Request requests[2];
        MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, *(int *)tag, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, 1, MPI_INT, 0, *(int *)tag, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void on_threads(void *(*routine)(void *), int count) {
    pthread_t threads[THREADS];
    int tags[THREADS] = {0, 1, 2, 3};
    for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, routine, &tags[i]);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

static void pauses(void) {
    MPI_Request from_before = post_receive(2);
    for (int i = 1; i <= 2; i++) {
        exchange(1, 1);
        clprof_pause();
        exchange(1, 1000 * i);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Allreduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (i == 2) send_one(2), MPI_Wait(&from_before, MPI_STATUS_IGNORE);
        MPI_Request from_within = post_receive(3);
        clprof_resume();
        send_one(3);
        MPI_Wait(&from_within, MPI_STATUS_IGNORE);
    }
    MPI_Allreduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void many_tags_in_a_pause(void) {
    clprof_pause();
    for (int tag = 0; tag < 20000; tag++) exchange(tag, 1);
    clprof_resume();
    exchange(0, 1);
}

/* See bad_disk.c. */
static void through_a_stall(void) {
    exchange(1, 250000);
    while (access("hang-begun", F_OK) == 0 && access("hang-over", F_OK) != 0) usleep(10000);
    usleep(300000);
    exchange(1, 1);
}

static void dropped_handles(void) {
    for (int i = 0; i < 40000; i++) {
        MPI_Request request = post_receive(1), dropped;
        MPI_Isend(out, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &dropped);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void truncated(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Request request;
    int in;
    MPI_Isend(out, 2, MPI_INT, 0, 1, MPI_COMM_WORLD, &request);
    assert(MPI_Recv(&in, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    const char *scene = argv[1];
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (strcmp(scene, "spin") == 0) poll_with(spin);
    if (strcmp(scene, "nap") == 0) poll_with(nap);
    if (strcmp(scene, "work") == 0) poll_with(work);
    if (strcmp(scene, "in-vain") == 0) on_threads(poll_in_vain, 1);
    if (strcmp(scene, "threads") == 0) on_threads(exchange_by_wildcard, THREADS);
    if (strcmp(scene, "pauses") == 0) pauses();
    if (strcmp(scene, "tags") == 0) many_tags_in_a_pause();
    if (strcmp(scene, "dropped") == 0) dropped_handles();
    if (strcmp(scene, "truncated") == 0) truncated();
    if (strcmp(scene, "stalled") == 0) through_a_stall();
    if (strcmp(scene, "exchange") == 0) exchange(1, (int)strtol(argv[2], NULL, 10));
    return MPI_Finalize();
}
