#include "preload/opencl/devices.h"

#include "preload/base/definitions.h"

enum { MAX_DEVICES = 1024 };

/* Tells apart devices of the same make. */
static uint32_t ordinal_of(cl_device_id device) {
    static cl_device_id seen[MAX_DEVICES];
    uint32_t ordinal = 0;
    lock_acquire(&tracer.tables);
    while (ordinal < MAX_DEVICES - 1 && seen[ordinal] && seen[ordinal] != device) ordinal++;
    seen[ordinal] = device;
    lock_release(&tracer.tables);
    return ordinal;
}

static char *text(const struct dispatch *next, cl_device_id device, cl_device_info name) {
    return QUERY_TEXT(next, clGetDeviceInfo, device, name);
}

struct device device_define(const struct dispatch *next, cl_device_id device) {
    cl_platform_id platform =
        QUERY_VALUE(cl_platform_id, next, clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    char *texts[] = {text(next, device, CL_DEVICE_NAME), text(next, device, CL_DEVICE_VENDOR),
                     text(next, device, CL_DRIVER_VERSION), text(next, device, CL_DEVICE_VERSION),
                     platform ? QUERY_TEXT(next, clGetPlatformInfo, platform, CL_PLATFORM_NAME)
                              : NULL};
    struct device_record record = {
        .type = QUERY_VALUE(cl_device_type, next, clGetDeviceInfo, device, CL_DEVICE_TYPE),
        .ordinal = ordinal_of(device),
        .name = string_of(texts[0]),
        .vendor = string_of(texts[1]),
        .driver = string_of(texts[2]),
        .version = string_of(texts[3]),
        .platform = string_of(texts[4]),
        .compute_units =
            QUERY_VALUE(cl_uint, next, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .resolution_ns = QUERY_VALUE(size_t, next, clGetDeviceInfo, device,
                                     CL_DEVICE_PROFILING_TIMER_RESOLUTION)};
    struct device described = {define(&(struct record){.kind = RECORD_DEVICE, .device = record}),
                               record.type & CL_DEVICE_TYPE_CPU,
                               texts[0] && strcmp(texts[0], "Oclgrind Simulator") == 0};
    for (size_t i = 0; i < LENGTH(texts); i++) free(texts[i]);
    return described;
}
