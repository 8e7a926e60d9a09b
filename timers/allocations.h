/* Host memory, as the program declares it. See struct engine. */
#pragma once

#include "timers/engine_abi.h"

int64_t engine_allocated(const char *site, size_t size, uint64_t bytes);
int64_t engine_freed(uint64_t bytes);
void engine_memory(struct engine_memory *memory);
