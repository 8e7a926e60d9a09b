/* The hash behind chunk checksums, content hashes and the tracer's tables. Part of the format. */
#pragma once

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* One-to-one in each argument, so a change within one word always changes the final hash. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    const uint8_t *at = data;
    uint64_t hash = hash_word(seed, size), word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_word(hash, le64toh(word));
    }
    if (size == 0) return hash;
    word = 0;
    memcpy(&word, at, size);
    return hash_word(hash, le64toh(word));
}
