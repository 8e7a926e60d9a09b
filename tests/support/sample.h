/* A small trace with every kind of record, for tests and as the fuzzer's seed. */
#ifndef CLPROF_TESTS_SUPPORT_SAMPLE_H
#define CLPROF_TESTS_SUPPORT_SAMPLE_H

#include "format/records.h"

/* Of a job of `size` ranks, or of a plain process when that is 0. Durations grow with the rank. */
void sample_write(const char *path, uint32_t rank, uint32_t size, enum process_end end);

#endif
