/* Which run a trace belongs to and which rank a process is, as the tracer and the launcher must
 * agree on them. */
#pragma once

#include "format/chunk.h"

/* Enough of a trace's start to hold the PROCESS record of its first chunk. */
enum { IDENTITY_START_SIZE = TRACE_HEADER_SIZE + 2 * TRACE_MAX_STRING };

bool trace_is_of_run(const uint8_t *start, size_t size, const char *run_id);

/* The rank that the job's starter has set, for use before MPI can be asked; -1 when there is none.
 */
int rank_from_environment(void);

/* The value of the first of these variables that is not empty, or NULL. */
#define FIRST_SET(...) environment_first((const char *const[]){__VA_ARGS__, NULL})
const char *environment_first(const char *const *names);
