/* A trace's events in the order of the file, with their ids checked, their stamps corrected and the
 * filters applied. */
#pragma once

#include "analyzer/timeline/event.h"
#include "analyzer/trace/trace.h"

struct stream *stream_open(const struct trace *trace);
void stream_close(struct stream *stream);

/* NULL at the end. The event lasts until the next call. */
const struct event *stream_next(struct stream *stream);

/* Records skipped so far, because they made no sense or their definitions are lost. */
uint64_t stream_skipped(const struct stream *stream);

/* Bytes that all streams have read so far, for a progress line. */
uint64_t stream_progress_bytes(void);
