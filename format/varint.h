/* Unsigned LEB128 numbers, and the zigzag mapping that keeps small differences short. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VARINT_MAX_SIZE = 10 };

/* The unread part of some bytes. A read that fails sets `bad`, which stays set, and gives 0. */
struct cursor {
    const uint8_t *at, *end;
    bool bad;
};

static inline struct cursor cursor_over(const void *data, size_t size) {
    const uint8_t *at = data;
    return (struct cursor){.at = at, .end = size ? at + size : at};
}

/* Returns the end of what it wrote. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline __attribute__((always_inline)) uint64_t varint_get(struct cursor *in) {
    uint64_t value = 0;
#pragma GCC unroll 10
    for (unsigned shift = 0; shift < 64; shift += 7) {
        if (in->at == in->end) break;
        uint8_t byte = *in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (__builtin_expect(byte < 0x80, 1)) return value;
    }
    in->bad = true;
    return 0;
}

/* Both work modulo 2^64, so the difference of any two values survives. */
static inline uint64_t zigzag(uint64_t difference) {
    return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t unzigzag(uint64_t value) {
    return (value >> 1) ^ (0 - (value & 1));
}
