/* The symbols that stand in front of libOpenCL's. */
#include "preload/opencl/route.h"

static const struct opencl_route *_Atomic known;

/* While there is no loader, each call looks again. */
static inline const struct opencl_route *route(void) {
    const struct opencl_route *found = atomic_load_explicit(&known, memory_order_acquire);
    if (found) return found;
    if (!(found = route_to_loader())) return route_to_nowhere();
    known = found;
    return found;
}

#define ROW(result, name, ...)                                                                     \
    EXPORT result name(PARAMETERS(__VA_ARGS__)) {                                                  \
        __attribute__((cleanup(drop_token))) struct entry entry = {route(), CALLER};               \
        return traced_##name(&entry MORE_ARGUMENTS(__VA_ARGS__));                                  \
    }
EVERY_ROW(CORE_FUNCTIONS)
