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

uint32_t rank_communicator(struct builder *builder, struct ranks members, uint32_t ordinal);
uint32_t rank_call_site(struct builder *builder, const char *function, const char *frames);

/* A call that begins now and lasts so long, and that both begins and ends the message. */
void rank_blocking_call(struct builder *builder, uint32_t site, uint64_t duration_ns,
                        struct message_record message);

/* In each step, a rank runs its kernels and then exchanges messages with those that are so many
 * places to either side of it, around a ring. */
struct halo_job {
    uint32_t size, steps, launches; /* the latter in each step, of up to 8 kernels */
    uint32_t distances[3];          /* those that are not 0 */
    uint32_t barrier_every;         /* steps; 0 for none */
    uint32_t per_host;
    int64_t apart_ns; /* each host's clock is that far ahead of the one before */
    double drift;     /* and every other one gains this much */
    uint64_t work_ns; /* of one step, which varies by `noise` of it */
    double noise;
    /* Its first kernel takes this much more. With a period, the next rank is slow after each. */
    uint32_t slow_rank, slow_period;
    uint64_t extra_ns;
    uint32_t seed;
};

/* Returns how long the ranks wait for each other, in all. */
uint64_t halo_job_write(const char *folder, const struct halo_job *job);
