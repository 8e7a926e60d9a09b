#include "preload/opencl/revisions.h"

#include <string.h>

enum { MAX_DEVICES = 64 };

#define COMMAND_BUFFER "cl_khr_command_buffer"
#define REVISION(patch) CL_MAKE_VERSION(0, 9, patch)

/* Each has been the same from 0.9.0 up to this revision. */
static const struct experimental {
    const char *function, *extension;
    cl_version last;
} experimental[] = {
    {"clCommandNDRangeKernelKHR", COMMAND_BUFFER, REVISION(8)},
    {"clRemapCommandBufferKHR", COMMAND_BUFFER "_multi_device", REVISION(2)},
    {"clSVMAllocWithPropertiesKHR", "cl_khr_unified_svm", REVISION(0)},
    {"clSVMFreeWithPropertiesKHR", "cl_khr_unified_svm", REVISION(0)},
};

/* 0 if the device lacks the extension, or does not say. */
static cl_version reported(const struct dispatch *next, cl_device_id device, const char *name) {
    const cl_device_info query = CL_DEVICE_EXTENSIONS_WITH_VERSION;
    size_t size = 0;
    cl_name_version *list = NULL;
    cl_version version = 0;
    if (NEXT(next, clGetDeviceInfo)(device, query, 0, NULL, &size) == CL_SUCCESS && size &&
        (list = malloc(size)) &&
        NEXT(next, clGetDeviceInfo)(device, query, size, list, NULL) == CL_SUCCESS)
        for (size_t i = 0; i < size / sizeof *list; i++)
            if (strncmp(list[i].name, name, sizeof list[i].name) == 0) version = list[i].version;
    free(list);
    return version;
}

/* Intel's CPU runtime calls its command buffers 1.0.0, which is no published revision. Its mutable
 * dispatch gives it away: that reached 0.9.5 with command buffers at 0.9.8. */
static cl_version revision(const struct dispatch *next, cl_device_id device, const char *name) {
    cl_version version = reported(next, device, name);
    if (version != CL_MAKE_VERSION(1, 0, 0) || strcmp(name, COMMAND_BUFFER) != 0) return version;
    cl_version companion = reported(next, device, COMMAND_BUFFER "_mutable_dispatch");
    return companion && companion < REVISION(5) ? REVISION(0) : version;
}

static bool all_devices_agree(const struct dispatch *next, cl_platform_id platform,
                              const struct experimental *known) {
    cl_device_id devices[MAX_DEVICES];
    cl_uint count = 0;
    if (!platform ||
        NEXT(next, clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count))
        return false;
    bool any = false;
    for (cl_uint i = 0; i < MIN(count, MAX_DEVICES); i++) {
        cl_version version = revision(next, devices[i], known->extension);
        if (version && (version < REVISION(0) || version > known->last)) return false;
        any |= version != 0;
    }
    return any;
}

bool revision_is_known(const struct dispatch *next, cl_platform_id platform, const char *function) {
    for (size_t i = 0; i < LENGTH(experimental); i++)
        if (strcmp(function, experimental[i].function) == 0)
            return all_devices_agree(next, platform, &experimental[i]);
    return true;
}
