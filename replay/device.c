#include "replay/device.h"

#include "analyzer/base/error.h"

enum { MAX_LISTED = 64, EVICTING_BYTES = 32 << 20, LINE_BYTES = 64 };

static bool choose(cl_device_id *chosen, const char *wanted, const struct capture *capture,
                   GError **error) {
    cl_platform_id platforms[MAX_LISTED];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MAX_LISTED, platforms, &platform_count);
    g_autofree char *part = g_strstrip(g_strdup(wanted ?: ""));
    g_autoptr(GString) all = g_string_new("");
    for (cl_uint p = 0; p < MIN(platform_count, MAX_LISTED); p++) {
        cl_device_id devices[MAX_LISTED];
        cl_uint count = 0;
        char platform[256] = "", name[256] = "";
        clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform - 1, platform, NULL);
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count);
        for (cl_uint d = 0; d < MIN(count, MAX_LISTED); d++) {
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
            g_string_append_printf(all, "%s%s (%s)", all->len ? ", " : "", name, platform);
            bool is_named = strcmp(name, wanted ? part : capture->device) == 0;
            if (is_named || (!*chosen && (strcasestr(name, part) || strcasestr(platform, part))))
                *chosen = devices[d];
            if (is_named) return true;
        }
    }
    if (!all->len)
        return fail(error, "there is no OpenCL device; install a driver, or check OCL_ICD_VENDORS");
    return *chosen || fail(error, "--device: '%s' is not among %s", part, all->str);
}

bool device_open(struct replay_device *device, const char *wanted, const struct capture *capture,
                 GError **error) {
    *device = (struct replay_device){0};
    if (!choose(&device->id, wanted, capture, error)) return false;
    struct device_facts *facts = &device->facts;
    cl_device_svm_capabilities svm = 0;
    size_t sizes[MAX_LISTED] = {0};
    clGetDeviceInfo(device->id, CL_DEVICE_NAME, sizeof facts->name - 1, facts->name, NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t),
                    &facts->max_group_items, NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong),
                    &device->max_buffer_bytes, NULL);
    clGetDeviceInfo(device->id, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
    memcpy(facts->max_group_sizes, sizes, sizeof facts->max_group_sizes);
    device->has_svm = svm;
    cl_int status;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    if (device->context)
        device->queue =
            clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    return succeeds(status, "opening the device", error);
}

bool device_start_evicting(struct replay_device *device, GError **error) {
    const char *source = "kernel void evict(global uint16 *lines) { lines[get_global_id(0)].x++; }";
    cl_int status;
    cl_mem lines =
        clCreateBuffer(device->context, CL_MEM_READ_WRITE, EVICTING_BYTES, NULL, &status);
    cl_program program =
        lines ? clCreateProgramWithSource(device->context, 1, &source, NULL, &status) : NULL;
    if (program && !(status = clBuildProgram(program, 1, &device->id, "", NULL, NULL)))
        device->evictor = clCreateKernel(program, "evict", &status);
    return succeeds(status ?: clSetKernelArg(device->evictor, 0, sizeof(cl_mem), &lines),
                    "emptying the caches", error);
}

cl_int device_evict(const struct replay_device *device) {
    if (!device->evictor) return CL_SUCCESS;
    return clEnqueueNDRangeKernel(device->queue, device->evictor, 1, NULL,
                                  &(size_t){EVICTING_BYTES / LINE_BYTES}, NULL, 0, NULL, NULL);
}
