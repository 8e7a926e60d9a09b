/* Devices, as the trace describes them. Any thread may call. */
#pragma once

#include "preload/opencl/dispatch.h"

struct device {
    uint32_t id; /* of its definition */
    bool is_cpu;
    bool always_gives_stamps; /* whether or not a queue has the profiling flag */
};

/* For a valid device. Slow: it asks the driver. */
struct device device_define(const struct dispatch *next, cl_device_id device);
