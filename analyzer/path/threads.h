/* Replays the actions of a process's threads. */
#pragma once

#include "analyzer/path/process.h"

/* Takes the actions up to that time of the process's own clock. */
void threads_run_until(struct model_process *process, uint64_t time_ns);

/* Takes all the rest, and gives the end of the process. */
struct moment threads_finish(struct model_process *process);
