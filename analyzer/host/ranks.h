/* In which function a rank spends more time than the others. The list HOST_RANKS has the costliest
 * functions of each rank for that, as stacks of one frame with no line, and with no thread. */
#pragma once

#include "analyzer/host/host_time.h"

/* Of one process, whose other lists are whole. */
void host_note_rank(struct host_time *host, int64_t rank);

struct host_excess {
    const struct frame *function; /* NULL if there is none */
    uint64_t time_ns;             /* beyond the mean of the other processes */
};

struct host_excess host_rank_excess(const struct host_time *host, int64_t rank);
