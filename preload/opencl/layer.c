#include "preload/opencl/layer.h"

#include "preload/opencl/api.h"
#include "preload/stack/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* From the cl_loader_layers specification; older headers lack them. */
enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, LAYER_API_VERSION_100 = 100 };

static struct opencl_route below;
static bool is_first; /* no other layer is called before this one */

#define ROW(result, name, ...)                                                                     \
    static result layer_##name(PARAMETERS(__VA_ARGS__)) {                                          \
        if (local.token == FUNCTION_##name + 1) {                                                  \
            local.token = 0;                                                                       \
            return NEXT(&below, name)(ARGUMENTS(__VA_ARGS__));                                     \
        }                                                                                          \
        struct entry entry = {&below, CALLER};                                                     \
        return traced_##name(&entry MORE_ARGUMENTS(__VA_ARGS__));                                  \
    }
EVERY_ROW(CORE_FUNCTIONS)
#undef ROW

enum { SLOTS = sizeof(cl_icd_dispatch) / sizeof(void *) };

static const struct {
    size_t slot;
    void *function;
} rows[] = {
#define ROW(result, name, ...) {offsetof(cl_icd_dispatch, name) / sizeof(void *), layer_##name},
    EVERY_ROW(CORE_FUNCTIONS)
#undef ROW
};

EXPORT cl_int clGetLayerInfo(cl_uint name, size_t room, void *value, size_t *size_out) {
    static const cl_uint version = LAYER_API_VERSION_100;
    static const char title[] = "clprof " CLPROF_VERSION;
    if (name == LAYER_API_VERSION)
        return answer_query(&version, sizeof version, room, value, size_out);
    if (name == LAYER_NAME) return answer_query(title, sizeof title, room, value, size_out);
    return CL_INVALID_VALUE;
}

/* The loader fills the slots that stay NULL. */
EXPORT cl_int clInitLayer(cl_uint target_slots, void *const *target, cl_uint *slots_out,
                          void *const **table_out) {
    static void *first_table[SLOTS], *later_table[SLOTS], *const empty_table[SLOTS];
    static void *_Atomic first_loader;
    if (!target || !slots_out || !table_out) return CL_INVALID_VALUE;
    int saved_errno = errno;
    Dl_info loader = {.dli_fbase = &loader};
    dladdr(__builtin_return_address(0), &loader);
    modules_add_loader(__builtin_return_address(0));
    errno = saved_errno;
    *slots_out = target_slots < SLOTS ? target_slots : SLOTS;

    void *earlier = NULL;
    if (!atomic_compare_exchange_strong(&first_loader, &earlier, loader.dli_fbase)) {
        /* Listed twice for one loader, the layer must not call itself. A second loader shares the
         * first one's route, which dispatches by object, but keeps its own list of platforms. */
        *table_out = earlier == loader.dli_fbase ? empty_table : later_table;
        return CL_SUCCESS;
    }
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        size_t slot = rows[i].slot;
        if (slot >= target_slots || !target[slot]) continue;
        below.functions[i] = target[slot];
        first_table[slot] = rows[i].function;
        if (i != FUNCTION_clGetPlatformIDs && i != FUNCTION_clGetExtensionFunctionAddress)
            later_table[slot] = rows[i].function;
    }
    below.loader = loader.dli_fbase;
    route_fill_gaps(&below);
    tracer.routes |= ROUTE_LAYER;
    *table_out = first_table;
    return CL_SUCCESS;
}

const struct opencl_route *layer_route(void) {
    return tracer.routes & ROUTE_LAYER ? &below : NULL;
}

const struct opencl_route *layer_shorten(const struct opencl_route *route) {
    bool same_way = is_first && route->needs_token && route->loader == below.loader;
    return same_way && layer_route() ? &below : route;
}

static bool is_listed(const char *list, const char *file) {
    size_t size = strlen(file);
    for (const char *at = list; (at = strstr(at, file)); at++)
        if ((at == list || at[-1] == '/' || at[-1] == ':') && (!at[size] || at[size] == ':'))
            return true;
    return false;
}

void layer_announce(void) {
    Dl_info self;
    if (!dladdr((void *)layer_announce, &self)) return;
    const char *list = getenv("OPENCL_LAYERS"), *path = self.dli_fname;
    bool listed = list && is_listed(list, basename(path));
    is_first = !listed || is_listed(strchr(list, ':') ? strrchr(list, ':') : list, basename(path));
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
