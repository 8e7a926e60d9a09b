/* Extension functions, which a program calls through pointers that differ between platforms. Each
 * distinct pointer gets an entry point of its own, so every call goes where it would have gone. */
#include "preload/opencl/api.h"

enum { SLOTS = 8 };

/* Each has the core functions of the route that first asked. Written under tracer.tables. */
static struct opencl_route slots[SLOTS];

#define ENTRY_POINT(slot, result, name, ...)                                                       \
    static result name##_##slot(PARAMETERS(__VA_ARGS__)) {                                         \
        __attribute__((cleanup(drop_token))) struct entry entry = {&slots[slot], CALLER};          \
        return traced_##name(&entry MORE_ARGUMENTS(__VA_ARGS__));                                  \
    }
/* clang-format off */
#define EACH_SLOT(f, ...) f(0, __VA_ARGS__) f(1, __VA_ARGS__) f(2, __VA_ARGS__) f(3, __VA_ARGS__) \
    f(4, __VA_ARGS__) f(5, __VA_ARGS__) f(6, __VA_ARGS__) f(7, __VA_ARGS__)
/* clang-format on */
#define ROW(...) EACH_SLOT(ENTRY_POINT, __VA_ARGS__)
EVERY_ROW(EXTENSION_FUNCTIONS)
#undef ROW

static const struct extension {
    enum function function;
    void *entry_points[SLOTS];
} extensions[] = {
#define ADDRESS(slot, name) name##_##slot,
#define ROW(result, name, ...) {FUNCTION_##name, {EACH_SLOT(ADDRESS, name)}},
    EVERY_ROW(EXTENSION_FUNCTIONS)
#undef ROW
};

static void *entry_point(const struct opencl_route *route, const struct extension *extension,
                         void *real) {
    for (size_t i = 0; i < SLOTS; i++) {
        if (real == extension->entry_points[i]) return real;
        if (!slots[i].functions[FUNCTION_clGetPlatformIDs]) slots[i] = *route;
        void **target = &slots[i].functions[extension->function];
        if (!*target) *target = real;
        if (*target == real) return extension->entry_points[i];
    }
    tracer_lose();
    return real;
}

/* NULL, and functions that the table lacks, are handed back untouched. */
static void *wrap(const struct opencl_route *route, const char *name, void *real) {
    for (size_t i = 0; real && i < sizeof extensions / sizeof *extensions; i++) {
        if (strcmp(name, function_names[extensions[i].function]) != 0) continue;
        lock_take(&tracer.tables);
        real = entry_point(route, &extensions[i], real);
        lock_drop(&tracer.tables);
    }
    return real;
}

void *traced_clGetExtensionFunctionAddress(const struct entry *entry, const char *name) {
    struct call call;
    if (!call_begin(&call)) return NEXT(entry->route, clGetExtensionFunctionAddress)(name);
    void *real = FORWARD(&call, NEXT(entry->route, clGetExtensionFunctionAddress)(name));
    void *address = wrap(entry->route, name, real);
    counted_end(&call, FUNCTION_clGetExtensionFunctionAddress, false);
    return address;
}

void *traced_clGetExtensionFunctionAddressForPlatform(const struct entry *entry,
                                                      cl_platform_id platform, const char *name) {
    struct call call;
    bool traced = call_begin(&call);
    void *address =
        FORWARD_IF(traced, &call,
                   NEXT(entry->route, clGetExtensionFunctionAddressForPlatform)(platform, name));
    if (!traced) return address;
    address = wrap(entry->route, name, address);
    counted_end(&call, FUNCTION_clGetExtensionFunctionAddressForPlatform, false);
    return address;
}
