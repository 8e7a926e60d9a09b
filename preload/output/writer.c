#include "preload/output/writer.h"

#include "preload/output/file.h"
#include "preload/tracer.h"
#include "timers/clock.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { MAX_HELD = 4, MAX_SPARE = 8 };

static struct writer {
    struct lock lock; /* for the two lists */
    struct parcel *first, *last, *spare;
    unsigned spare_count;

    struct bell work, progress;
    _Atomic uint32_t requests;
    _Atomic int32_t jobs_sent, jobs_done; /* making the file is a job that nobody sends */
    _Atomic uint64_t busy_since_ns, cpu_ns;
    _Atomic int error;
    atomic_flag reported;

    /* The thread's own. */
    bool removed;
    struct parcel *held[MAX_HELD];
    unsigned held_count;
} writer;

struct parcel *writer_parcel(enum parcel_kind kind) {
    lock_take(&writer.lock);
    struct parcel *parcel = writer.spare;
    if (parcel) {
        writer.spare = parcel->next;
        writer.spare_count--;
    }
    lock_drop(&writer.lock);
    if (!parcel && !(parcel = malloc(sizeof *parcel))) return NULL;
    parcel->next = NULL;
    parcel->kind = kind;
    chunk_reset(&parcel->chunk);
    return parcel;
}

static void recycle(struct parcel *parcel) {
    lock_take(&writer.lock);
    bool wanted = writer.spare_count < MAX_SPARE;
    if (wanted) {
        parcel->next = writer.spare;
        writer.spare = parcel;
        writer.spare_count++;
    }
    lock_drop(&writer.lock);
    if (!wanted) free(parcel);
}

static uint32_t backlog_now(void) {
    return (uint32_t)(writer.jobs_sent + 1 - writer.jobs_done);
}

static void count_job(void) {
    if (backlog_now() == 0) writer.busy_since_ns = clock_read_ns(CLOCK_MONOTONIC);
    writer.jobs_sent++;
}

void writer_send(struct parcel *parcel) {
    count_job();
    lock_take(&writer.lock);
    *(writer.first ? &writer.last->next : &writer.first) = parcel;
    writer.last = parcel;
    lock_drop(&writer.lock);
    bell_ring(&writer.work);
}

void writer_request(enum file_request request) {
    count_job();
    if (atomic_fetch_or(&writer.requests, request) & request) writer.jobs_done++;
    bell_ring(&writer.work);
    /* No flush follows a removal, and the process may end at once. */
    bool has_thread = writer.cpu_ns != 0;
    if (request == FILE_REMOVE && has_thread) writer_wait(0, MILLISECONDS(250));
}

bool writer_wait(uint32_t backlog, uint64_t patience_ns) {
    for (;;) {
        uint32_t seen = bell_read(&writer.progress);
        if (backlog_now() <= backlog) return true;
        uint64_t since_ns = writer.busy_since_ns, now_ns = clock_read_ns(CLOCK_MONOTONIC);
        if (!since_ns) writer.busy_since_ns = since_ns = now_ns;
        if (now_ns - since_ns >= patience_ns) return false;
        bell_wait(&writer.progress, seen, patience_ns - (now_ns - since_ns));
    }
}

static void finish_job(void) {
    writer.cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    writer.busy_since_ns = clock_read_ns(CLOCK_MONOTONIC);
    writer.jobs_done++;
    bell_ring(&writer.progress);
}

static void append(struct parcel *parcel) {
    if (writer.error || writer.removed) return;
    writer.error = file_append(&parcel->chunk,
                               parcel->kind == PARCEL_EVENTS ? CHUNK_EVENTS : CHUNK_DEFINITIONS);
}

static void write_parcel(struct parcel *parcel) {
    bool is_events = parcel->kind == PARCEL_EVENTS;
    append(parcel);
    if (parcel->kind == PARCEL_DEFINITIONS)
        writer.held[writer.held_count++] = parcel;
    else
        recycle(parcel);
    if (!is_events && writer.held_count < MAX_HELD) return;
    for (unsigned i = 0; i < writer.held_count; i++) {
        append(writer.held[i]);
        recycle(writer.held[i]);
    }
    writer.held_count = 0;
}

static void serve_requests(void) {
    uint32_t requests = atomic_exchange(&writer.requests, 0);
    if (requests & FILE_RENAME) {
        if (!writer.error) file_rename(); /* if it fails, the trace is whole under its old name */
        finish_job();
    }
    if (requests & FILE_REMOVE) {
        if (!writer.error) file_remove();
        writer.removed = true;
        finish_job();
    }
}

void *writer_main(void *unused) {
    pthread_setname_np(pthread_self(), "clprof-writer");
    writer.error = file_create();
    finish_job();
    for (;;) {
        uint32_t seen = bell_read(&writer.work);
        serve_requests();
        lock_take(&writer.lock);
        struct parcel *parcel = writer.first;
        if (parcel) writer.first = parcel->next;
        lock_drop(&writer.lock);
        if (parcel) {
            write_parcel(parcel);
            finish_job();
        } else {
            bell_wait(&writer.work, seen, MILLISECONDS(3600000));
        }
    }
    return unused;
}

void writer_report_failure(void) {
    if (writer.error && !atomic_flag_test_and_set(&writer.reported))
        tracer_warn("cannot write %.400s: %s; the program runs on unrecorded", file_path(),
                    writer.error == -EBUSY
                        ? "it is in use or not empty, and can hold only one process's trace"
                        : strerror(-writer.error));
}

uint64_t writer_cpu_ns(void) {
    return writer.cpu_ns;
}

void writer_forget(void) {
    memset(&writer, 0, sizeof writer);
    file_forget();
}
