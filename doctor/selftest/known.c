#include "doctor/selftest/known.h"

#include "doctor/selftest/tasks.h"

enum {
    ITEMS = 512,     /* few enough for a simulator */
    PAUSE_US = 4000, /* the rate of the device's clock shows only over some time */
};

static const char source[] = "kernel void " KNOWN_KERNEL "(global uint *x) {"
                             "    size_t i = get_global_id(0);"
                             "    x[i] = x[i] * 1664525 + i;"
                             "}";

/* What the program can learn of an event of its own must not betray the profiling flag. */
static json_t *event_json(cl_event event) {
    cl_int status = CL_QUEUED;
    CALL(clWaitForEvents, 1, &event);
    CALL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    require(status, "a launch");
    cl_int answer = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                            &(cl_ulong){0}, NULL);
    CALL(clReleaseEvent, event);
    return json_integer(answer);
}

json_t *run_known(const struct bench *bench) {
    static cl_uint data[KNOWN_BYTES / sizeof(cl_uint)];
    cl_command_queue queue = MAKE(clCreateCommandQueue, bench->context, bench->device, 0);
    cl_mem worked = bench_buffer(bench, KNOWN_BYTES), copied = bench_buffer(bench, KNOWN_BYTES);
    cl_kernel kernel = bench_kernel(bench, source, worked);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    json_t *events = json_array();
    for (cl_uint round = 0; round < KNOWN_ROUNDS; round++) {
        cl_event first;
        data[round]++;
        CALL(clEnqueueWriteBuffer, queue, worked, CL_FALSE, 0, KNOWN_BYTES, data, 0, NULL, NULL);
        for (int i = 0; i < KNOWN_LAUNCHES; i++)
            CALL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, i > 0,
                 i ? &first : NULL, i ? NULL : &first);
        CALL(clEnqueueCopyBuffer, queue, worked, copied, 0, 0, KNOWN_BYTES, 0, NULL, NULL);
        json_array_append_new(events, event_json(first));
        CALL(clEnqueueReadBuffer, queue, copied, CL_TRUE, 0, KNOWN_BYTES, data, 0, NULL, NULL);
        guchar *mapped = MAKE(clEnqueueMapBuffer, queue, worked, CL_TRUE, CL_MAP_READ, 0,
                              KNOWN_BYTES, 0, NULL, NULL);
        g_checksum_update(checksum, (guchar *)data, KNOWN_BYTES);
        g_checksum_update(checksum, mapped, KNOWN_BYTES);
        CALL(clEnqueueUnmapMemObject, queue, worked, mapped, 0, NULL, NULL);
        CALL(clFinish, queue);
        g_usleep(PAUSE_US);
    }
    cl_command_queue_properties flags = 0;
    CALL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    return json_pack("{ss so sI}", "data", g_checksum_get_string(checksum), "profiling information",
                     events, "queue properties", (json_int_t)flags);
}
