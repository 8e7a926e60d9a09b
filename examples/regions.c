/* A toy coupled model with named regions.
 *
 *     cc -g regions.c $(pkg-config --cflags --libs clprof) -lOpenCL -o regions
 *     ./regions           # prints the host time of its regions
 *     clprof ./regions    # adds the device time of each */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clprof.h>
#include <stdlib.h>

enum { STEPS = 100, HALO_CELLS = 1024 };

struct component {
    const char *name;
    size_t cells;
    cl_mem field;
};

static const char *source = "kernel void relax(global float *field) {"
                            "    size_t i = get_global_id(0);"
                            "    field[i] = 0.5f * field[i] + 1.0f;"
                            "}";
static cl_context context;
static cl_command_queue queue;
static cl_kernel relax;

static void check(cl_int status) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d\n", status);
    exit(1);
}

static void open_device(void) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    relax = clCreateKernel(program, "relax", &status);
    check(status);
    check(clReleaseProgram(program));
}

static void create_field(struct component *component) {
    cl_int status;
    size_t bytes = component->cells * sizeof(float);
    float zero = 0;
    component->field = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    check(status);
    clprof_name_buffer(component->field, component->name);
    check(
        clEnqueueFillBuffer(queue, component->field, &zero, sizeof zero, 0, bytes, 0, NULL, NULL));
}

/* Called for both components, so "halo" gets a row under each. */
static void exchange_halo(const struct component *component) {
    float halo[HALO_CELLS];
    clprof_begin("halo");
    check(
        clEnqueueReadBuffer(queue, component->field, CL_TRUE, 0, sizeof halo, halo, 0, NULL, NULL));
    clprof_end("halo");
}

static void advance(const struct component *component) {
    clprof_begin(component->name);
    check(clSetKernelArg(relax, 0, sizeof(cl_mem), &component->field));
    check(clEnqueueNDRangeKernel(queue, relax, 1, NULL, &component->cells, NULL, 0, NULL, NULL));
    clprof_count_operations(2 * component->cells);
    exchange_halo(component);
    clprof_end(component->name);
}

int main(void) {
    struct component ocean = {"ocean", 1 << 22, NULL}, ice = {"ice", 1 << 19, NULL};
    clprof_begin("setup");
    open_device();
    create_field(&ocean);
    create_field(&ice);
    check(clFinish(queue));
    clprof_end("setup");

    for (int step = 0; step < STEPS; step++) {
        clprof_begin("step");
        advance(&ocean);
        advance(&ice);
        clprof_end("step");
    }

    check(clReleaseMemObject(ocean.field));
    check(clReleaseMemObject(ice.field));
    check(clReleaseKernel(relax));
    check(clReleaseCommandQueue(queue));
    check(clReleaseContext(context));
    return clprof_report(stdout) != 0;
}
