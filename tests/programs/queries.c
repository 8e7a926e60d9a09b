/* Prints every queue property, profiling query and error code by which a tracer could show. With
 * an argument, also those that only a driver which checks everything survives. */
#include "scenario.h"

#include <CL/cl_ext.h>

#define SHOW(call) printf("%s = %d\n", #call, (int)(call))
#define UNTOUCHED ((cl_event)&cl)

typedef cl_command_queue (*create_function)(cl_context, cl_device_id, const cl_queue_properties *,
                                            cl_int *);

static void show_info(cl_command_queue queue, cl_command_queue_info name, size_t capacity) {
    cl_ulong values[8] = {77, 77, 77, 77, 77, 77, 77, 77};
    size_t size = 77;
    cl_int status = clGetCommandQueueInfo(queue, name, capacity, capacity ? values : NULL, &size);
    printf("  info %x into %zu: status %d", name, capacity, status);
    if (status == CL_SUCCESS) printf(", size %zu,", size);
    for (int i = 0; i < 8; i++) printf(" %lu", values[i]);
    putchar('\n');
}

static void show_stamps(cl_event event) {
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++) {
        cl_ulong value = 77;
        size_t size = 77;
        cl_int status = clGetEventProfilingInfo(event, name, sizeof value, &value, &size);
        printf("  stamp %x: status %d, size %zu, %s\n", name, status, size,
               value == 77 ? "untouched" : "set");
    }
}

static void show_queue(const char *title, cl_command_queue queue, cl_int status) {
    printf("%s: status %d\n", title, status);
    if (!queue) return;
    const size_t capacities[] = {0, 4, 8, 24, 40, 64};
    for (size_t i = 0; i < sizeof capacities / sizeof *capacities; i++) {
        show_info(queue, CL_QUEUE_PROPERTIES, capacities[i]);
        show_info(queue, CL_QUEUE_PROPERTIES_ARRAY, capacities[i]);
    }
    cl_event event;
    if (clEnqueueTask(queue, tick, 0, NULL, &event) == CL_SUCCESS) {
        CHECK(clWaitForEvents(1, &event));
        show_stamps(event);
        CHECK(clReleaseCommandQueue(queue));
        show_stamps(event); /* the event outlives the program's hold on its queue */
        CHECK(clReleaseEvent(event));
    } else {
        CHECK(clReleaseCommandQueue(queue));
    }
}

static void show_lists(create_function create, int strict) {
    enum { ANY_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };
    static const cl_queue_properties lists[][5] = {
        {0},
        {CL_QUEUE_PROPERTIES, 0, 0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
        {CL_QUEUE_PROPERTIES, ANY_ORDER, 0},
        {CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_LOW_KHR, 0},
        {0x7777, 1, 0},
        /* From here on for a strict driver only. */
        {CL_QUEUE_PRIORITY_KHR, 0, CL_QUEUE_PROPERTIES, ANY_ORDER, 0},
        {CL_QUEUE_PROPERTIES, ANY_ORDER | CL_QUEUE_ON_DEVICE, CL_QUEUE_SIZE, 1024, 0},
        {CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0},
        {CL_QUEUE_PROPERTIES, 1 << 20, 0},
    };
    cl_int status = 77;
    cl_command_queue queue = create(cl.context, cl.device, NULL, &status);
    show_queue("no list", queue, status);
    for (size_t i = 0; i < (strict ? sizeof lists / sizeof *lists : 6); i++) {
        queue = create(cl.context, cl.device, lists[i], &status);
        show_queue("list", queue, status);
    }
}

static void show_errors(void) {
    cl_event event = UNTOUCHED, gate = new_user_event();
    size_t items = 10, group = 3;
    char byte;
    SHOW(clEnqueueNDRangeKernel(cl.queue, tick, 0, NULL, &items, NULL, 0, NULL, &event));
    SHOW(clEnqueueNDRangeKernel(NULL, tick, 1, NULL, &items, &group, 0, NULL, &event));
    SHOW(clEnqueueReadBuffer(cl.queue, NULL, CL_TRUE, 0, 1, &byte, 0, NULL, &event));
    SHOW(clEnqueueReadBuffer(cl.queue, cl.buffer, CL_TRUE, 1 << 20, 1, &byte, 0, NULL, &event));
    SHOW(event == UNTOUCHED);
    SHOW(clFinish(NULL));
    SHOW(clWaitForEvents(0, NULL));
    SHOW(clReleaseMemObject(NULL));
    SHOW(clGetEventProfilingInfo(NULL, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    SHOW(clGetExtensionFunctionAddressForPlatform(cl.platform, "clNoSuchFunction") == NULL);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    show_stamps(gate);
    CHECK(clReleaseEvent(gate));
}

static void show_strict_errors(void) {
    cl_event event = UNTOUCHED;
    cl_kernel stale = setup_kernel(&cl, "tock");
    CHECK(clReleaseKernel(stale));
    SHOW(clEnqueueNDRangeKernel(cl.queue, tick, 1, NULL, &(size_t){1}, NULL, 1, NULL, &event));
    SHOW(clEnqueueTask(cl.queue, NULL, 0, NULL, &event));
    SHOW(clEnqueueTask(cl.queue, stale, 0, NULL, &event));
    SHOW(clEnqueueTask(cl.queue, (cl_kernel)cl.buffer, 0, NULL, &event));
    SHOW(clEnqueueTask((cl_command_queue)cl.buffer, tick, 0, NULL, &event));
    SHOW(clEnqueueNDRangeKernel(cl.queue, tick, 99, NULL, &(size_t){1}, NULL, 0, NULL, &event));
    SHOW(clEnqueueReadImage(cl.queue, cl.buffer, CL_TRUE, NULL, NULL, 0, 0, NULL, 0, NULL, &event));
    SHOW(clEnqueueMigrateMemObjects(cl.queue, 3, NULL, 0, 0, NULL, &event));
    SHOW(event == UNTOUCHED);
    SHOW(clEnqueueMarker(cl.queue, NULL));
    SHOW(clWaitForEvents(2, NULL));
    SHOW(clCreateProgramWithSource(cl.context, 2, NULL, NULL, NULL) == NULL);
    SHOW(clBuildProgram(cl.program, 0, NULL, NULL, NULL, NULL));
}

static void show_switches(void) {
    cl_command_queue queue = setup_queue(&cl, 0);
    for (int turn = 0; turn < 4; turn++) {
        cl_command_queue_properties old = 77;
        SHOW(clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, turn % 2, &old));
        SHOW(old);
        CHECK(clRetainCommandQueue(queue));
        show_queue("switched", queue, CL_SUCCESS);
    }
    CHECK(clReleaseCommandQueue(queue));
}

int main(int argc, char **argv) {
    (void)argv;
    open_tick();
    for (cl_command_queue_properties flags = 0; flags < 4; flags++) {
        cl_int status = 77;
        cl_command_queue queue = clCreateCommandQueue(cl.context, cl.device, flags, &status);
        show_queue("flags", queue, status);
    }
    char version[256];
    CHECK(clGetPlatformInfo(cl.platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
    if (!strstr(version, "OpenCL 1.")) show_lists(clCreateCommandQueueWithProperties, argc > 1);
    show_errors();
    if (argc > 1) {
        show_lists(clGetExtensionFunctionAddressForPlatform(
                       cl.platform, "clCreateCommandQueueWithPropertiesKHR"),
                   1);
        show_strict_errors();
        show_switches();
    }
    close_tick();
    return 0;
}
