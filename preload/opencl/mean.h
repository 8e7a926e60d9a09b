/* A running mean, as preload/opencl/sampling.c keeps them. */
#ifndef CLPROF_PRELOAD_OPENCL_MEAN_H
#define CLPROF_PRELOAD_OPENCL_MEAN_H

#include <stdint.h>

/* Threads that share one may lose each other's updates, which only makes it older. */
struct mean {
    _Atomic double value;
    _Atomic uint32_t count;
};

#endif
