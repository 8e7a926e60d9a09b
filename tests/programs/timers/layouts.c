/* Two components that launch the same kernel, and two threads of one name. With an argument it uses
 * regions; under MPI rank R launches R more times. */
#include "common.h"

#include <clprof.h>
#include <pthread.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static struct setup cl;
static cl_kernel halo, copy;
static int with_regions;

static FRAME void exchange(int launches) {
    if (with_regions) clprof_begin("halo");
    for (int i = 0; i < launches; i++) LAUNCH(cl.queue, halo, 1, NULL);
    if (with_regions) clprof_end("halo");
    KEEP_FRAME();
}

static FRAME void ocean(int launches) {
    if (with_regions) clprof_begin("ocean");
    exchange(launches);
    LAUNCH(cl.queue, copy, 1, NULL);
    CHECK(clEnqueueCopyBuffer(cl.queue, cl.buffer, cl.buffer, 0, 2048, 2048, 0, NULL, NULL));
    if (with_regions) clprof_end("ocean");
    KEEP_FRAME();
}

static FRAME void ice(void) {
    if (with_regions) clprof_begin("ice");
    exchange(2);
    if (with_regions) clprof_end("ice");
    KEEP_FRAME();
}

static pthread_barrier_t both_alive;

static FRAME void *worker(void *launches) {
    for (int i = 0; i < *(int *)launches; i++) LAUNCH(cl.queue, copy, 1, NULL);
    pthread_barrier_wait(&both_alive);
    return NULL;
}

int main(int argc, char **argv) {
    int rank = 0, launches[] = {1, 5};
    pthread_t threads[2];
    with_regions = argc > 1;
#ifdef WITH_MPI
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    cl = setup_open("kernel void halo(global int *x) { /* sim_ns=2000000 */ }\n"
                    "kernel void copy(global int *x) { /* sim_ns=500000 */ }\n");
    halo = setup_kernel(&cl, "halo");
    copy = setup_kernel(&cl, "copy");
    ocean(3 + rank);
    ice();
    pthread_barrier_init(&both_alive, NULL, 2);
    for (int i = 0; i < 2; i++) REQUIRE(!pthread_create(&threads[i], NULL, worker, &launches[i]));
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    CHECK(clFinish(cl.queue));
    if (with_regions) clprof_begin(argv[1]);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
