/* Tells a driver's or MPI library's threads from the program's, by where they were started. */
#pragma once

#include "format/records.h"

#include <sys/types.h>

/* Reports each thread of a library that has begun to run since the last call. For one thread. */
void births_take(void (*report)(pid_t tid, enum thread_owner owner));

void births_after_fork(void);
