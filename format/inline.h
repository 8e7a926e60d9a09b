/* For the few functions that run for every record, and are too long for a compiler to inline by
 * its own choice. */
#pragma once

#define ALWAYS_INLINE static inline __attribute__((always_inline))
