/* The thread that writes chunks to the trace, so that a stalled file system holds up nothing else.
 * After a failure it throws chunks away. */
#ifndef CLPROF_PRELOAD_OUTPUT_WRITER_H
#define CLPROF_PRELOAD_OUTPUT_WRITER_H

#include "format/chunk.h"

enum parcel_kind {
    PARCEL_EVENTS,
    PARCEL_DEFINITIONS, /* written again after the next events */
    PARCEL_TEXTS,       /* definitions that no figure depends on: written once */
};

struct parcel {
    struct parcel *next;
    enum parcel_kind kind;
    struct chunk chunk;
};

enum file_request { FILE_RENAME = 1, FILE_REMOVE = 2 };

/* The body of the thread. */
void *writer_main(void *unused);

/* An empty parcel, or NULL when out of memory. writer_send() takes it back. */
struct parcel *writer_parcel(enum parcel_kind kind);
void writer_send(struct parcel *parcel);

void writer_request(enum file_request request);

/* Waits until at most `backlog` jobs are left. False when the writer has finished none for
 * `patience_ns`, which may have passed before the call. Async-signal-safe. */
bool writer_wait(uint32_t backlog, uint64_t patience_ns);

/* Says why writing failed, once. The writer cannot: it has no stderr. */
void writer_report_failure(void);

uint64_t writer_cpu_ns(void);
void writer_forget(void); /* in a forked child */

#endif
