#include "preload/opencl/loader.h"

#include "preload/opencl/table.h"
#include "preload/stack/modules.h"
#include "timers/symbols.h"

#include <dlfcn.h>
#include <string.h>

#define PROBE "clGetPlatformInfo"

static const struct core_function {
    const char *name;
    uint16_t slot;
    bool returns_status;
} core_functions[] = {
#define ROW(type, name, ...) {#name, SLOT_OF(name), __builtin_types_compatible_p(type, cl_int)},
    CORE_FUNCTIONS
#undef ROW
};

#define FOR_EACH_FUNCTION(f)                                                                       \
    for (const struct core_function *f = core_functions;                                           \
         f < core_functions + LENGTH(core_functions); f++)

const struct dispatch *_Atomic loader_found;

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

void loader_fill_gaps(struct dispatch *next) {
    if (!next->table.clGetPlatformIDs) next->slots[SLOT_OF(clGetPlatformIDs)] = (void *)no_platform;
    FOR_EACH_FUNCTION(f) {
        if (!next->slots[f->slot])
            next->slots[f->slot] = f->returns_status ? (void *)no_operation : (void *)no_object;
    }
}

void *loader_function(const struct dispatch *next, const char *name) {
    FOR_EACH_FUNCTION(f) {
        if (strcmp(name, f->name) == 0) return next->slots[f->slot];
    }
    return NULL;
}

/* The shim libOpenCL depends on the tracer, so a search through it comes back here. */
static void *unless_ours(void *address) {
    Dl_info found, ours;
    bool is_ours = address && dladdr(address, &found) && dladdr((void *)unless_ours, &ours) &&
                   found.dli_fbase == ours.dli_fbase;
    return is_ours ? NULL : address;
}

/* Takes the loader that is there, or else the one behind the shim. A program that found our symbols
 * by looking, and has no loader of its own, gets the system's. */
static void *open_loader(void) {
    Dl_info found;
    void *probe = unless_ours(symbols_find_next(PROBE));
    if (probe && dladdr(probe, &found)) return dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    const char *path = getenv("CLPROF_LOADER");
    return dlopen(path && *path ? path : "libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
}

/* Takes no lock of the tracer's, since the dynamic loader has its own. Threads may race. */
static const struct dispatch *resolve(void) {
    void *loader = open_loader();
    void *probe = loader ? unless_ours(dlsym(loader, PROBE)) : NULL;
    struct dispatch *next = probe ? calloc(1, sizeof *next) : NULL;
    if (!next) return NULL;
    Dl_info found = {0};
    dladdr(probe, &found);
    next->needs_token = true;
    next->loader = found.dli_fbase;
    FOR_EACH_FUNCTION(f) {
        void *first = dlsym(RTLD_NEXT, f->name), *own = dlsym(loader, f->name);
        next->slots[f->slot] = first ? first : unless_ours(own);
        if (first && first != own) next->loader = NULL;
    }
    loader_fill_gaps(next);
    modules_hide(probe);
    tracer.routes |= ROUTE_SYMBOLS;
    return next;
}

const struct dispatch *loader_search(void) {
    static struct dispatch failing;
    PRESERVE_ERRNO;
    const struct dispatch *next = resolve();
    dlerror();
    if (next) {
        loader_found = next;
        return next;
    }
    loader_fill_gaps(&failing);
    return &failing;
}
