/* Gives definitions their ids and queues them for the trace. Any thread may call; all of it takes
 * a lock or allocates, so callers keep the ids that they need often. An id of 0 means that memory
 * or ids ran out, which is counted as a loss. Ids stay valid in a forked child. */
#ifndef CLPROF_PRELOAD_DEFINITIONS_H
#define CLPROF_PRELOAD_DEFINITIONS_H

#include "format/codec.h"

/* The id of the definition with this content, new or not. The record's own id must be 0. */
uint32_t define(const struct record *record);

uint32_t define_function(const char *name);

/* The id of a source or log, stored once. */
uint32_t define_text(const char *text, size_t size);

/* For definitions that their caller keeps distinct: queued as they are, then forgotten. */
uint32_t definitions_new_id(enum record_kind kind);
void definitions_add(const struct record *record);

/* Hands over, oldest first, what has been queued since the last call. When the process is ending it
 * frees nothing: a signal may have interrupted malloc(). */
void definitions_take(void (*emit)(const struct record *record), bool ending);

/* In a forked child: queues again all that define() was given, for the child's own trace. */
void definitions_restart(void);

#endif
