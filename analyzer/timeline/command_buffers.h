/* PoCL and Intel's runtime give a command buffer the stamps of a marker at its end. This finds out
 * whether a driver does, and when each buffer could have started. */
#pragma once

#include "analyzer/timeline/event.h"
#include "analyzer/trace/trace.h"

static inline bool site_is_command_buffer(const struct site *site) {
    return site->op == OP_KERNEL && strcmp(site->function, "clEnqueueCommandBufferKHR") == 0;
}

/* How long before its START it was enqueued and its predecessor had ended. */
static inline uint64_t ready_before_ns(const struct stamps *stamps, uint64_t previous_end_ns) {
    uint64_t ready_ns = previous_end_ns <= stamps->end_ns ? MAX(stamps->queued_ns, previous_end_ns)
                                                          : stamps->queued_ns;
    return stamps->start_ns - MIN(stamps->start_ns, ready_ns);
}

/* NULL for a trace with no command buffer. */
struct buffer_check *buffer_check_new(const struct trace *trace);
void buffer_check_free(struct buffer_check *check);

/* Every event, in the order of the file. */
void buffer_check_take(struct buffer_check *check, const struct event *event);

/* The `late_buffers` of a device's correction. */
GArray *buffer_check_result(struct buffer_check *check, uint32_t device);
