/* Which of a driver's stamps can be believed. The tracer's totals and the analyzer share this rule,
 * so that a command counts the same in either. */
#pragma once

#include "format/records.h"

/* Longer than any run: a difference this large comes from a stamp that was never filled in. */
#define STAMPS_MAX_SPAN_NS (UINT64_C(30) * 24 * 3600 * 1000000000)

/* Whether END less START is the command's duration. Zero is a legal one (OpenCL API 5.15). */
static inline bool stamps_valid(const struct stamps *stamps) {
    return stamps->queued_ns && stamps->queued_ns <= stamps->submit_ns &&
           stamps->submit_ns <= stamps->start_ns && stamps->start_ns <= stamps->end_ns &&
           stamps->end_ns - stamps->queued_ns < STAMPS_MAX_SPAN_NS;
}
