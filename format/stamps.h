/* What one command's stamps tell by themselves. The tracer's totals and the analyzer share this, so
 * that a command counts the same in either. The analyzer also checks them against the host. */
#pragma once

#include "format/records.h"

/* Longer than any run: a duration this long comes from a stamp that was never filled in. */
#define STAMPS_MAX_SPAN_NS (UINT64_C(30) * 24 * 3600 * 1000000000)

/* END less START, also where a counter of 32 bits or more has wrapped between them. */
static inline uint64_t stamps_duration_ns(const struct stamps *stamps) {
    uint64_t duration_ns = stamps->end_ns - stamps->start_ns;
    if (stamps->start_ns <= stamps->end_ns || stamps->start_ns <= INT32_MAX) return duration_ns;
    uint64_t mask = UINT64_MAX >> __builtin_clzll(stamps->start_ns);
    return (duration_ns & mask) <= mask / 8 ? duration_ns & mask : duration_ns;
}

/* Whether that can be the command's duration. Zero is a legal one (OpenCL API 5.15). QUEUED and
 * SUBMIT may be missing or on another clock, but stamps such as 0, 1, 2, 3 are no times at all. */
static inline bool stamps_valid(const struct stamps *stamps) {
    return stamps->start_ns >= (stamps->queued_ns ? 1 : 1000) &&
           stamps_duration_ns(stamps) < STAMPS_MAX_SPAN_NS;
}

/* Whether QUEUED can be on START's clock. */
static inline bool stamps_have_queued(const struct stamps *stamps) {
    return stamps->queued_ns && stamps->start_ns - stamps->queued_ns < STAMPS_MAX_SPAN_NS;
}
