/* A program whose speed and habits the environment sets, for `clprof-report compare`.
 * The simulated driver takes the times of k0, k1... from SIM_KERNEL_NS, and those of `stage` from
 * its argument. */
#include "common.h"

enum { MAX_KERNELS = 128, MAX_BYTES = 1 << 16 };

static size_t setting(const char *name, size_t usual) {
    const char *value = getenv(name);
    return value ? strtoul(value, NULL, 10) : usual;
}

static void set_time(cl_kernel kernel, cl_ulong time_ns) {
    CHECK(clSetKernelArg(kernel, 1, sizeof time_ns, &time_ns));
}

FRAME static void warm_up(const struct setup *cl, cl_kernel stage) {
    set_time(stage, setting("GATE_WARM_UP_NS", 10000));
    LAUNCH(cl->queue, stage, 64, NULL);
}

FRAME static void interior(const struct setup *cl, cl_kernel stage) {
    size_t cold = setting("GATE_COLD_LAUNCHES", 0);
    for (size_t i = 0; i < setting("GATE_INTERIOR", 100); i++) {
        set_time(stage, i < cold ? 1000000 : setting("GATE_INTERIOR_NS", 10000));
        LAUNCH(cl->queue, stage, 64, NULL); /* @interior */
    }
}

FRAME static void boundary(const struct setup *cl, cl_kernel stage) {
    for (size_t i = 0; i < 6; i++) {
        size_t small = i % 2;
        set_time(stage,
                 small ? setting("GATE_SMALL_NS", 1000) : setting("GATE_BOUNDARY_NS", 10000));
        LAUNCH(cl->queue, stage, setting("GATE_EDGE", 64) >> (3 * small), NULL); /* @boundary */
    }
}

FRAME static void move_data(const struct setup *cl) {
    static const char data[MAX_BYTES];
    cl_int status;
    cl_mem buffer = setup_buffer(cl, setting("GATE_BUFFER_BYTES", MAX_BYTES));
    size_t size = setting("GATE_WRITE_BYTES", 1000);
    CHECK(clEnqueueWriteBuffer(cl->queue, buffer, 1, 0, size, data, 0, NULL, NULL)); /* @write */
    CHECK(clReleaseMemObject(buffer));
    size = setting("GATE_LEAK_BYTES", 0);
    if (size > 0) clCreateBuffer(cl->context, CL_MEM_READ_WRITE, size, NULL, &status); /* @leak */
    KEEP_FRAME();
}

FRAME static void launch_numbered(const struct setup *cl, size_t number) {
    char name[32];
    snprintf(name, sizeof name, "k%zu", number);
    cl_kernel kernel = setup_kernel(cl, name);
    for (size_t i = setting("GATE_LAUNCHES", 20); i > 0; i--)
        LAUNCH(cl->queue, kernel, 1024, NULL); /* @numbered */
    CHECK(clFinish(cl->queue));
    CHECK(clReleaseKernel(kernel));
}

int main(void) {
    size_t first = setting("GATE_FIRST", 0);
    size_t end = first + setting("GATE_KERNELS", 2);
    REQUIRE(end <= MAX_KERNELS);
    char *source = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&source, &size);
    fputs("kernel void stage(global int *x, ulong sim_ns) {}\n", text);
    for (size_t i = first; i < end; i++) {
        fprintf(text,
                "kernel void k%zu(global uint *x) {\n"
                "    uint v = x[get_global_id(0)];\n"
                "    for (int i = 0; i < %zu; i++) v = (v ^ v >> 3) * 7 + 1;\n"
                "    x[get_global_id(0)] = v;\n"
                "}\n",
                i, setting(i == 0 ? "GATE_K0_ROUNDS" : "GATE_ROUNDS", 100));
    }
    fclose(text);
    struct setup cl = setup_open(source);
    free(source);

    for (size_t i = first; i < end; i++) launch_numbered(&cl, i);
    if (setting("GATE_STAGE", 1)) {
        cl_kernel stage = setup_kernel(&cl, "stage");
        warm_up(&cl, stage);
        interior(&cl, stage);
        boundary(&cl, stage);
        CHECK(clReleaseKernel(stage));
    }
    move_data(&cl);
    if (setting("GATE_ABORT", 0)) abort();
    setup_close(&cl);
    return 0;
}
