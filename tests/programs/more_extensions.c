/* Extensions for memory and for ordering, and command buffers. Debian's headers lack the types of
 * several, so those below are from the Khronos headers. */
#include "scenario.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>

#define NO_EVENTS 0, NULL, NULL
#define ADDRESS(name) clGetExtensionFunctionAddressForPlatform(cl.platform, #name)
#define EXTENSION(name) ((name##_fn)ADDRESS(name))
#define DECLARED(name) ((__typeof__(&name))ADDRESS(name))

void *clSVMAllocWithPropertiesKHR(cl_context, const cl_properties *, cl_uint, size_t, cl_int *);
cl_int clSVMFreeWithPropertiesKHR(cl_context, const cl_properties *, cl_bitfield, void *);
cl_command_buffer_khr clRemapCommandBufferKHR(cl_command_buffer_khr, cl_bool, cl_uint,
                                              const cl_command_queue *, cl_uint,
                                              const cl_mutable_command_khr *,
                                              cl_mutable_command_khr *, cl_int *);
typedef cl_int (*on_objects)(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
                             cl_event *);

static char plain[1000];

/* Writes 1 + 2 bytes, reads 10 + 20, and copies 100 + 200. */
static void copy_every_way(clEnqueueMemcpyINTEL_fn copy, char *device, char *host) {
    CHECK(copy(cl.queue, CL_FALSE, device + 1, plain, 1, NO_EVENTS));
    CHECK(copy(cl.queue, CL_FALSE, device, host + 1, 2, NO_EVENTS));
    CHECK(copy(cl.queue, CL_FALSE, plain, device + 1, 10, NO_EVENTS));
    CHECK(copy(cl.queue, CL_FALSE, host, device, 20, NO_EVENTS));
    CHECK(copy(cl.queue, CL_FALSE, device + 500, device, 100, NO_EVENTS));
    CHECK(copy(cl.queue, CL_TRUE, host, plain, 200, NO_EVENTS));
}

static void intel(void) {
    char *device =
        EXTENSION(clDeviceMemAllocINTEL)(cl.context, cl.device, 0, 5000, 0, 0); /* @usm */
    char *host = EXTENSION(clHostMemAllocINTEL)(cl.context, NULL, 1000, 0, NULL);
    copy_every_way(EXTENSION(clEnqueueMemcpyINTEL), device, host);
    CHECK(EXTENSION(clEnqueueMigrateMemINTEL)(cl.queue, device, 800,
                                              CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, NO_EVENTS));
    run_ticks(1);
    CHECK(EXTENSION(clMemFreeINTEL)(cl.context, device));
    CHECK(EXTENSION(clMemFreeINTEL)(cl.context, host));
    CHECK(clReleaseMemObject(
        DECLARED(clCreateBufferWithPropertiesINTEL)(cl.context, NULL, 0, 70000, NULL, NULL)));
}

static void unified(void) {
    char *device = DECLARED(clSVMAllocWithPropertiesKHR)(cl.context, NULL, 0, 5000, 0); /* @svm */
    char *host = DECLARED(clSVMAllocWithPropertiesKHR)(cl.context, NULL, 1, 1000, NULL);
    copy_every_way(clEnqueueSVMMemcpy, device, host);
    CHECK(DECLARED(clSVMFreeWithPropertiesKHR)(cl.context, NULL, 0, device));
    clSVMFree(cl.context, host);
}

static void arm(void) {
    char *device = DECLARED(clSVMAllocARM)(cl.context, 0, 5000, 0); /* @arm */
    void *other = DECLARED(clSVMAllocARM)(cl.context, 0, 1000, 0);
    static char host[1000];
    copy_every_way(DECLARED(clEnqueueSVMMemcpyARM), device, host);
    CHECK(DECLARED(clEnqueueSVMMemFillARM)(cl.queue, device, "x", 1, 60, NO_EVENTS));
    CHECK(DECLARED(clEnqueueSVMMapARM)(cl.queue, CL_TRUE, CL_MAP_WRITE, device, 70, NO_EVENTS));
    CHECK(DECLARED(clEnqueueSVMUnmapARM)(cl.queue, device, NO_EVENTS));
    CHECK(DECLARED(clSetKernelArgSVMPointerARM)(tick, 0, device));
    CHECK(DECLARED(clEnqueueSVMFreeARM)(cl.queue, 1, &other, NULL, NULL, NO_EVENTS));
    DECLARED(clSVMFreeARM)(cl.context, device);
}

static void ordering(void) {
    cl_semaphore_khr semaphore = NULL;
    cl_event event;
    CHECK(EXTENSION(clEnqueueSignalSemaphoresKHR)(cl.queue, 1, &semaphore, NULL, 0, NULL, &event));
    CHECK(EXTENSION(clEnqueueWaitSemaphoresKHR)(cl.queue, 1, &semaphore, NULL, 1, &event, NULL));
    CHECK(clReleaseEvent(event));
    on_objects functions[] = {ADDRESS(clEnqueueAcquireExternalMemObjectsKHR),
                              ADDRESS(clEnqueueReleaseExternalMemObjectsKHR),
                              ADDRESS(clEnqueueAcquireVA_APIMediaSurfacesINTEL),
                              ADDRESS(clEnqueueReleaseVA_APIMediaSurfacesINTEL)};
    for (int i = 0; i < 4; i++) CHECK(functions[i](cl.queue, 1, &cl.buffer, NO_EVENTS));
    CHECK(DECLARED(clEnqueueMigrateMemObjectEXT)(cl.queue, 1, &cl.buffer, 0, NO_EVENTS));
}

/* Records a tick for each 'i' and a tock for each 'o', and then one that is refused. */
static cl_command_buffer_khr record(const char *letters) {
    cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &cl.queue, NULL, NULL);
    clCommandNDRangeKernelKHR_fn launch = EXTENSION(clCommandNDRangeKernelKHR);
    const size_t items = 1;
    for (; *letters; letters++) {
        cl_kernel kernel = setup_kernel(&cl, *letters == 'i' ? "tick" : "tock");
        CHECK(launch(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL, NULL));
        CHECK(clReleaseKernel(kernel));
    }
    CHECK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    REQUIRE(launch(commands, NULL, NULL, tick, 1, NULL, &items, NULL, 0, NULL, NULL, NULL));
    return commands;
}

static void run_once(cl_command_buffer_khr commands) {
    CHECK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, NO_EVENTS));
    CHECK(clFinish(cl.queue));
    CHECK(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

/* Also prints which library the recording function is in. */
static void command_buffers(void) {
    Dl_info library;
    REQUIRE(dladdr(ADDRESS(clCommandNDRangeKernelKHR), &library));
    puts(basename(library.dli_fname));
    run_once(record("ioii"));
    run_once(record("iiio"));
    cl_command_buffer_khr kept = record("o");
    CHECK(EXTENSION(clRetainCommandBufferKHR)(kept));
    run_once(kept);
    run_once(kept);
}

static void remapped(void) {
    cl_command_buffer_khr original = record("oi");
    cl_command_buffer_khr copy =
        DECLARED(clRemapCommandBufferKHR)(original, CL_TRUE, 1, &cl.queue, 0, NULL, NULL, NULL);
    CHECK(EXTENSION(clReleaseCommandBufferKHR)(original));
    run_once(copy);
    run_once(record(""));
}

int main(int argc, char **argv) {
    open_tick();
    SCENARIO_RUN(argv[argc - 1], SCENARIO(intel), SCENARIO(unified), SCENARIO(arm),
                 SCENARIO(ordering), SCENARIO(command_buffers), SCENARIO(remapped));
    CHECK(clFinish(cl.queue));
    close_tick();
    return 0;
}
