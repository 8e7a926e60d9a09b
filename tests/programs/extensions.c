/* Uses extensions on both devices of platforms 0 and 1 in turn. Platform 2 has none. */
#include "common.h"

#include <CL/cl_ext.h>

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(cl->platform, #name))

struct target {
    struct setup cl;
    cl_command_queue queue;
    clEnqueueCommandBufferKHR_fn run;
    clEnqueueMemcpyINTEL_fn copy;
    clDeviceMemAllocINTEL_fn allocate;
};

static void look_up(struct target *target) {
    const struct setup *cl = &target->cl;
    target->queue =
        EXTENSION(clCreateCommandQueueWithPropertiesKHR)(cl->context, cl->device, NULL, NULL);
    target->run = EXTENSION(clEnqueueCommandBufferKHR);
    target->copy = EXTENSION(clEnqueueMemcpyINTEL);
    target->allocate = EXTENSION(clDeviceMemAllocINTEL);
    REQUIRE(target->queue && target->run && target->copy && target->allocate);
}

static void use_command_buffer(struct target *target, cl_kernel kernel) {
    const struct setup *cl = &target->cl;
    cl_command_buffer_khr commands =
        EXTENSION(clCreateCommandBufferKHR)(1, &target->queue, NULL, NULL);
    for (int i = 0; i < 3; i++)
        CHECK(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL,
                                                   &(size_t){1}, NULL, 0, NULL, NULL, NULL));
    CHECK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    CHECK(target->run(0, NULL, commands, 0, NULL, NULL));           /* @own-queue */
    CHECK(target->run(1, &target->queue, commands, 0, NULL, NULL)); /* @named-queue */
    CHECK(clFinish(target->queue));
    CHECK(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

static void use_unified_memory(const struct target *target) {
    const struct setup *cl = &target->cl;
    void *device = target->allocate(cl->context, cl->device, NULL, 100000, 0, NULL);
    void *host = EXTENSION(clHostMemAllocINTEL)(cl->context, NULL, 20000, 0, NULL);
    void *shared = EXTENSION(clSharedMemAllocINTEL)(cl->context, cl->device, NULL, 3000, 0, NULL);
    REQUIRE(device && host && shared);
    CHECK(target->copy(target->queue, CL_TRUE, device, shared, 500, 0, NULL, NULL)); /* @copy */
    CHECK(EXTENSION(clEnqueueMemFillINTEL)(target->queue, device, "x", 1, 60, 0, NULL, NULL));
    CHECK(EXTENSION(clEnqueueMemsetINTEL)(target->queue, device, 0, 7, 0, NULL, NULL));
    CHECK(EXTENSION(clEnqueueMigrateMemINTEL)(target->queue, shared, 800, 0, 0, NULL, NULL));
    CHECK(EXTENSION(clEnqueueMemAdviseINTEL)(target->queue, shared, 900, 0, 0, NULL, NULL));
    CHECK(clFinish(target->queue));
    CHECK(EXTENSION(clMemFreeINTEL)(cl->context, device));
    CHECK(EXTENSION(clMemBlockingFreeINTEL)(cl->context, host));
    CHECK(EXTENSION(clMemFreeINTEL)(cl->context, shared));
}

int main(void) {
    struct target targets[4];
    for (cl_uint i = 0; i < 4; i++) {
        targets[i].cl = setup_open_on(i / 2, i % 2, TICK_SOURCE);
        look_up(&targets[i]);
    }
    struct setup plain = setup_open_on(2, 0, TICK_SOURCE), *cl = &plain;
    REQUIRE(!EXTENSION(clEnqueueMemcpyINTEL) && !EXTENSION(clEnqueueCommandBufferKHR));
    setup_close(cl);

    for (int i = 0; i < 4; i++) {
        cl_kernel kernel = setup_kernel(&targets[i].cl, "tick");
        for (int n = 0; n <= i; n++) LAUNCH(targets[i].queue, kernel, 1, NULL);
        use_command_buffer(&targets[i], kernel);
        use_unified_memory(&targets[i]);
        CHECK(clReleaseKernel(kernel));
        CHECK(clReleaseCommandQueue(targets[i].queue));
        setup_close(&targets[i].cl);
    }
    return 0;
}
