/* Devices, as the trace describes them. Any thread may call. */
#pragma once

#include "preload/opencl/dispatch.h"

struct device {
    uint32_t id;              /* of its definition */
    bool always_gives_stamps; /* whether or not a queue has the profiling flag */
    uint64_t event_ns, flag_ns, flag_with_event_ns; /* as in struct calibration */
};

/* For a valid device. Slow: it asks the driver. */
struct device device_define(const struct dispatch *next, cl_device_id device);
