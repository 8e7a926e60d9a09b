/* A capture's memory on the device, and launches on it. All variants use the same objects, since
 * where memory lies can matter more than a change to the kernel. */
#pragma once

#include "replay/device.h"

struct stage {
    const struct replay_device *device;
    const struct capture *capture;
    struct object {
        void *handle; /* a cl_mem, or an address */
        bool is_svm;
        size_t guard_bytes; /* that follow an output, to catch writes past its end */
        bool is_written;    /* some launch has changed it */
        char *found;        /* by stage_read(), with the guard */
    } * objects;            /* by memory */
    void **values;          /* by argument: its memory object, address or sampler */
    bool lacks_stamps;      /* so launches are timed by the host */
};

/* With `other`, which has read its outputs, it shares the objects that are alike. */
bool stage_open(struct stage *stage, const struct replay_device *device,
                const struct capture *capture, struct stage *other, GError **error);

/* Puts back what launches are known to write, or else all of it, and runs the kernel once. */
bool stage_launch(struct stage *stage, cl_kernel kernel, struct group local, bool restores_all,
                  uint64_t *time_ns, GError **error);

/* Fills in each object's `found`. */
bool stage_read(struct stage *stage, GError **error);

bool stage_is_overrun(const struct stage *stage, size_t memory);

/* Local memory tends to go with the work items, so a larger group gets more of it. */
size_t local_bytes_for(const struct capture *capture, const struct argument *argument,
                       struct group local);
