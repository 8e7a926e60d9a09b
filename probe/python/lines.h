/* Finds an instruction's line in a code object's co_linetable. */
#pragma once

#include <stdint.h>

struct line_table {
    int (*next_byte)(void *context); /* -1 at the end */
    void *context;
    int32_t first_line;
};

/* Both take the index of a two-byte instruction, and return 0 if it has no line. */
uint32_t lines_find_3_10(const struct line_table *table, int64_t index);
uint32_t lines_find(const struct line_table *table, int64_t index); /* from 3.11 on */
