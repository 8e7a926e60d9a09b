/* Unwinding any stack, on any processor: by libunwind, or by the C library where libunwind is
 * missing or cannot be trusted. Any thread may call. */
#ifndef CLPROF_PRELOAD_STACK_UNWINDER_H
#define CLPROF_PRELOAD_STACK_UNWINDER_H

#include <stddef.h>
#include <stdint.h>

/* Room for the frames between the unwinder and the program. */
enum { UNWINDER_OWN_FRAMES = 16 };

/* Stores up to `limit` return addresses, from `first` outwards, and returns their number.
 * `addresses` must have room for UNWINDER_OWN_FRAMES more. */
size_t unwinder_run(uintptr_t *addresses, size_t limit, const void *first);

#endif
