/* Times and counts that the program has measured itself, as struct engine describes them. */
#ifndef CLPROF_TIMERS_ADDED_H
#define CLPROF_TIMERS_ADDED_H

#include <stddef.h>
#include <stdint.h>

int engine_add_time(const char *name, size_t size, double seconds, uint64_t calls);
int engine_add_interval(const char *name, size_t size, double start);
void engine_count(uint64_t operations, uint64_t bytes);

#endif
