/* Gives the program its figures since the latest reset. All are as in engine_abi.h. */
#pragma once

#include "timers/engine_abi.h"

struct engine_snapshot *engine_snapshot(void);
int engine_sum(const char *const *path, size_t depth, const char *event, struct engine_sum *sum);
int engine_thread_sum(int thread, const char *name, struct engine_thread_sum *sum);
size_t engine_thread_names(int thread, size_t index, const char **name);
int engine_last_thread(void);
void engine_reset(void);
int engine_latest(int thread, const char *name, uint64_t *ns);
void engine_zero(const char *name);
