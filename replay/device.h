/* The device that a capture is replayed on. This and all that takes a struct replay_device run only
 * in the worker's process, whose end frees everything. */
#pragma once

#include "replay/capture.h"
#include "replay/status.h"

struct device_facts {
    char name[256];
    size_t max_group_items, max_group_sizes[3];
    bool lacks_stamps;
};

struct replay_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    bool has_svm;
    cl_ulong max_buffer_bytes;
    struct device_facts facts;
    cl_kernel evictor; /* unless NULL, it runs before each launch */
};

/* With NULL for `wanted`, the captured device if there is one of its name, and else the first. */
bool device_open(struct replay_device *device, const char *wanted, const struct capture *capture,
                 GError **error);

/* From now on, device_evict() pushes other data out of the nearer caches of every core. */
bool device_start_evicting(struct replay_device *device, GError **error);
cl_int device_evict(const struct replay_device *device);
