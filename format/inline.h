/* For the few functions that run for every record, and are too long for a compiler to inline by
 * its own choice. */
#ifndef CLPROF_FORMAT_INLINE_H
#define CLPROF_FORMAT_INLINE_H

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
