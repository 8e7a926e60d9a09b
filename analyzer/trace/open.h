/* Opens a trace file and reads its definitions. */
#pragma once

#include "analyzer/trace/trace.h"

/* NULL with an error for a file that is missing, empty, foreign or of a newer version. The options
 * must outlive the trace. */
struct trace *trace_open(const char *path, const struct options *options, GError **error);
void trace_close(struct trace *trace);

/* Reads only as far as it must, and resolves no symbols. */
bool trace_identify(const char *path, struct identity *identity, GError **error);
