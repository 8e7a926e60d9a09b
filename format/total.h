/* A summary of durations that merges exactly, in any order: count, sum, extremes, and a histogram
 * whose buckets are at most 1/128 of their value wide. Not thread-safe. */
#pragma once

#include "format/records.h"

enum { TOTAL_STEP_BITS = 7, TOTAL_STEPS = 1 << TOTAL_STEP_BITS, TOTAL_BUCKETS = 58 * TOTAL_STEPS };

struct total_bucket {
    uint64_t count; /* 0: a free slot */
    uint32_t index;
};

/* All zero is an empty total. Its memory grows with the buckets in use. */
struct total {
    uint64_t count, sum_ns, min_ns, max_ns;
    struct total_bucket *slots; /* a hash table by bucket index */
    uint32_t capacity, used;
};

/* Below 256 ns each value has a bucket; above, each doubling has 128. */
static inline uint32_t total_bucket_of(uint64_t ns) {
    unsigned shift = (63 ^ __builtin_clzll(ns | TOTAL_STEPS)) - TOTAL_STEP_BITS;
    return shift * TOTAL_STEPS + (uint32_t)(ns >> shift);
}

/* Where the search for a bucket starts. An odd factor scatters the indexes, yet neighbours, which
 * most are, never share a slot. */
static inline uint32_t total_first_slot(const struct total *total, uint32_t index) {
    return (index * 0x9e3779b1U) & (total->capacity - 1);
}

/* These return 0, or -ENOMEM with the histogram short of what the other figures count. */
int total_merge(struct total *into, const struct total *from);
int total_add_searching(struct total *total, uint64_t duration_ns);

/* Needs no search for a bucket that is in use, in its first slot, and not saturated. */
static inline int total_add(struct total *total, uint64_t duration_ns) {
    if (!total->slots) return total_add_searching(total, duration_ns);
    uint32_t index = total_bucket_of(duration_ns);
    struct total_bucket *slot = &total->slots[total_first_slot(total, index)];
    if (slot->index != index || slot->count + 1 < 2) return total_add_searching(total, duration_ns);
    slot->count++;
    total->count++;
    total->sum_ns += duration_ns;
    if (duration_ns < total->min_ns) total->min_ns = duration_ns;
    if (duration_ns > total->max_ns) total->max_ns = duration_ns;
    return 0;
}

/* Frees the histogram and leaves an empty total. */
void total_clear(struct total *total);

/* The `used` buckets in rising order, for the caller to free; NULL when out of memory or empty. */
struct total_bucket *total_buckets(const struct total *total);

/* The middle of a bucket, kept between the total's extremes. */
uint64_t total_bucket_ns(const struct total *total, uint32_t index);

/* Within 0.4% of the true median. 0 for an empty total. */
uint64_t total_median_ns(const struct total *total);

/* A histogram in a trace is a list of (distance from the previous index, count) pairs. One with up
 * to TOTAL_MAX_PACKED buckets fits a record. */
enum { TOTAL_MAX_PACKED = TRACE_MAX_LIST / 12 };

/* Sets the record's durations; its histogram points into `space`. Returns 0, -ENOMEM or -E2BIG. */
int total_pack(const struct total *total, struct site_total_record *record,
               uint8_t space[TRACE_MAX_LIST]);

/* Adds the record's durations. Returns 0, -ENOMEM, or -EBADMSG with nothing added. */
int total_unpack(struct total *into, const struct site_total_record *record);
