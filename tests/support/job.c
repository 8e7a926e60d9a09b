#include "tests/support/job.h"

#include "format/hash.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

struct builder *rank_open(const char *folder, uint32_t rank, uint32_t size,
                          const struct process_record *process) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trace.%u.bin", folder, rank);
    struct builder *builder = builder_open(path, process);
    BUILDER_ADD(builder, RANK, rank, rank, size, string_of("Test MPI"));
    return builder;
}

uint32_t rank_communicator(struct builder *builder, struct ranks members, uint32_t ordinal) {
    uint8_t list[3 * VARINT_MAX_SIZE];
    uint8_t *end =
        varint_put(varint_put(varint_put(list, members.first), members.count), members.stride);
    return BUILDER_ADD(builder, COMMUNICATOR, communicator, .ordinal = ordinal,
                       .members = {list, end - list});
}

uint32_t rank_barrier_site(struct builder *builder, const char *frames, struct ranks members,
                           uint32_t ordinal) {
    uint32_t communicator = rank_communicator(builder, members, ordinal);
    return builder_site(builder, "MPI_Barrier",
                        (struct site_record){.op = OP_MPI_BARRIER,
                                             .stack = builder_stack(builder, frames),
                                             .communicator = communicator});
}

uint32_t rank_call_site(struct builder *builder, const char *function, const char *frames) {
    return builder_site(builder, function,
                        (struct site_record){.op = strstr(function, "Test") ? OP_MPI_POLL : OP_MPI,
                                             .stack = builder_stack(builder, frames)});
}

void rank_blocking_call(struct builder *builder, uint32_t site, uint64_t duration_ns,
                        struct message_record message) {
    message.thread = message.done_thread = builder->thread;
    message.posted_ns = message.done_ns = builder->now_ns;
    builder_call(builder, site, duration_ns, message.bytes);
    builder_add(builder, (struct record){.kind = RECORD_MESSAGE, .message = message});
}

/* ---- A job with halo exchanges. Times count from its start. ---- */

enum { KERNELS = 8, MAX_PEERS = 6, POST_NS = 300, LATENCY_NS = 2000, HALO_BYTES = 65536 };

struct step {
    uint64_t worked_ns, exchanged_ns, end_ns;
};

static uint64_t noise_ns(const struct halo_job *job, uint64_t rank, uint64_t step, double most_ns) {
    uint64_t hash = hash_word(hash_word(hash_word(job->seed, rank), step), (uint64_t)most_ns);
    return (uint64_t)((double)(hash % 1000) / 1000 * most_ns);
}

static uint64_t extra_ns(const struct halo_job *job, uint32_t rank, uint32_t step) {
    uint32_t slow = job->slow_rank + (job->slow_period ? step / job->slow_period : 0);
    return rank == slow % job->size ? job->extra_ns : 0;
}

static uint32_t peer_count(const struct halo_job *job) {
    return 2 * (!!job->distances[0] + !!job->distances[1] + !!job->distances[2]);
}

/* A message that leaves for peer i arrives from peer i ^ 1. */
static uint32_t peer_of(const struct halo_job *job, uint32_t rank, uint32_t i) {
    uint32_t distance = job->distances[i / 2] % job->size;
    return (rank + (i % 2 ? job->size - distance : distance)) % job->size;
}

static uint64_t plan_step(const struct halo_job *job, uint32_t step, struct step *now) {
    uint64_t peers = peer_count(job), waits_ns = 0, last_ns = 0;
    for (uint32_t rank = 0; rank < job->size; rank++)
        now[rank].worked_ns = (step ? (now - job->size)[rank].end_ns : 0) + job->work_ns +
                              extra_ns(job, rank, step) +
                              noise_ns(job, rank, step, job->noise * (double)job->work_ns);
    for (uint32_t rank = 0; rank < job->size; rank++) {
        uint64_t enter_ns = now[rank].worked_ns + 2 * peers * POST_NS, ready_ns = enter_ns;
        for (uint32_t i = 0; i < peers; i++)
            ready_ns =
                MAX(ready_ns, now[peer_of(job, rank, i ^ 1)].worked_ns + (peers + i) * POST_NS);
        waits_ns += ready_ns - enter_ns;
        now[rank].end_ns = now[rank].exchanged_ns = ready_ns + LATENCY_NS;
        last_ns = MAX(last_ns, now[rank].end_ns);
    }
    if (!job->barrier_every || (step + 1) % job->barrier_every) return waits_ns;
    for (uint32_t rank = 0; rank < job->size; rank++) {
        waits_ns += last_ns - now[rank].end_ns;
        now[rank].end_ns = last_ns + LATENCY_NS + noise_ns(job, rank, step, LATENCY_NS);
    }
    return waits_ns;
}

struct writer {
    const struct halo_job *job;
    struct builder *builder;
    uint32_t rank, world, kernels[KERNELS], finish, posts[2], wait, barrier;
    uint64_t start_ns;
    double drift;
};

static uint64_t own_ns(const struct writer *writer, uint64_t time_ns) {
    return writer->start_ns + time_ns + (uint64_t)(int64_t)(writer->drift * (double)time_ns);
}

static void call_until(struct writer *writer, uint32_t site, uint64_t time_ns, uint64_t value) {
    builder_call(writer->builder, site, own_ns(writer, time_ns) - writer->builder->now_ns, value);
}

static void write_step(struct writer *writer, uint32_t step, const struct step *times) {
    const struct halo_job *job = writer->job;
    struct builder *builder = writer->builder;
    uint64_t free_ns = builder->now_ns + 100, extra = extra_ns(job, writer->rank, step);
    uint64_t each_ns = job->work_ns / 100 * 99 / MAX(job->launches, 1);
    for (uint32_t i = 0; i < job->launches; i++, extra = 0) {
        uint64_t ns = each_ns + extra - noise_ns(job, free_ns, i, (double)each_ns / 8);
        builder_enqueue(builder, writer->kernels[i % KERNELS], free_ns - builder->now_ns, ns);
        free_ns += each_ns + extra;
    }
    if (job->launches) call_until(writer, writer->finish, times->worked_ns, 0);
    builder->now_ns = own_ns(writer, times->worked_ns);

    uint32_t peers = peer_count(job);
    struct message_record messages[2 * MAX_PEERS];
    for (uint32_t i = 0; i < 2 * peers; i++) {
        bool sends = i >= peers;
        messages[i] = (struct message_record){sends ? MESSAGE_SEND : MESSAGE_RECEIVE,
                                              writer->world,
                                              peer_of(job, writer->rank, (i % peers) ^ !sends),
                                              i % peers,
                                              sends ? HALO_BYTES : 0,
                                              1,
                                              1,
                                              .posted_ns = builder->now_ns};
        builder_call(builder, writer->posts[sends], POST_NS, messages[i].bytes);
    }
    uint64_t done_ns = builder->now_ns;
    if (peers) call_until(writer, writer->wait, times->exchanged_ns, 0);
    for (uint32_t i = 0; i < 2 * peers; i++) {
        messages[i].done_ns = done_ns;
        builder_add(builder, (struct record){.kind = RECORD_MESSAGE, .message = messages[i]});
    }
    builder->now_ns = own_ns(writer, times->exchanged_ns);
    if (times->end_ns > times->exchanged_ns)
        call_until(writer, writer->barrier, times->end_ns, step / job->barrier_every);
}

/* The hosts' calendars are seconds apart, and so are their ranks' starts. */
static void write_rank(const char *folder, const struct halo_job *job, uint32_t rank,
                       const struct step *plan) {
    char text[64];
    uint64_t host = rank / job->per_host, lead_ns = host % 3 * 700000000;
    snprintf(text, sizeof text, "node%u", (unsigned)host);
    struct writer writer = {job, .rank = rank,
                            .start_ns = 100000 * BUILDER_START_NS + host * job->apart_ns,
                            .drift = host % 2 ? job->drift : 0};
    struct builder *builder = writer.builder =
        rank_open(folder, rank, job->size,
                  &(struct process_record){.host = string_of(text),
                                           .start_ns = writer.start_ns - lead_ns,
                                           .start_unix_ns = (1 + host % 5) * BUILDER_START_NS});
    builder_call(builder, rank_call_site(builder, "MPI_Init", "main app.c:2"),
                 lead_ns - MIN(lead_ns, noise_ns(job, host, 0, 5e7)), 0);
    builder->now_ns = writer.start_ns;
    for (int i = 0; i < KERNELS; i++) {
        snprintf(text, sizeof text, "main app.c:9 > step app.c:%d", 20 + i);
        uint32_t stack = builder_stack(builder, text);
        snprintf(text, sizeof text, "kernel%d", i);
        writer.kernels[i] = builder_kernel_site(builder, text, stack);
    }
    writer.finish = builder_site(
        builder, "clFinish",
        (struct site_record){.op = OP_WAIT,
                             .stack = builder_stack(builder, "main app.c:9 > step app.c:30")});
    writer.posts[0] = rank_call_site(builder, "MPI_Irecv", "main app.c:10 > halo app.c:40");
    writer.posts[1] = rank_call_site(builder, "MPI_Isend", "main app.c:10 > halo app.c:41");
    writer.wait = rank_call_site(builder, "MPI_Waitall", "main app.c:10 > halo app.c:42");
    writer.world = rank_communicator(builder, (struct ranks){0, job->size, 1}, 0);
    writer.barrier =
        rank_barrier_site(builder, "main app.c:11", (struct ranks){0, job->size, 1}, 0);
    for (uint32_t step = 0; step < job->steps; step++)
        write_step(&writer, step, &plan[(size_t)step * job->size + rank]);
    builder_close(builder, END_EXIT);
}

uint64_t halo_job_write(const char *folder, const struct halo_job *job) {
    struct step *plan = calloc((size_t)job->steps * job->size, sizeof *plan);
    if (!plan) abort();
    uint64_t waits_ns = 0;
    for (uint32_t step = 0; step < job->steps; step++)
        waits_ns += plan_step(job, step, &plan[(size_t)step * job->size]);
    for (uint32_t rank = 0; rank < job->size; rank++) write_rank(folder, job, rank, plan);
    free(plan);
    return waits_ns;
}
