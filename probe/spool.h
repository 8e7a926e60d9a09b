/* Carries the launcher's sightings of a process to the tracer in it, which has no thread before the
 * first traced call. It is a file in memory that the launcher holds, and goes with it. */
#pragma once

#include "probe/python/frames.h"
#include "probe/sighting.h"

/* Has the launcher's process id. */
#define SPOOL_VARIABLE "CLPROF_LAUNCHER"

enum { SPOOL_MAX_STACK = 256 << 10 };

/* For the launcher. Returns a descriptor, or -1. */
int spool_create(pid_t pid);

/* Returns false once the tracer has taken over. */
bool spool_add(int spool, const struct sighting *seen, const uint8_t *stack);

/* For the tracer: hands over all sightings of this process, and then ends the launcher's watch. */
void spool_take_over(pid_t launcher, sighting_sink *sink, void *context);

/* A Python frame as a SEEN_SCRIPT_FRAME, and back. */
void spool_pack_frame(const struct frame_text *text, sighting_sink *sink, void *context);
bool spool_unpack_frame(const struct sighting *seen, const uint8_t *bytes, struct frame_text *text);
