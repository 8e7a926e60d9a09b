/* The tracer as an OpenCL layer, for programs that look up libOpenCL's functions themselves. */
#ifndef CLPROF_PRELOAD_OPENCL_LAYER_H
#define CLPROF_PRELOAD_OPENCL_LAYER_H

/* Adds this library to OPENCL_LAYERS. In every process: ocl-icd splits the variable in place, so a
 * child inherits only its first entry. */
void layer_announce(void);

/* The way on from the layer; NULL unless a loader has made the tracer one. */
const struct opencl_route *layer_route(void);

/* A route with the same effect, but without any detour through the loader and back. */
const struct opencl_route *layer_shorten(const struct opencl_route *route);

#endif
