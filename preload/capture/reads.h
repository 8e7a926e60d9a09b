/* Reads a capture's memories, on the launch's own queue. */
#pragma once

#include "preload/capture/capture.h"

/* Enqueues the reads, the first of them after these events, and sets `last_read`. Never blocks.
 * After a refusal some may be under way all the same. */
void reads_enqueue(struct capture *capture, bool after_launch, cl_uint count,
                   const cl_event *events);
