#include "preload/opencl/route.h"

#include "preload/stack/modules.h"
#include "timers/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#define PROBE "clGetPlatformInfo"

/* These stand for functions with any parameters, which every supported ABI allows. */
static cl_int no_platform(void) {
    return CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int no_operation(void) {
    return CL_INVALID_OPERATION;
}

static void *no_object(void) {
    return NULL;
}

void route_fill_gaps(struct opencl_route *route) {
    static const bool returns_status[] = {
#define ROW(result, name, ...) __builtin_types_compatible_p(result, cl_int),
        EVERY_ROW(CORE_FUNCTIONS)
#undef ROW
    };
    if (!route->functions[FUNCTION_clGetPlatformIDs])
        route->functions[FUNCTION_clGetPlatformIDs] = (void *)no_platform;
    for (size_t i = 0; i < sizeof returns_status; i++)
        if (!route->functions[i])
            route->functions[i] = returns_status[i] ? (void *)no_operation : (void *)no_object;
}

/* The stand-in libOpenCL depends on the tracer, so a search through it comes back here. */
static void *unless_ours(void *address) {
    Dl_info found, ours;
    bool is_ours = address && dladdr(address, &found) && dladdr((void *)unless_ours, &ours) &&
                   found.dli_fbase == ours.dli_fbase;
    return is_ours ? NULL : address;
}

/* The loader that is there; else the one behind the stand-in; else, for a program that found our
 * symbols by looking and has no loader of its own, the system's. */
static void *open_loader(void) {
    Dl_info found;
    void *probe = unless_ours(symbols_find_next(PROBE));
    if (probe && dladdr(probe, &found)) return dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    const char *path = getenv("CLPROF_LOADER");
    return dlopen(path && *path ? path : "libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
}

/* Takes no lock of the tracer's, since the dynamic loader has its own. Threads may race. */
static const struct opencl_route *resolve(void) {
    void *loader = open_loader();
    void *probe = loader ? unless_ours(dlsym(loader, PROBE)) : NULL;
    struct opencl_route *route = probe ? calloc(1, sizeof *route) : NULL;
    if (!route) return NULL;
    Dl_info found = {0};
    dladdr(probe, &found);
    route->needs_token = true;
    route->loader = found.dli_fbase;
    for (size_t i = 0; i < CORE_FUNCTION_COUNT; i++) {
        void *next = dlsym(RTLD_NEXT, function_names[i]), *own = dlsym(loader, function_names[i]);
        route->functions[i] = next ? next : unless_ours(own);
        if (next && next != own) route->loader = NULL;
    }
    route_fill_gaps(route);
    modules_add_loader(probe);
    tracer.routes |= ROUTE_SYMBOLS;
    return route;
}

const struct opencl_route *route_to_loader(void) {
    int saved_errno = errno;
    const struct opencl_route *route = resolve();
    dlerror();
    errno = saved_errno;
    return route;
}

const struct opencl_route *route_to_nowhere(void) {
    static struct opencl_route nowhere;
    route_fill_gaps(&nowhere);
    return &nowhere;
}
