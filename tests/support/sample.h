/* A small trace with every kind of record, for tests and as the fuzzer's seed. */
#pragma once

#include "format/records.h"

/* Of a job of `size` ranks, or of a plain process when that is 0. Durations grow with the rank. */
void sample_write(const char *path, uint32_t rank, uint32_t size, enum process_end end);
