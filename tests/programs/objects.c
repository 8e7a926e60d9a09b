/* The lives of kernels, programs and memory objects, and the host calls around them. */
#include "scenario.h"

#include <pthread.h>
#include <time.h>

static void kernel_origins(void) {
    cl_kernel both[2];
    cl_uint count;
    CHECK(clCreateKernelsInProgram(cl.program, 0, NULL, &count));
    CHECK(clCreateKernelsInProgram(cl.program, count, both, NULL));
    cl_kernel twin = clCloneKernel(both[1], NULL);
    LAUNCH(cl.queue, both[0], 1, NULL);
    LAUNCH(cl.queue, both[1], 1, NULL);
    CHECK(clReleaseKernel(both[0]));
    CHECK(clReleaseKernel(both[1]));
    LAUNCH(cl.queue, twin, 1, NULL);
    CHECK(clReleaseKernel(twin));
}

/* Each turn gets the handles of the last, for another kernel, size and queue. */
static void reused_handles(void) {
    cl_kernel previous = NULL;
    for (int turn = 0; turn < 10; turn++) {
        cl_command_queue queue = setup_queue(&cl, 0);
        cl_mem buffer = setup_buffer(&cl, turn % 2 ? 100 : 1000);
        cl_kernel kernel = setup_kernel(&cl, turn % 2 ? "tock" : "tick");
        REQUIRE(!previous || kernel == previous);
        LAUNCH(queue, kernel, 1, NULL);
        CHECK(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, NULL, NULL));
        CHECK(clFinish(queue));
        CHECK(clReleaseKernel(previous = kernel));
        CHECK(clReleaseMemObject(buffer));
        CHECK(clReleaseCommandQueue(queue));
    }
}

/* A kernel that the tracer had retained would make the second build fail. */
static void rebuild(void) {
    run_ticks(1);
    CHECK(clReleaseKernel(tick));
    CHECK(clBuildProgram(cl.program, 0, NULL, "-DSIM_NS=7000", NULL, NULL));
    tick = setup_kernel(&cl, "tick");
    run_ticks(2);
}

static void launch_once(cl_program program, const char *name) {
    struct setup other = cl;
    other.program = program;
    cl_kernel kernel = setup_kernel(&other, name);
    LAUNCH(cl.queue, kernel, 64, NULL);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
}

static cl_program from_source(const char *source) {
    return clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
}

static void program_origins(void) {
    static const unsigned char binary[] = "kernel void loaded(global int *x) { /* sim_ns=10 */ }";
    static const char il[] = "kernel void lowered(global int *x) { /* sim_ns=20 */ }";
    cl_program program =
        clCreateProgramWithBinary(cl.context, 1, &cl.device, &(size_t){sizeof binary},
                                  (const unsigned char *[]){binary}, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    launch_once(program, "loaded");
    program = clCreateProgramWithIL(cl.context, il, sizeof il, NULL);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    launch_once(program, "lowered");
    launch_once(clCreateProgramWithBuiltInKernels(cl.context, 1, &cl.device, "fixed", NULL),
                "fixed");
    program = from_source("kernel void linked(global int *x) { /* sim_ns=30 */ }");
    CHECK(clCompileProgram(program, 0, NULL, "-DPART", 0, NULL, NULL, NULL, NULL));
    launch_once(clLinkProgram(cl.context, 0, NULL, NULL, 1, &program, NULL, NULL, NULL), "linked");
    REQUIRE(clBuildProgram(from_source("#error no"), 0, NULL, NULL, NULL, NULL) != CL_SUCCESS);
}

static void hungry_kernel(void) {
    cl_program program =
        from_source("kernel void hungry(global int *x) { /* sim_local=768 sim_private=48 */ }");
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    launch_once(program, "hungry");
    while (clock() < CLOCKS_PER_SEC / 5) continue;
}

static void empty_launches(void) {
    CHECK(clEnqueueNDRangeKernel(cl.queue, tick, 1, NULL, NULL, NULL, 0, NULL, NULL));
    LAUNCH(cl.queue, tick, 0, NULL);
}

static void memory(void) {
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 100, .image_height = 50};
    cl_mem parent = clCreateBufferWithProperties(cl.context, NULL, 0, 1000000, NULL, NULL);
    cl_mem view = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, 500000}, NULL);
    CHECK(clReleaseMemObject(parent)); /* its view keeps it alive */
    cl_mem image = clCreateImage(cl.context, 0, &format, &shape, NULL, NULL);
    cl_mem pipe = clCreatePipe(cl.context, 0, 30, 10, NULL, NULL);
    void *shared = clSVMAlloc(cl.context, 0, 4000, 0);
    REQUIRE(view && image && pipe && shared);
    clSVMFree(cl.context, shared);
    CHECK(clReleaseMemObject(pipe));
    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseMemObject(view));

    cl_mem retained = clCreateBuffer(cl.context, 0, 777, NULL, NULL); /* @leaked-buffer */
    CHECK(clRetainMemObject(retained));
    CHECK(clReleaseMemObject(retained));
    REQUIRE(clSVMAlloc(cl.context, 0, 55, 0)); /* @leaked-svm */
}

static void host_calls(void) {
    cl_event event;
    cl_ulong size;
    for (int i = 0; i < 7; i++)
        CHECK(clGetMemObjectInfo(cl.buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    for (int i = 0; i < 3; i++) REQUIRE(clSetKernelArg(tick, 9, sizeof size, &size) != CL_SUCCESS);
    for (int i = 0; i < 2; i++) REQUIRE(clEnqueueTask(cl.queue, NULL, 0, NULL, NULL) != CL_SUCCESS);
    REQUIRE(!clCreateBuffer(cl.context, 0, 0, NULL, NULL));
    LAUNCH(cl.queue, tick, 1, &event);
    CHECK(clFlush(cl.queue));
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
}

static void *launch_from_worker(void *unused) {
    pthread_setname_np(pthread_self(), "pump");
    run_ticks(4);
    return unused;
}

static void named_thread(void) {
    pthread_t worker;
    REQUIRE(pthread_create(&worker, NULL, launch_from_worker, NULL) == 0);
    pthread_join(worker, NULL);
}

FRAME static void descend(int depth) {
    if (depth) descend(depth - 1);
    if (!depth) LAUNCH(cl.queue, tick, 1, NULL); /* @deep */
    KEEP_FRAME();
}

static void deep_stack(void) {
    descend(30);
}

FRAME static void step(void) {
    LAUNCH(cl.queue, tick, 1, NULL); /* @step */
}

FRAME static void ocean(void) {
    step(); /* @ocean */
    KEEP_FRAME();
}

FRAME static void air(void) {
    step(); /* @air */
    step(); /* @air-again */
    KEEP_FRAME();
}

static void callers(void) {
    for (int i = 0; i < 50; i++) {
        ocean();
        if (i % 5 == 0) air();
    }
}

int main(int argc, char **argv) {
    open_tick();
    SCENARIO_RUN(argc > 1 ? argv[1] : NULL, SCENARIO(kernel_origins), SCENARIO(reused_handles),
                 SCENARIO(rebuild), SCENARIO(program_origins), SCENARIO(hungry_kernel),
                 SCENARIO(empty_launches), SCENARIO(memory), SCENARIO(host_calls),
                 SCENARIO(named_thread), SCENARIO(deep_stack), SCENARIO(callers));
    CHECK(clFinish(cl.queue));
    close_tick();
    return 0;
}
