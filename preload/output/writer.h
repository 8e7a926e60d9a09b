/* The thread that writes chunks to the trace, so that a file system that hangs holds up nothing
 * else. After a failure it throws chunks away. */
#pragma once

#include "format/chunk.h"

enum job_kind {
    JOB_EVENTS,
    JOB_DEFINITIONS, /* written again after the next events, in case one copy is damaged */
    JOB_TEXTS,       /* definitions that no figure depends on, and so written once */
    JOB_RENAME,      /* the rank has become known; this and the next have no use for the chunk */
    JOB_REMOVE,
};

struct write_job {
    struct write_job *next;
    enum job_kind kind;
    struct chunk chunk;
};

/* The body of the thread. */
void *writer_main(void *unused);

/* A job with an empty chunk, or NULL when out of memory. writer_send() takes back either. */
struct write_job *writer_new_job(enum job_kind kind);
void writer_send(struct write_job *job);

/* Waits until at most `backlog` jobs are left. Returns false when the writer has finished none for
 * `timeout_ns`, which may have passed before the call. Async-signal-safe. */
bool writer_wait(uint32_t backlog, uint64_t timeout_ns);

/* Says why writing failed, once. The writer itself cannot, since it has no stderr. */
void writer_report_failure(void);

uint64_t writer_cpu_ns(void);
void writer_after_fork(void);
