/* Begins, ends and added time, by name. All are as in struct engine. */
#pragma once

#include "timers/engine_abi.h"

int engine_begin(const char *name, size_t size);
int engine_begin_excluded(const char *name, size_t size);
int engine_end(const char *name, size_t size);
__attribute__((nonnull)) int engine_begin_terminated(const char *name);
__attribute__((nonnull)) int engine_end_terminated(const char *name);
clprof_handle engine_handle(const char *name, size_t size);
int engine_begin_handle(clprof_handle handle);
int engine_end_handle(clprof_handle handle);

int engine_add_time(const char *name, size_t size, double seconds, uint64_t calls);
int engine_add_interval(const char *name, size_t size, double start);
void engine_count(uint64_t operations, uint64_t bytes);

/* As in struct engine_v2. */
uint64_t engine_failed_ends(void);
uint64_t engine_ends_out_of_order(void);
