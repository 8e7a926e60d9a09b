/* An OpenCL driver with one platform and nothing on it. ocl-icd loads no layer without a platform,
 * and a real driver is too slow to start, and not always there, for the launcher's trial. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>

/* A loader asks for the extensions and for their suffix. */
static cl_int get_info(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value,
                       size_t *size) {
    static const char answer[] = "cl_khr_icd";
    (void)platform, (void)name;
    if (value && capacity < sizeof answer) return CL_INVALID_VALUE;
    if (value) memcpy(value, answer, sizeof answer);
    if (size) *size = sizeof answer;
    return CL_SUCCESS;
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    static const cl_icd_dispatch dispatch = {.clGetPlatformInfo = get_info};
    static const cl_icd_dispatch *platform = &dispatch;
    if (platforms && capacity) *platforms = (cl_platform_id)&platform;
    if (count) *count = 1;
    return CL_SUCCESS;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name) {
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0) return get_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? get_info : NULL;
}
