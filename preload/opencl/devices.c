#include "preload/opencl/devices.h"

#include "preload/definitions.h"
#include "preload/opencl/api.h"

#include <stdlib.h>

enum { MAX_DEVICES = 1024 };

/* Tells apart devices of the same make. */
static uint32_t ordinal_of(cl_device_id device) {
    static cl_device_id seen[MAX_DEVICES];
    uint32_t ordinal = 0;
    lock_take(&tracer.tables);
    while (ordinal < MAX_DEVICES - 1 && seen[ordinal] && seen[ordinal] != device) ordinal++;
    seen[ordinal] = device;
    lock_drop(&tracer.tables);
    return ordinal;
}

static char *text(const struct opencl_route *route, cl_device_id device, cl_device_info name) {
    return QUERY_TEXT(route, clGetDeviceInfo, device, name);
}

uint32_t device_define(const struct opencl_route *route, cl_device_id device) {
    cl_platform_id platform =
        QUERY_VALUE(cl_platform_id, route, clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    char *texts[] = {text(route, device, CL_DEVICE_NAME), text(route, device, CL_DEVICE_VENDOR),
                     text(route, device, CL_DRIVER_VERSION), text(route, device, CL_DEVICE_VERSION),
                     platform ? QUERY_TEXT(route, clGetPlatformInfo, platform, CL_PLATFORM_NAME)
                              : NULL};
    struct device_record record = {
        .type = QUERY_VALUE(cl_device_type, route, clGetDeviceInfo, device, CL_DEVICE_TYPE),
        .ordinal = ordinal_of(device),
        .name = string_of(texts[0]),
        .vendor = string_of(texts[1]),
        .driver = string_of(texts[2]),
        .version = string_of(texts[3]),
        .platform = string_of(texts[4]),
        .compute_units =
            QUERY_VALUE(cl_uint, route, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .resolution_ns = QUERY_VALUE(size_t, route, clGetDeviceInfo, device,
                                     CL_DEVICE_PROFILING_TIMER_RESOLUTION)};
    uint32_t id = define(&(struct record){.kind = RECORD_DEVICE, .device = record});
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) free(texts[i]);
    return id;
}
