/* A job's messages on the time axis, for the arrows of timelines. */
#pragma once

#include "analyzer/profile/profile.h"

/* From the entry of the call that sent it to the return of the one that received it. */
struct arrow {
    guint processes[2]; /* places in the profile's list: the sender's, and the receiver's */
    uint32_t threads[2];
    uint64_t start_ns, end_ns, bytes;
    uint64_t wait_ns; /* of the receiver's call, until it was sent */
};

/* Those that pass the filters at both ends. */
void arrows_each(const struct profile *profile,
                 void (*visit)(void *data, const struct arrow *arrow), void *data);
