/* For each rule of the advice, a habit that trips it and a mended twin:
 *     advice RULE tripped|mended REPEATS
 * Both twins do the same work. Prints the nanoseconds that it took. */
#include "common.h"

#include <stdbool.h>
#include <time.h>

enum { MB = 1 << 20, INTS_PER_MB = MB / sizeof(int) };

#define WRITE(queue, buffer, blocking, at, bytes)                                                  \
    clEnqueueWriteBuffer(queue, buffer, blocking, at, bytes, host_data, 0, NULL, NULL)

static const char source[] = TICK_SOURCE
    "kernel void grind(global float *x) {\n"
    "    float v = x[get_global_id(0)];\n"
    "    for (int i = 0; i < 2000; i++) v = v * 0.5f + 1;\n"
    "    x[get_global_id(0)] = v;\n"
    "}\n"
    "kernel void stride(global int *x) {\n"
    "    for (int i = get_global_id(0); i < 1 << 22; i += get_global_size(0)) x[i] += 1;\n"
    "}\n";

static struct setup cl;
static cl_kernel tick, grind, stride;
static bool mended;
static int repeats;
static int host_data[4 * INTS_PER_MB];

static long long now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void host_work(long long length_ns) {
    long long end_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) + length_ns;
    while (now_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        for (volatile int i = 0; i < 10000; i++) continue;
}

static cl_mem argument_of(cl_kernel kernel, size_t bytes) {
    cl_mem buffer = setup_buffer(&cl, bytes);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    return buffer;
}

static void starved_device(void) {
    for (int i = 0; i < repeats; i++) {
        host_work(2000000);
        LAUNCH(cl.queue, grind, 1024, NULL); /* @starved-device */
        CHECK(mended ? clFlush(cl.queue) : clFinish(cl.queue));
    }
}

static void wait_per_launch(void) {
    for (int i = 0; i < repeats; i++) {
        LAUNCH(cl.queue, tick, 1024, NULL);
        if (!mended) CHECK(clFinish(cl.queue)); /* @wait-per-launch */
    }
}

static void read_per_launch(void) {
    cl_command_queue q = cl.queue;
    for (int i = 1; i <= repeats; i++) {
        LAUNCH(q, tick, 1024, NULL);
        if (mended && i % 100) continue;
        CHECK(clEnqueueReadBuffer(q, cl.buffer, CL_TRUE, 0, 4, host_data, 0, 0, 0)); /* @read */
    }
}

static void blocking_transfer(void) {
    cl_mem input = setup_buffer(&cl, 4 * (size_t)MB);
    cl_command_queue queue = mended ? setup_queue(&cl, 0) : cl.queue;
    for (int i = 0; i < repeats; i++) {
        CHECK(WRITE(queue, input, !mended, 0, 4 * (size_t)MB)); /* @blocking-transfer */
        LAUNCH(cl.queue, grind, 1024, NULL);
    }
    CHECK(clFinish(queue));
    if (mended) CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseMemObject(input));
}

static void small_transfers(void) {
    size_t bytes = mended ? SETUP_BUFFER_BYTES : 64;
    for (int i = 0; i < repeats; i++) {
        for (size_t at = 0; at < SETUP_BUFFER_BYTES; at += bytes)
            CHECK(WRITE(cl.queue, cl.buffer, CL_TRUE, at, bytes)); /* @small-transfers */
        LAUNCH(cl.queue, tick, 1024, NULL);
    }
}

static void short_kernel(void) {
    size_t all = 32 * (size_t)repeats, items = mended ? all / 50 : 32;
    cl_mem buffer = argument_of(tick, items * sizeof(int));
    for (size_t done = 0; done < all; done += items)
        LAUNCH(cl.queue, tick, items, NULL); /* @short-kernel */
    CHECK(clReleaseMemObject(buffer));
}

static void compiling(void) {
    for (int i = 0; i < repeats; i++) {
        if (!mended) {
            const char *text = source;
            CHECK(clReleaseKernel(tick));
            CHECK(clReleaseProgram(cl.program));
            cl.program = clCreateProgramWithSource(cl.context, 1, &text, NULL, NULL);
            CHECK(clBuildProgram(cl.program, 1, &cl.device, "", NULL, NULL)); /* @compiling */
            tick = setup_kernel(&cl, "tick");
        }
        LAUNCH(cl.queue, tick, 1024, NULL);
        CHECK(clFinish(cl.queue));
    }
}

static void round_trip(void) {
    size_t bytes = sizeof host_data, items = bytes / sizeof(int);
    cl_mem buffer = argument_of(tick, bytes);
    for (int i = 0; i < repeats; i++) {
        LAUNCH(cl.queue, tick, items, NULL);
        if (mended) {
            LAUNCH(cl.queue, tick, items, NULL);
            continue;
        }
        CHECK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, bytes, host_data, 0, NULL, NULL));
        for (size_t at = 0; at < items; at++) host_data[at] += 1;
        CHECK(WRITE(cl.queue, buffer, CL_TRUE, 0, bytes)); /* @round-trip */
    }
    CHECK(clReleaseMemObject(buffer));
}

/* Like a round trip, but each frame's input has nothing to do with the last one's result. */
static void stream(void) {
    size_t bytes = sizeof host_data;
    cl_mem buffer = argument_of(tick, bytes);
    for (int i = 0; i < repeats; i++) {
        host_work(2000000);
        CHECK(WRITE(cl.queue, buffer, CL_TRUE, 0, bytes));
        LAUNCH(cl.queue, tick, bytes / sizeof(int), NULL);
        void *result = clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL,
                                          NULL, NULL);
        host_work(2000000);
        CHECK(clEnqueueUnmapMemObject(cl.queue, buffer, result, 0, NULL, NULL));
    }
    CHECK(clReleaseMemObject(buffer));
}

static void slow_kernel(void) {
    cl_kernel kernel = mended ? tick : stride;
    cl_mem buffer = argument_of(kernel, sizeof(int) << 22);
    for (int i = 0; i < repeats; i++)
        LAUNCH(cl.queue, kernel, mended ? 1 << 22 : 1024, NULL); /* @slow-kernel */
    CHECK(clReleaseMemObject(buffer));
}

static void buffer_churn(void) {
    size_t bytes = 40 * (size_t)MB;
    cl_mem scratch = NULL;
    for (int i = 0; i < repeats; i++) {
        if (scratch && !mended) CHECK(clReleaseMemObject(scratch));
        if (!scratch || !mended)
            scratch = clCreateBuffer(cl.context, 0, bytes, NULL, NULL); /* @buffer-churn */
        CHECK(clSetKernelArg(tick, 0, sizeof(cl_mem), &scratch));
        LAUNCH(cl.queue, tick, bytes / sizeof(int), NULL);
        CHECK(clFinish(cl.queue));
    }
    CHECK(clReleaseMemObject(scratch));
}

static void leak(void) {
    for (int i = 0; i < repeats; i++) {
        cl_mem buffer = clCreateBuffer(cl.context, 0, MB, NULL, NULL); /* @leak */
        if (mended) CHECK(clReleaseMemObject(buffer));
    }
}

static void work_group(void) {
    size_t all = 960, group = mended ? 32 : 3;
    cl_command_queue q = cl.queue;
    for (int i = 0; i < repeats; i++)
        CHECK(clEnqueueNDRangeKernel(q, grind, 1, 0, &all, &group, 0, 0, 0)); /* @work-group */
}

static void well_written(void) {
    CHECK(WRITE(cl.queue, cl.buffer, CL_TRUE, 0, SETUP_BUFFER_BYTES));
    for (int i = 0; i < repeats; i++) LAUNCH(cl.queue, grind, 1024, NULL);
    CHECK(clEnqueueReadBuffer(cl.queue, cl.buffer, CL_TRUE, 0, 4, host_data, 0, NULL, NULL));
}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    {"starved-device", starved_device},
    {"wait-per-launch", wait_per_launch},
    {"blocking-transfer", blocking_transfer},
    {"small-transfers", small_transfers},
    {"short-kernel", short_kernel},
    {"compiling", compiling},
    {"round-trip", round_trip},
    {"slow-kernel", slow_kernel},
    {"buffer-churn", buffer_churn},
    {"leak", leak},
    {"work-group", work_group},
    {"read-per-launch", read_per_launch},
    {"stream", stream},
    {"well-written", well_written},
};

int main(int argc, char **argv) {
    REQUIRE(argc == 4);
    size_t chosen = 0;
    while (strcmp(cases[chosen].name, argv[1]) != 0)
        REQUIRE(++chosen < sizeof cases / sizeof *cases);
    mended = strcmp(argv[2], "mended") == 0;
    repeats = (int)strtol(argv[3], NULL, 10);
    cl = setup_open(source);
    tick = setup_kernel(&cl, "tick");
    grind = setup_kernel(&cl, "grind");
    stride = setup_kernel(&cl, "stride");

    long long start_ns = now_ns(CLOCK_MONOTONIC);
    cases[chosen].run();
    CHECK(clFinish(cl.queue));
    printf("%lld\n", now_ns(CLOCK_MONOTONIC) - start_ns);

    CHECK(clReleaseKernel(tick));
    CHECK(clReleaseKernel(grind));
    CHECK(clReleaseKernel(stride));
    setup_close(&cl);
    return 0;
}
