#include "preload/opencl/layer.h"

#include "preload/core/collector.h"
#include "preload/opencl/loader.h"
#include "preload/opencl/wrappers.h"
#include "preload/stack/modules.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* From the cl_loader_layers specification; older headers lack them. */
enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, LAYER_API_VERSION_100 = 100 };

EXPORT cl_int clGetLayerInfo(cl_uint name, size_t capacity, void *value, size_t *size_out) {
    static const cl_uint version = LAYER_API_VERSION_100;
    static const char title[] = "clprof " CLPROF_VERSION;
    if (name == LAYER_API_VERSION)
        return answer_query(&version, sizeof version, capacity, value, size_out);
    if (name == LAYER_NAME) return answer_query(title, sizeof title, capacity, value, size_out);
    return CL_INVALID_VALUE;
}

/* The loader fills the slots that stay NULL. */
static cl_int init_layer(cl_uint target_slots, void *const *target, cl_uint *slots_out,
                         void *const **table_out, const void *in_loader) {
    static void *first_table[DISPATCH_SLOTS], *later_table[DISPATCH_SLOTS];
    static void *const empty_table[DISPATCH_SLOTS];
    static void *_Atomic first_loader;
    static struct dispatch below;
    if (!target || !slots_out || !table_out) return CL_INVALID_VALUE;
    PRESERVE_ERRNO;
    Dl_info loader = {.dli_fbase = &loader};
    dladdr(in_loader, &loader);
    modules_hide(in_loader);
    *slots_out = MIN(target_slots, DISPATCH_SLOTS);

    void *earlier = NULL;
    if (!atomic_compare_exchange_strong(&first_loader, &earlier, loader.dli_fbase)) {
        /* Listed twice for one loader, the layer must not call itself. A second loader shares the
         * first one's functions, which dispatch by object, but keeps its own list of platforms. */
        *table_out = earlier == loader.dli_fbase ? empty_table : later_table;
        return CL_SUCCESS;
    }
    for (size_t slot = 0; slot < *slots_out; slot++) {
        if (!target[slot]) continue;
        below.slots[slot] = target[slot];
        first_table[slot] = layer_entry_points[slot];
        if (slot != SLOT_OF(clGetPlatformIDs) && slot != SLOT_OF(clGetExtensionFunctionAddress))
            later_table[slot] = layer_entry_points[slot];
    }
    below.loader = loader.dli_fbase;
    loader_fill_gaps(&below);
    dispatch_below_layer = &below;
    tracer.routes |= ROUTE_LAYER;
    *table_out = first_table;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint target_slots, void *const *target, cl_uint *slots_out,
                          void *const **table_out) {
    return init_layer(target_slots, target, slots_out, table_out, __builtin_return_address(0));
}

/* From version 1.0.1 of the specification, which defines no property. */
EXPORT cl_int clInitLayerWithProperties(cl_uint target_slots, void *const *target,
                                        cl_uint *slots_out, void *const **table_out,
                                        const cl_ulong *properties) {
    if (properties && *properties) return CL_INVALID_PROPERTY;
    return init_layer(target_slots, target, slots_out, table_out, __builtin_return_address(0));
}

/* The loader is about to unload the layers below and the drivers, perhaps before the tracer's exit
 * handlers. This comes only at exit, since modules_hide() keeps a loader from being closed. */
EXPORT cl_int clDeinitLayer(void) {
    collector_stop_polling();
    return CL_SUCCESS;
}

/* For the launcher, which tries the layer in a loader. */
EXPORT bool clprof_layer_is_loaded(void) {
    return dispatch_below_layer;
}

static bool is_listed(const char *list, const char *file) {
    size_t size = strlen(file);
    for (const char *at = list; (at = strstr(at, file)); at++)
        if ((at == list || at[-1] == '/' || at[-1] == ':') && (!at[size] || at[size] == ':'))
            return true;
    return false;
}

void layer_add_to_environment(void) {
    Dl_info self;
    if (!dladdr((void *)layer_add_to_environment, &self)) return;
    const char *list = getenv("OPENCL_LAYERS"), *path = self.dli_fname;
    bool listed = list && is_listed(list, basename(path));
    dispatch_layer_is_first =
        !listed || is_listed(strchr(list, ':') ? strrchr(list, ':') : list, basename(path));
    if (listed) return;
    /* The last layer is called first, so the tracer sees the program's calls and no layer's. */
    char *absolute = *path == '/' ? NULL : realpath(path, NULL), *longer;
    if (asprintf(&longer, "%s%s%s", list ? list : "", list && *list ? ":" : "",
                 absolute ? absolute : path) >= 0) {
        setenv("OPENCL_LAYERS", longer, 1);
        free(longer);
    }
    free(absolute);
}
