#include "preload/opencl/dispatch.h"

#include <string.h>

THREAD_LOCAL uint16_t dispatch_token;
const struct dispatch *_Atomic dispatch_below_layer;
bool dispatch_layer_is_first;

const struct dispatch *dispatch_shorten(const struct dispatch *next) {
    const struct dispatch *below = dispatch_below_layer;
    bool comes_back = below && next->needs_token && next->loader == below->loader;
    return comes_back && dispatch_layer_is_first ? below : next;
}

cl_int answer_query(const void *answer, size_t size, size_t capacity, void *value,
                    size_t *size_out) {
    if (value && capacity < size) return CL_INVALID_VALUE;
    if (value && size) memcpy(value, answer, size);
    if (size_out) *size_out = size;
    return CL_SUCCESS;
}
