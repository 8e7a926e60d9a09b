/* Writes synthetic traces for tests and benchmarks. Aborts when it cannot write.
 *
 *     struct builder *b = builder_open(path, NULL);
 *     uint32_t stack = builder_stack(b, "main app.c:9 > step app.c:4");
 *     uint32_t site = builder_kernel_site(b, "advect", stack);
 *     builder_run(b, site, 5000);
 *     builder_close(b, END_EXIT);
 *
 * A new trace has a process, thread 1 ("app", the main one), device 1 (a GPU) and queue 1. */
#pragma once

#include "format/chunk.h"

#include <stdio.h>

#define BUILDER_START_NS UINT64_C(1000000000)

enum { BUILDER_QUEUES = 64 }; /* further ones share their numbers, and so have gaps */

struct builder {
    uint64_t now_ns;           /* the host's clock: advance it to leave a gap */
    uint64_t device_offset_ns; /* the device's clock less the host's */
    uint32_t thread, queue;    /* of the commands and calls that follow */
    uint64_t enqueue_ns; /* what the call of each command that follows takes, unless it blocks */
    uint64_t bytes;      /* of the commands that follow */
    struct checkpoint_record checkpoint; /* the figures of the checkpoints that follow */

    FILE *file;
    uint32_t sequence, last_id[RECORD_FIRST_EVENT];
    uint64_t numbers[BUILDER_QUEUES];
    uint64_t blocking_sites; /* a bit for each such site, whose calls last until their END */
    struct chunk definitions, events;
};

/* `process` may be NULL. Its nonce, pid, start, host, command and run id get defaults when 0. */
struct builder *builder_open(const char *path, const struct process_record *process);

/* Writes a last checkpoint with this `end`, and frees the builder. */
void builder_close(struct builder *builder, enum process_end end);

/* Adds any record. A definition with id 0 gets the next one, which is returned. */
uint32_t builder_add(struct builder *builder, struct record record);
#define BUILDER_ADD(builder, KIND, member, ...)                                                    \
    builder_add(builder, (struct record){.kind = RECORD_##KIND, .member = {__VA_ARGS__}})

/* Ends the current chunks. */
void builder_flush(struct builder *builder);
void builder_checkpoint(struct builder *builder);

uint32_t builder_function(struct builder *builder, const char *name);

/* Script frames, which need no binary, outermost first: "main app.c:9 > step app.c:4". A file under
 * /usr/ is in a library. */
uint32_t builder_stack(struct builder *builder, const char *frames);

/* A site on device 1, unless it names another. */
uint32_t builder_site(struct builder *builder, const char *function, struct site_record site);

/* Of a kernel with no program, and 1024 work items. */
uint32_t builder_kernel_site(struct builder *builder, const char *name, uint32_t stack);

/* For the next command of the current queue. */
uint64_t builder_number(struct builder *builder);

/* Puts an event into the list of the call that begins now. */
void builder_list(struct builder *builder, uint32_t queue, uint64_t number);

/* A command that is enqueued now starts `delay_ns` after the call's entry and runs for
 * `duration_ns`. The clock advances by `enqueue_ns`, which is 100 at first. */
void builder_enqueue(struct builder *builder, uint32_t site, uint64_t delay_ns,
                     uint64_t duration_ns);

/* The same with a delay of 100 ns, and the clock advances to the command's end. */
void builder_run(struct builder *builder, uint32_t site, uint64_t duration_ns);

/* Says that the host is sampled 1,000 times a second from now on. */
void builder_start_sampling(struct builder *builder);

/* Samples of the thread, one a millisecond, of the time from now on. The clock stays. A stack of 0
 * stands for a traced call. Blocked ones are joined up to 100 ms. */
void builder_sample(struct builder *builder, uint32_t stack, enum host_state state,
                    uint64_t duration_ns);

/* The same, and the clock advances to their end. */
void builder_spend(struct builder *builder, uint32_t stack, enum host_state state,
                   uint64_t duration_ns);

/* A host call that starts now. The clock advances to its return. */
void builder_call(struct builder *builder, uint32_t site, uint64_t duration_ns, uint64_t value);
