/* Heat spreading from a hot spot in a square plate whose edges are kept cold.
 *
 *   heat [cells along one side = 512] [time steps = 20]
 *
 * Each step is implicit: it solves (1 - r laplacian) next = now by conjugate gradients. The program
 * knows nothing of clprof, and has the habits of a first version: the host waits for every dot
 * product, and the whole plate is read back after each step to find one number. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PARTIAL_SUMS = 256, MAX_ITERATIONS = 500, MAX_SIDE = 8192 };
static const float DIFFUSION = 8;     /* r: diffusivity times the step, over the cell's area */
static const double TOLERANCE = 1e-4; /* of the residual, relative to the first */

static const char *source =
    "kernel void stencil(global float *y, global const float *x, float r) {\n"
    "    int i = get_global_id(0), j = get_global_id(1), n = get_global_size(0), at = j * n + i;\n"
    "    float around = (i > 0 ? x[at - 1] : 0) + (i < n - 1 ? x[at + 1] : 0) +\n"
    "                   (j > 0 ? x[at - n] : 0) + (j < n - 1 ? x[at + n] : 0);\n"
    "    y[at] = x[at] + r * (4 * x[at] - around);\n"
    "}\n"
    "kernel void axpby(global float *y, global const float *x, float a, float b) {\n"
    "    int i = get_global_id(0);\n"
    "    y[i] = a * x[i] + b * y[i];\n"
    "}\n"
    "kernel void partial_dot(global float *sums, global const float *x, global const float *y,\n"
    "                        int cells) {\n"
    "    int part = get_global_id(0), length = (cells - 1) / get_global_size(0) + 1;\n"
    "    float sum = 0;\n"
    "    for (int i = part * length; i < min(cells, (part + 1) * length); i++)\n"
    "        sum += x[i] * y[i];\n"
    "    sums[part] = sum;\n"
    "}\n";

static size_t side, cells;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel stencil, axpby, partial_dot;
static cl_mem plate, residual, direction, product, sums;

static void check(cl_int status, const char *what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "heat: %s failed with error %d\n", what, status);
    exit(EXIT_FAILURE);
}

#define CHECK(call) check(call, #call)
#define SET(kernel, index, value) CHECK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

/* The first GPU of any platform, or else the first device. */
static cl_device_id choose_device(void) {
    enum { MAX_PLATFORMS = 16 };
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    cl_device_id device;
    CHECK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
    for (int t = 0; t < 2; t++)
        for (cl_uint p = 0; p < count && p < MAX_PLATFORMS; p++)
            if (clGetDeviceIDs(platforms[p], types[t], 1, &device, NULL) == CL_SUCCESS)
                return device;
    fputs("heat: there is no OpenCL device\n", stderr);
    exit(EXIT_FAILURE);
}

static cl_kernel new_kernel(const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, name);
    return kernel;
}

static cl_mem new_vector(size_t length) {
    cl_int status;
    cl_mem vector =
        clCreateBuffer(context, CL_MEM_READ_WRITE, length * sizeof(float), NULL, &status);
    check(status, "clCreateBuffer");
    return vector;
}

static void set_up(void) {
    cl_device_id device = choose_device();
    cl_int status;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    CHECK(clBuildProgram(program, 1, &device, "-cl-denorms-are-zero", NULL, NULL));
    stencil = new_kernel("stencil");
    axpby = new_kernel("axpby");
    partial_dot = new_kernel("partial_dot");
    plate = new_vector(cells);
    residual = new_vector(cells);
    direction = new_vector(cells);
    product = new_vector(cells);
    sums = new_vector(PARTIAL_SUMS);
}

static void tear_down(void) {
    const cl_mem vectors[] = {plate, residual, direction, product, sums};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) clReleaseMemObject(vectors[i]);
    clReleaseKernel(stencil);
    clReleaseKernel(axpby);
    clReleaseKernel(partial_dot);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

/* y = (1 - r laplacian) x */
static void apply_operator(cl_mem y, cl_mem x) {
    const size_t grid[] = {side, side};
    SET(stencil, 0, y);
    SET(stencil, 1, x);
    SET(stencil, 2, DIFFUSION);
    CHECK(clEnqueueNDRangeKernel(queue, stencil, 2, NULL, grid, NULL, 0, NULL, NULL));
}

/* y = a x + b y */
static void combine(cl_mem y, float a, cl_mem x, float b) {
    SET(axpby, 0, y);
    SET(axpby, 1, x);
    SET(axpby, 2, a);
    SET(axpby, 3, b);
    CHECK(clEnqueueNDRangeKernel(queue, axpby, 1, NULL, &cells, NULL, 0, NULL, NULL));
}

static void copy(cl_mem y, cl_mem x) {
    CHECK(clEnqueueCopyBuffer(queue, x, y, 0, 0, cells * sizeof(float), 0, NULL, NULL));
}

static double dot(cl_mem x, cl_mem y) {
    const size_t parts = PARTIAL_SUMS;
    const cl_int length = (cl_int)cells;
    float partial[PARTIAL_SUMS];
    SET(partial_dot, 0, sums);
    SET(partial_dot, 1, x);
    SET(partial_dot, 2, y);
    SET(partial_dot, 3, length);
    CHECK(clEnqueueNDRangeKernel(queue, partial_dot, 1, NULL, &parts, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, sums, CL_TRUE, 0, sizeof partial, partial, 0, NULL, NULL));
    double sum = 0;
    for (int i = 0; i < PARTIAL_SUMS; i++) sum += partial[i];
    return sum;
}

/* Advances the plate by one step, starting from its present state. Returns the iterations. */
static int solve_step(void) {
    apply_operator(residual, plate);
    combine(residual, 1, plate, -1);
    copy(direction, residual);
    double error = dot(residual, residual), goal = error * TOLERANCE * TOLERANCE;
    int iterations = 0;
    for (; error > goal && iterations < MAX_ITERATIONS; iterations++) {
        apply_operator(product, direction);
        float length = (float)(error / dot(direction, product));
        combine(plate, length, direction, 1);
        combine(residual, -length, product, 1);
        double previous = error;
        error = dot(residual, residual);
        combine(direction, 1, residual, (float)(error / previous));
    }
    return iterations;
}

static void heat_the_middle(float *host) {
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            double x = (double)column / (double)side - 0.5, y = (double)row / (double)side - 0.5;
            host[row * side + column] = hypot(x, y) < 0.03 ? 100 : 0;
        }
    }
    CHECK(
        clEnqueueWriteBuffer(queue, plate, CL_TRUE, 0, cells * sizeof *host, host, 0, NULL, NULL));
}

static float find_hottest(float *host) {
    CHECK(clEnqueueReadBuffer(queue, plate, CL_TRUE, 0, cells * sizeof *host, host, 0, NULL, NULL));
    float hottest = 0;
    for (size_t i = 0; i < cells; i++) hottest = fmaxf(hottest, host[i]);
    return hottest;
}

int main(int argc, char **argv) {
    side = argc > 1 ? strtoul(argv[1], NULL, 10) : 512;
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 20;
    if (side < 1 || side > MAX_SIDE || steps < 1) {
        fputs("usage: heat [cells along one side, up to 8192] [time steps]\n", stderr);
        return 2;
    }
    cells = side * side;
    float *host = calloc(cells, sizeof *host), hottest = 0;
    if (!host) return EXIT_FAILURE;

    set_up();
    heat_the_middle(host);
    long iterations = 0;
    for (long step = 0; step < steps; step++) {
        iterations += solve_step();
        hottest = find_hottest(host);
    }
    printf("%ld steps, %ld iterations: the middle has cooled from 100 to %.1f degrees\n", steps,
           iterations, hottest);
    tear_down();
    free(host);
    return EXIT_SUCCESS;
}
