/* Devices, as the trace describes them. Any thread may call. */
#ifndef CLPROF_PRELOAD_OPENCL_DEVICES_H
#define CLPROF_PRELOAD_OPENCL_DEVICES_H

#include "preload/opencl/route.h"

/* The id of a valid device's definition. Slow: it asks the driver. */
uint32_t device_define(const struct opencl_route *route, cl_device_id device);

#endif
