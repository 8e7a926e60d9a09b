/* random_program SEED THREADS [SUBJECT=FACTOR...]: a random program for the simulated driver, over
 * several queues, threads and ranks. It really makes the changes, whose subjects are kernel:k0 to
 * kernel:k3, transfer:write, transfer:read, host:prepare, host:inspect, region:sum and
 * wait:pause_for.
 *
 * All threads go through one list of steps and take their own. A step needs only earlier ones. */
#include "common.h"

#include <clprof.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { STEPS = 400, MAX_THREADS = 3, QUEUES = 3, KERNELS = 4, RECENT = 6, MAX_BYTES = 1 << 16 };
enum { BYTES_PER_MS = 1000 }; /* as SIM_BYTES_PER_NS=0.001 makes it */

enum kind {
    KERNEL,
    WRITE,
    READ,
    PREPARE,
    INSPECT,
    SUM,
    PAUSE,
    AWAIT,
    MARKER,
    BARRIER,
    SIGNAL,
    MESSAGE,
    REDUCE
};

static const enum kind kinds[] = {KERNEL, KERNEL, KERNEL, KERNEL,  KERNEL,  KERNEL,  KERNEL, KERNEL,
                                  WRITE,  WRITE,  READ,   PREPARE, PREPARE, INSPECT, SUM,    PAUSE,
                                  AWAIT,  AWAIT,  MARKER, BARRIER, SIGNAL,  MESSAGE, REDUCE};

static struct step {
    enum kind kind;
    int rank, thread, queue, kernel, listed, choice;
    double ms;
    cl_event signal;
} steps[STEPS];

struct worker {
    int thread;
    cl_command_queue queues[QUEUES]; /* the last is out of order */
    cl_kernel kernels[KERNELS];
    cl_event recent[RECENT];
    int count;
};

static struct setup cl;
static cl_mem buffer;
static char **changes;
static int rank, size;

static int below(int limit) {
    return (int)(random() % limit);
}

static double factor_of(const char *subject) {
    for (char **change = changes; *change; change++)
        if (strncmp(*change, subject, strlen(subject)) == 0)
            return strtod(strchr(*change, '=') + 1, NULL);
    return 1;
}

static inline void pass(double ms) {
    if (ms > 0) nanosleep(&(struct timespec){.tv_nsec = (long)(ms * 1e6)}, NULL);
    KEEP_FRAME();
}

FRAME static void prepare(double ms) {
    pass(ms * factor_of("host:prepare"));
}

FRAME static void inspect(double ms) {
    pass(ms * factor_of("host:inspect"));
}

FRAME static void sum(double ms) {
    clprof_begin("sum");
    pass(ms * factor_of("region:sum"));
    clprof_end("sum");
}

FRAME static void pause_for(cl_command_queue queue) {
    if (factor_of("wait:pause_for") != 0) CHECK(clFinish(queue));
}

static void remember(struct worker *worker, cl_event event) {
    cl_event *place = &worker->recent[worker->count++ % RECENT];
    if (worker->count > RECENT) CHECK(clReleaseEvent(*place));
    *place = event;
}

static void enqueue(struct worker *worker, const struct step *step, cl_uint count,
                    const cl_event *list) {
    static char data[MAX_THREADS][MAX_BYTES];
    cl_command_queue queue = worker->queues[step->queue];
    cl_event event;
    char subject[32];
    snprintf(subject, sizeof subject, "kernel:k%d", step->kernel);
    cl_ulong ns = (cl_ulong)(step->ms * 1e6 * factor_of(subject));
    size_t items = 1,
           bytes = 1 + (size_t)(step->ms * BYTES_PER_MS *
                                factor_of(step->kind == READ ? "transfer:read" : "transfer:write"));
    CHECK(clSetKernelArg(worker->kernels[step->kernel], 0, sizeof ns, &ns));
    CHECK(step->kind == KERNEL ? clEnqueueNDRangeKernel(queue, worker->kernels[step->kernel], 1,
                                                        NULL, &items, NULL, count, list, &event)
          : step->kind == WRITE
              ? clEnqueueWriteBuffer(queue, buffer, step->choice % 4 == 0, 0, bytes,
                                     data[worker->thread], count, list, &event)
          : step->kind == READ   ? clEnqueueReadBuffer(queue, buffer, step->choice % 2, 0, bytes,
                                                       data[worker->thread], count, list, &event)
          : step->kind == MARKER ? clEnqueueMarkerWithWaitList(queue, count, list, &event)
                                 : clEnqueueBarrierWithWaitList(queue, count, list, &event));
    remember(worker, event);
}

static void take(struct worker *worker, const struct step *step) {
    cl_event list[2];
    cl_uint count = worker->count ? step->listed : 0;
    for (cl_uint i = 0; i < count; i++)
        list[i] =
            worker->recent[(step->choice + i) % (worker->count < RECENT ? worker->count : RECENT)];
    switch (step->kind) {
    case PREPARE: return prepare(step->ms);
    case INSPECT: return inspect(step->ms);
    case SUM: return sum(step->ms);
    case PAUSE: return pause_for(worker->queues[step->queue]);
    case AWAIT: return CHECK(count ? clWaitForEvents(count, list) : CL_SUCCESS);
    case SIGNAL: return CHECK(clSetUserEventStatus(step->signal, CL_COMPLETE));
    default: return enqueue(worker, step, count, count ? list : NULL);
    }
}

static void communicate(const struct step *step) {
    int value = 0, to = (step->rank + 1) % size;
    if (step->kind == REDUCE && step->choice % 3 == 0)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (step->kind == MESSAGE && rank == step->rank)
        MPI_Send(&value, 1, MPI_INT, to, 0, MPI_COMM_WORLD);
    if (step->kind == MESSAGE && rank == to)
        MPI_Recv(&value, 1, MPI_INT, step->rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void *work(void *data) {
    struct worker *worker = data;
    for (const struct step *step = steps; step < steps + STEPS; step++) {
        if (step->kind >= MESSAGE) {
            if (size > 1 && !worker->thread) communicate(step);
        } else if (step->rank == rank && step->thread == worker->thread) {
            take(worker, step);
        } else if (step->rank == rank && step->kind == SIGNAL) {
            CHECK(clRetainEvent(step->signal));
            remember(worker, step->signal);
        }
    }
    for (int i = 0; i < QUEUES; i++) CHECK(clFinish(worker->queues[i]));
    return NULL;
}

static void open_worker(struct worker *worker, int thread) {
    *worker = (struct worker){.thread = thread};
    for (int i = 0; i < QUEUES; i++)
        worker->queues[i] =
            setup_queue(&cl, i == QUEUES - 1 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    for (int i = 0; i < KERNELS; i++)
        worker->kernels[i] = clCreateKernel(cl.program, (char[]){'k', (char)('0' + i), 0}, NULL);
}

int main(int argc, char **argv) {
    REQUIRE(argc >= 3);
    int threads = (int)strtol(argv[2], NULL, 10), provided;
    REQUIRE(threads >= 1 && threads <= MAX_THREADS);
    changes = argv + 3;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    cl = setup_open("kernel void k0(ulong sim_ns) {} kernel void k1(ulong sim_ns) {}\n"
                    "kernel void k2(ulong sim_ns) {} kernel void k3(ulong sim_ns) {}\n");
    buffer = setup_buffer(&cl, MAX_BYTES);
    srandom((unsigned)strtol(argv[1], NULL, 10));
    for (struct step *step = steps; step < steps + STEPS; step++) {
        step->kind = kinds[below(sizeof kinds / sizeof *kinds)];
        step->rank = below(size);
        step->thread = below(threads);
        step->queue = below(QUEUES);
        step->kernel = below(KERNELS);
        step->listed = below(3);
        step->choice = below(1000);
        step->ms = 2 + below(18000) / 1000.0;
        if (step->kind == SIGNAL) step->signal = clCreateUserEvent(cl.context, NULL);
    }
    struct worker workers[MAX_THREADS];
    pthread_t ids[MAX_THREADS];
    for (int i = 0; i < threads; i++) open_worker(&workers[i], i);
    for (int i = 1; i < threads; i++)
        REQUIRE(pthread_create(&ids[i], NULL, work, &workers[i]) == 0);
    work(&workers[0]);
    for (int i = 1; i < threads; i++) pthread_join(ids[i], NULL);
    return MPI_Finalize();
}
