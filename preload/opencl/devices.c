#include "preload/opencl/devices.h"

#include "format/calibration.h"
#include "preload/base/definitions.h"

enum {
    MAX_DEVICES = 1024,
    /* For an accelerator that has not been calibrated: what an event costs with NVIDIA's driver. */
    ASSUMED_EVENT_NS = 8300,
};

/* By ordinal, which tells apart devices of the same make. Under tracer.tables. */
static struct seen {
    cl_device_id device;
    atomic_bool is_read;
    struct calibration calibration;
} seen[MAX_DEVICES];

static uint32_t ordinal_of(cl_device_id device) {
    uint32_t ordinal = 0;
    lock_acquire(&tracer.tables);
    while (ordinal < MAX_DEVICES - 1 && seen[ordinal].device && seen[ordinal].device != device)
        ordinal++;
    seen[ordinal].device = device;
    lock_release(&tracer.tables);
    return ordinal;
}

/* The file is read once, or a doctor that ran meanwhile would make two devices of one. */
static struct calibration calibration_of(const struct device_record *device) {
    DISABLE_CANCELLATION;
    struct seen *entry = &seen[device->ordinal];
    char *path = entry->is_read ? NULL : calibration_path(calibration_key(device));
    struct calibration calibration = path ? calibration_read(path) : (struct calibration){0};
    free(path);
    lock_acquire(&tracer.tables);
    if (!entry->is_read) entry->calibration = calibration;
    entry->is_read = true;
    lock_release(&tracer.tables);
    return entry->calibration;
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
    struct calibration costs = record.calibration = calibration_of(&record);
    if (!calibration_is_known(&costs) && !(record.type & CL_DEVICE_TYPE_CPU))
        costs.event_ns = ASSUMED_EVENT_NS;
    struct device described = {define(&(struct record){.kind = RECORD_DEVICE, .device = record}),
                               texts[0] && strcmp(texts[0], "Oclgrind Simulator") == 0,
                               costs.event_ns, costs.flag_ns, costs.flag_with_event_ns};
    for (size_t i = 0; i < LENGTH(texts); i++) free(texts[i]);
    return described;
}
