/* GPTL's calls with a handle, for a name without a terminator. */
#pragma once

#include <stddef.h>

int handles_init(const char *name, size_t size, void *handle);
int handles_start(const char *name, size_t size, const void *handle);
int handles_stop(const char *name, size_t size, const void *handle);
