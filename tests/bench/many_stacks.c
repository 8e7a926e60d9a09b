/* launch_storm for a tracer's caches: no two launches in a row share a stack or a kernel.
 *
 *   many_stacks LAUNCHES STACKS KERNELS FRAMES [wait]
 *
 * Each launch descends through at least FRAMES frames, on one of STACKS paths (up to 1,024) that
 * all end at the same depth. With `wait`, it has the last one's event in its wait list, and is
 * followed by a clFinish. The last line is the wall time per launch. */
#include "common.h"

#include <time.h>

enum { CHOICES = 5, MAX_KERNELS = 100, BATCH = 100 };

static struct setup cl;
static cl_kernel kernel;
static int waits;

__attribute__((always_inline)) static inline void launch(void) {
    static cl_event last;
    cl_event own = NULL;
    CHECK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){1}, NULL, last != NULL,
                                 last ? &last : NULL, waits ? &own : NULL));
    if (waits) CHECK(clFinish(cl.queue));
    if (last) CHECK(clReleaseEvent(last));
    last = own;
}

typedef void step(unsigned path, int left);
static step *const steps[4];

/* The innermost steps are chosen by two bits of the path each. */
#define STEP(name)                                                                                 \
    FRAME static void name(unsigned path, int left) {                                              \
        if (left == 0)                                                                             \
            launch();                                                                              \
        else                                                                                       \
            steps[left > CHOICES ? 0 : path >> 2 * (left - 1) & 3](path, left - 1);                \
        __asm__ volatile("# " #name ::: "memory");                                                 \
    }
STEP(north)
STEP(east)
STEP(south)
STEP(west)
static step *const steps[4] = {north, east, south, west};

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    REQUIRE(argc >= 5);
    waits = argc > 5;
    long launches = atol(argv[1]), stacks = atol(argv[2]), count = atol(argv[3]);
    int frames = atoi(argv[4]);
    REQUIRE(count >= 1 && count <= MAX_KERNELS && stacks >= 1 && frames > CHOICES);

    static char source[MAX_KERNELS * 64];
    for (long i = 0; i < count; i++)
        sprintf(source + strlen(source), "kernel void k%ld(global int *x) { *x += 1; }\n", i);
    cl = setup_open(source);
    cl_kernel kernels[MAX_KERNELS];
    for (long i = 0; i < count; i++) {
        char name[24];
        sprintf(name, "k%ld", i);
        kernels[i] = setup_kernel(&cl, name);
    }

    double start_ns = now_ns();
    for (long i = 0; i < launches; i++) {
        kernel = kernels[i % count];
        north((unsigned)(i % stacks), frames - 1);
        if (i % BATCH == BATCH - 1) CHECK(clFinish(cl.queue));
    }
    CHECK(clFinish(cl.queue));
    printf("%.1f ns per launch\n", (now_ns() - start_ns) / (double)launches);
    return 0;
}
