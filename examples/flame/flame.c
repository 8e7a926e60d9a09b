/* Heat spreads over a plate, and a band of it burns. Each MPI rank has a strip of rows.
 *
 *     mpirun -n 4 flame             strips of equal height: one rank gets the whole band
 *     mpirun -n 4 flame balanced    strips of equal cost, with the same result
 *
 * docs/mpi.md shows how clprof finds the difference. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 256, HEIGHT = 512, STEPS = 60, ROW_BYTES = WIDTH * sizeof(float) };
enum { BAND_FIRST = 272, BAND_END = 368 };
enum { BAND_COST = 200 }; /* a burning row costs this many others */

static const char *source =
    "kernel void diffuse(global const float *in, global float *out) {\n"
    "    int x = get_global_id(0), width = get_global_size(0);\n"
    "    int at = (get_global_id(1) + 1) * width + x;\n"
    "    float around = in[at - width] + in[at + width] + in[at - (x > 0)]\n"
    "                 + in[at + (x < width - 1)];\n"
    "    out[at] = 0.2f * (in[at] + around);\n"
    "}\n"
    "kernel void react(global float *heat, int band_first, int band_end) {\n"
    "    int y = get_global_id(1), at = (y + 1) * get_global_size(0) + get_global_id(0);\n"
    "    if (y < band_first || y >= band_end) return;\n"
    "    float t = heat[at];\n"
    "    for (int i = 0; i < 40; i++) /* the chemistry is stiff, so its steps are small */\n"
    "        t += 0.01f * (1 - t) * (t + 0.1f) / (1 + t * t);\n"
    "    heat[at] = t;\n"
    "}\n";

/* The buffers have one more row above and below, which mirror the neighbours'. */
struct strip {
    int first, rows, above, below;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel diffuse, react;
    cl_mem now, next;
};

static void check(cl_int error, const char *what) {
    if (error == CL_SUCCESS) return;
    fprintf(stderr, "flame: %s failed with %d\n", what, error);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static int row_cost(int row, int balanced) {
    return balanced && row >= BAND_FIRST && row < BAND_END ? BAND_COST : 1;
}

static int first_row(int rank, int size, int balanced) {
    long total = 0, before = 0;
    for (int row = 0; row < HEIGHT; row++) total += row_cost(row, balanced);
    int row = 0;
    while (before < total * rank / size) before += row_cost(row++, balanced);
    return row;
}

static void set_up(struct strip *strip, int rank) {
    cl_platform_id platform;
    cl_device_id devices[16];
    cl_uint count = 1;
    cl_int error;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices, &count), "finding a device");
    cl_device_id device = devices[rank % (count < 16 ? count : 16)];
    strip->context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "creating a context");
    strip->queue = clCreateCommandQueue(strip->context, device, 0, &error);
    check(error, "creating a queue");
    strip->program = clCreateProgramWithSource(strip->context, 1, &source, NULL, &error);
    check(clBuildProgram(strip->program, 1, &device, "", NULL, NULL), "building");
    strip->diffuse = clCreateKernel(strip->program, "diffuse", &error);
    strip->react = clCreateKernel(strip->program, "react", &error);

    size_t bytes = (size_t)(strip->rows + 2) * ROW_BYTES;
    void *cold = calloc(1, bytes);
    strip->now = clCreateBuffer(strip->context, CL_MEM_COPY_HOST_PTR, bytes, cold, &error);
    strip->next = clCreateBuffer(strip->context, CL_MEM_COPY_HOST_PTR, bytes, cold, &error);
    free(cold);
    check(error, "allocating");
}

static void read_row(const struct strip *strip, int row, float *values) {
    check(clEnqueueReadBuffer(strip->queue, strip->now, CL_TRUE, (size_t)row * ROW_BYTES, ROW_BYTES,
                              values, 0, NULL, NULL),
          "reading");
}

static void pass_row(const struct strip *strip, int own_row, int to, int halo_row, int from) {
    float out[WIDTH], in[WIDTH] = {0};
    read_row(strip, own_row, out);
    MPI_Sendrecv(out, WIDTH, MPI_FLOAT, to, 0, in, WIDTH, MPI_FLOAT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    check(clEnqueueWriteBuffer(strip->queue, strip->now, CL_TRUE, (size_t)halo_row * ROW_BYTES,
                               ROW_BYTES, in, 0, NULL, NULL),
          "writing");
}

static void exchange_halos(const struct strip *strip) {
    MPI_Barrier(MPI_COMM_WORLD); /* so that waiting for a slow rank is not taken for messaging */
    pass_row(strip, 1, strip->above, strip->rows + 1, strip->below);
    pass_row(strip, strip->rows, strip->below, 0, strip->above);
}

static void step(struct strip *strip) {
    size_t cells[] = {WIDTH, strip->rows};
    int band_first = BAND_FIRST - strip->first, band_end = BAND_END - strip->first;
    clSetKernelArg(strip->diffuse, 0, sizeof(cl_mem), &strip->now);
    clSetKernelArg(strip->diffuse, 1, sizeof(cl_mem), &strip->next);
    clSetKernelArg(strip->react, 0, sizeof(cl_mem), &strip->next);
    clSetKernelArg(strip->react, 1, sizeof band_first, &band_first);
    clSetKernelArg(strip->react, 2, sizeof band_end, &band_end);
    check(clEnqueueNDRangeKernel(strip->queue, strip->diffuse, 2, NULL, cells, NULL, 0, NULL, NULL),
          "diffusing");
    check(clEnqueueNDRangeKernel(strip->queue, strip->react, 2, NULL, cells, NULL, 0, NULL, NULL),
          "reacting");
    check(clFinish(strip->queue), "waiting");
    cl_mem previous = strip->now;
    strip->now = strip->next;
    strip->next = previous;
}

static double total_heat(const struct strip *strip) {
    double own = 0, all = 0;
    for (int row = 1; row <= strip->rows; row++) {
        float values[WIDTH];
        read_row(strip, row, values);
        for (int x = 0; x < WIDTH; x++) own += values[x];
    }
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

static void tear_down(const struct strip *strip) {
    clReleaseMemObject(strip->now);
    clReleaseMemObject(strip->next);
    clReleaseKernel(strip->diffuse);
    clReleaseKernel(strip->react);
    clReleaseProgram(strip->program);
    clReleaseCommandQueue(strip->queue);
    clReleaseContext(strip->context);
}

int main(int argc, char **argv) {
    int rank, size, balanced = argc > 1 && strcmp(argv[1], "balanced") == 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    check(size <= BAND_END - BAND_FIRST ? CL_SUCCESS : CL_INVALID_VALUE, "giving each rank a row");
    struct strip strip = {.first = first_row(rank, size, balanced),
                          .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                          .below = rank < size - 1 ? rank + 1 : MPI_PROC_NULL};
    strip.rows = first_row(rank + 1, size, balanced) - strip.first;
    set_up(&strip, rank);
    for (int i = 0; i < STEPS; i++) {
        step(&strip);
        exchange_halos(&strip);
    }
    double heat = total_heat(&strip);
    if (rank == 0) printf("heat after %d steps: %.1f\n", STEPS, heat);
    tear_down(&strip);
    return MPI_Finalize();
}
