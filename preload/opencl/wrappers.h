/* The wrappers of the OpenCL functions and their entry points, all made from table.h. Most of those
 * are exported symbols, or are handed out by clGetExtensionFunctionAddress*(). */
#pragma once

#include "preload/opencl/dispatch.h"

/* For the tracer as a layer, once dispatch_below_layer is set. NULL where it has no wrapper. */
INTERNAL void *const layer_entry_points[DISPATCH_SLOTS];
