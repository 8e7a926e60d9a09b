/* The ways from the tracer to the next OpenCL implementation in line. Routes live for ever. */
#ifndef CLPROF_PRELOAD_OPENCL_ROUTE_H
#define CLPROF_PRELOAD_OPENCL_ROUTE_H

#include "preload/opencl/functions.h"
#include "preload/stack/stack.h"

struct opencl_route {
    /* The call goes to a loader, which may pass it to the tracer again, as a layer. It then carries
     * a token in `local`, which the layer's entry consumes. A flag for the whole call would hide
     * the calls that a callback makes meanwhile. */
    bool needs_token;
    const void *loader;              /* its base address, unless another library stands before it */
    void *functions[FUNCTION_COUNT]; /* no core function is NULL */
};

/* How a call reached the tracer. */
struct entry {
    const struct opencl_route *route;
    struct caller caller;
};

static inline void *route_take(const struct opencl_route *route, enum function function) {
    if (route->needs_token) local.token = (uint16_t)(function + 1);
    return route->functions[function];
}

/* The function to call, at once, for the program or for the tracer itself. */
#define NEXT(route, name) ((name##_type *)route_take(route, FUNCTION_##name))

/* For the end of an entry point: where the tracer is no layer, nobody has consumed the token. */
static inline void drop_token(const struct entry *entry) {
    (void)entry;
    local.token = 0;
}

/* Replaces the core functions that are NULL by ones that fail. */
void route_fill_gaps(struct opencl_route *route);

/* A new route to the loader that the program would have called; NULL when there is none. Slow. */
const struct opencl_route *route_to_loader(void);

/* One on which every call fails. */
const struct opencl_route *route_to_nowhere(void);

#endif
