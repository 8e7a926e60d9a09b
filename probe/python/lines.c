#include "probe/python/lines.h"

#include <stdbool.h>

static int next(const struct line_table *table) {
    return table->next_byte(table->context);
}

static uint32_t line_or_none(int64_t line, bool has_line) {
    return has_line && line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}

/* Pairs of bytes: how many bytes of code are covered, and a signed change of line. */
uint32_t lines_find_3_10(const struct line_table *table, int64_t index) {
    enum { NO_LINE = -128 };
    int64_t line = table->first_line, end = 0;
    for (int size; (size = next(table)) >= 0;) {
        int change = next(table);
        if (change > INT8_MAX) change -= 256;
        if (change != NO_LINE) line += change;
        end += size;
        if (index < end / 2) return line_or_none(line, change != NO_LINE);
    }
    return 0;
}

/* Six bits a byte, low ones first, while bit 6 is set; the lowest bit of all is the sign. */
static int64_t signed_varint(const struct line_table *table) {
    int64_t value = 0;
    for (unsigned shift = 0; shift < 36; shift += 6) {
        int byte = next(table);
        if (byte < 0) break;
        value |= (int64_t)(byte & 63) << shift;
        if (!(byte & 64)) break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* Only the first byte of an entry has bit 7 set. Bits 3 to 6 are its form, which CPython lists as
 * _PyCodeLocationInfoKind; bits 0 to 2 are the number of instructions less one. */
uint32_t lines_find(const struct line_table *table, int64_t index) {
    enum { ONE_LINE = 10, NO_COLUMNS = 13, LONG = 14, NONE = 15 };
    int64_t line = table->first_line, end = 0;
    for (int byte; (byte = next(table)) >= 0;) {
        if (!(byte & 0x80)) continue; /* columns, or the line where an expression ends */
        int form = (byte >> 3) & 15;
        if (form == NO_COLUMNS || form == LONG)
            line += signed_varint(table);
        else if (form >= ONE_LINE && form != NONE)
            line += form - ONE_LINE;
        end += (byte & 7) + 1;
        if (index < end) return line_or_none(line, form != NONE);
    }
    return 0;
}
