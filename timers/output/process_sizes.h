/* The memory of this process as the kernel counts it. */
#pragma once

#include <stdint.h>

struct process_sizes {
    uint64_t virtual_bytes, resident_bytes, shared_bytes, text_bytes, data_bytes;
};

/* Returns 0, or a negative errno value with the sizes all zero. */
int output_process_sizes(struct process_sizes *sizes);
