/* The OpenCL set-up that test programs share. Any failure ends the program with status 1. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A function that must be a frame of its own. KEEP_FRAME() after its last call stops a tail call.
 */
#define FRAME __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

#define CHECK(call) check_status(call, #call, __LINE__)
#define REQUIRE(condition) check_status(!(condition), #condition, __LINE__)

/* Launches over `items` work items. A macro, so that the caller's line is the innermost frame. */
#define LAUNCH(queue, kernel, items, event)                                                        \
    do {                                                                                           \
        size_t global_size = (items);                                                              \
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, NULL, 0, NULL, event)); \
    } while (0)

#define TICK_SOURCE "kernel void tick(global int *x) { x[get_global_id(0)] += 1; }\n"

enum { SETUP_BUFFER_BYTES = 4096 };

struct setup {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order, without profiling */
    cl_program program;
    cl_mem buffer;
};

static inline void check_status(cl_int status, const char *what, int line) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "line %d: %s gave %d\n", line, what, status);
    exit(1);
}

static inline cl_command_queue setup_queue(const struct setup *cl,
                                           cl_command_queue_properties properties) {
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(cl->context, cl->device, properties, &status);
    CHECK(status);
    return queue;
}

static inline cl_mem setup_buffer(const struct setup *cl, size_t bytes) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    CHECK(status);
    return buffer;
}

static inline struct setup setup_open_on(cl_uint platform, cl_uint device, const char *source) {
    enum { MOST = 8 };
    struct setup cl;
    cl_platform_id platforms[MOST];
    cl_device_id devices[MOST];
    cl_int status;
    CHECK(clGetPlatformIDs(MOST, platforms, NULL));
    cl.platform = platforms[platform];
    CHECK(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, MOST, devices, NULL));
    cl.device = devices[device];
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, &status);
    CHECK(status);
    cl.queue = setup_queue(&cl, 0);
    cl.program = clCreateProgramWithSource(cl.context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(cl.program, 1, &cl.device, "", NULL, NULL));
    cl.buffer = setup_buffer(&cl, SETUP_BUFFER_BYTES);
    return cl;
}

static inline struct setup setup_open(const char *source) {
    return setup_open_on(0, 0, source);
}

/* The kernel's first argument is set to the buffer. */
static inline cl_kernel setup_kernel(const struct setup *cl, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(cl->program, name, &status);
    CHECK(status);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &cl->buffer));
    return kernel;
}

static inline void setup_close(const struct setup *cl) {
    CHECK(clReleaseMemObject(cl->buffer));
    CHECK(clReleaseProgram(cl->program));
    CHECK(clReleaseCommandQueue(cl->queue));
    CHECK(clReleaseContext(cl->context));
}
