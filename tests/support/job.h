/* Writes the traces of a synthetic MPI job. */
#pragma once

#include "tests/support/builder.h"

/* FOLDER/trace.RANK.bin. `process` may be NULL. */
struct builder *rank_open(const char *folder, uint32_t rank, uint32_t size,
                          const struct process_record *process);

/* World ranks `first`, `first + stride` and so on. */
struct ranks {
    uint32_t first, count, stride;
};

/* The site of a barrier at `frames`, as for builder_stack(). */
uint32_t rank_barrier_site(struct builder *builder, const char *frames, struct ranks members,
                           uint32_t ordinal);
