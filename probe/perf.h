/* Snapshots of a running thread, from perf_event_open's software clock. */
#pragma once

#include "probe/sighting.h"

#include <stddef.h>

/* All zero is closed. An open one has a mapping, which fork() does not copy, and no descriptor. */
struct perf {
    struct perf_event_mmap_page *page;
    size_t size;
    bool misses_kernel;
};

/* Returns 0 or a negative errno value, which is -ENOMEM if the buffer could not be locked. */
int perf_open(struct perf *perf, pid_t tid, uint32_t period_ns);
void perf_close(struct perf *perf);

/* Hands over the snapshots since the last call, and returns how many the kernel had no room for. */
uint32_t perf_drain(struct perf *perf, pid_t tid, sighting_sink *sink, void *context);
