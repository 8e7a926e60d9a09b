/* Somebody else's OpenCL layer, which counts launches and prints the count at exit. */
#include "common.h"

#include <CL/cl_layer.h>

static const cl_icd_dispatch *below;
static int launches;

static cl_int count_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                           const size_t *offset, const size_t *global, const size_t *local,
                           cl_uint count, const cl_event *events, cl_event *event) {
    launches++;
    return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                         events, event);
}

static void print_count(void) {
    printf("the other layer saw %d\n", launches);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *size) {
    if (name != CL_LAYER_API_VERSION || (value && capacity < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (value) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    if (size) *size = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries,
                   const cl_icd_dispatch **own) {
    static const cl_icd_dispatch table = {.clEnqueueNDRangeKernel = count_launch};
    (void)entries;
    below = target;
    *own_entries = sizeof table / sizeof(void *);
    *own = &table;
    return atexit(print_count);
}
