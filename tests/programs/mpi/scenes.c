/* Jobs of four ranks in which it is known who is late. The argument names the scene. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 3, LATE_US = 120000 };
static int rank;

static void be_late(int who) {
    if (rank == who) usleep(LATE_US);
}

static void world(void) {
    for (int i = 0; i < ROUNDS; i++) {
        be_late(2);
        MPI_Barrier(MPI_COMM_WORLD); /* @first */
        be_late(1);
        MPI_Barrier(MPI_COMM_WORLD); /* @second */
    }
}

/* The halves meet at one line, but not equally often. */
static void split(void) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    for (int i = 0; i < ROUNDS + rank % 2; i++) {
        be_late(rank % 2 ? 1 : 2);
        MPI_Barrier(half); /* @half */
    }
    MPI_Comm_free(&half);
}

static void inter(void) {
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 7, &both);
    for (int i = 0; i < ROUNDS; i++) {
        be_late(3);
        MPI_Barrier(both); /* @inter */
    }
}

/* Handles are reused, and every copy has the members of the world. */
static void copies(void) {
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Comm first, second;
        MPI_Request request;
        MPI_Comm_idup(MPI_COMM_WORLD, &first, &request);
        MPI_Comm_dup(MPI_COMM_WORLD, &second);
        for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        be_late(3);
        MPI_Barrier(first); /* @first-copy */
        be_late(0);
        MPI_Barrier(second); /* @second-copy */
        MPI_Comm_free(&first);
        MPI_Comm_free(&second);
    }
}

static void *side_thread(void *comm) {
    be_late(1);
    MPI_Barrier(*(MPI_Comm *)comm); /* @side-thread */
    return NULL;
}

/* Two communicators with equal members, which ranks 1 and 2 reach in opposite orders. */
static void threads(void) {
    MPI_Comm first, second;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &first);
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &second);
    pthread_t side;
    pthread_create(&side, NULL, side_thread, &first);
    be_late(2);
    MPI_Barrier(second); /* @main-thread */
    pthread_join(side, NULL);
}

static void refused(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int class = 0;
    MPI_Error_class(MPI_Barrier(MPI_COMM_NULL), &class);
    if (rank == 0) printf("%s\n", class == MPI_ERR_COMM ? "MPI_ERR_COMM" : "other");
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 3 ends the job while the others wait for it. */
static void end_early(void (*end)(void)) {
    world();
    if (rank == 3) {
        sleep(1);
        end();
    }
    MPI_Barrier(MPI_COMM_WORLD); /* @never-left */
}

static void call_abort(void) {
    MPI_Abort(MPI_COMM_WORLD, 9);
}

static void die(void) {
    raise(SIGKILL);
}

int main(int argc, char **argv) {
    const char *scene = argc > 1 ? argv[1] : "";
    int level = strcmp(scene, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!strcmp(scene, "world")) world();
    if (!strcmp(scene, "split")) split();
    if (!strcmp(scene, "inter")) inter();
    if (!strcmp(scene, "copies")) copies();
    if (!strcmp(scene, "threads")) threads();
    if (!strcmp(scene, "refused")) refused();
    if (!strcmp(scene, "abort")) end_early(call_abort);
    if (!strcmp(scene, "killed")) end_early(die);
    return MPI_Finalize();
}
