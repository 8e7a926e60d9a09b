/* The heat map: how much of each stretch of the run each process spent on what. */
#pragma once

#include "analyzer/html/page.h"

enum measure { MEASURE_DEVICE, MEASURE_MPI, MEASURE_WAIT, MEASURES };

struct heat;

/* NULL for a profile of one process, which the functions below take and ignore. */
struct heat *heat_new(const struct report *report);

/* `process` is its place in the profile; times are on the timeline's axis. */
void heat_add(struct heat *heat, guint process, enum measure measure, uint64_t start_ns,
              uint64_t end_ns);

/* Adds it to the page, and frees it. */
void heat_finish(struct heat *heat, struct page *page);
