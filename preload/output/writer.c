#include "preload/output/writer.h"

#include "preload/base/tracer.h"
#include "preload/output/file.h"
#include "timers/clock.h"

#include <stdlib.h>

enum { MAX_TO_REPEAT = 4, MAX_SPARE = 8 };

static struct {
    struct lock lock; /* guards the queue and the spare jobs */
    struct write_job *first, *last, *spare;
    unsigned spare_count;

    struct futex work;                    /* writer_send() wakes writer_main() */
    struct futex progress;                /* finish_job() wakes writer_wait() */
    _Atomic int32_t jobs_sent, jobs_done; /* creating the file is a job that nobody sends */
    _Atomic uint64_t busy_since_ns, cpu_ns;
    _Atomic int error;
    atomic_flag error_reported;

    /* Only the writer's thread uses these. */
    bool removed;
    struct write_job *to_repeat[MAX_TO_REPEAT];
    unsigned repeat_count;
} writer;

struct write_job *writer_new_job(enum job_kind kind) {
    lock_acquire(&writer.lock);
    struct write_job *job = writer.spare;
    if (job) {
        writer.spare = job->next;
        writer.spare_count--;
    }
    lock_release(&writer.lock);
    if (!job && !(job = malloc(sizeof *job))) return NULL;
    job->next = NULL;
    job->kind = kind;
    chunk_reset(&job->chunk);
    return job;
}

static void recycle(struct write_job *job) {
    lock_acquire(&writer.lock);
    bool wanted = writer.spare_count < MAX_SPARE;
    if (wanted) {
        job->next = writer.spare;
        writer.spare = job;
        writer.spare_count++;
    }
    lock_release(&writer.lock);
    if (!wanted) free(job);
}

static uint32_t backlog_now(void) {
    return (uint32_t)(writer.jobs_sent + 1 - writer.jobs_done);
}

void writer_send(struct write_job *job) {
    if (!job) return;
    if (backlog_now() == 0) writer.busy_since_ns = clock_read_ns(CLOCK_MONOTONIC);
    writer.jobs_sent++;
    lock_acquire(&writer.lock);
    *(writer.first ? &writer.last->next : &writer.first) = job;
    writer.last = job;
    lock_release(&writer.lock);
    futex_wake(&writer.work);
}

bool writer_wait(uint32_t backlog, uint64_t timeout_ns) {
    for (;;) {
        uint32_t seen = writer.progress.sequence;
        if (backlog_now() <= backlog) return true;
        uint64_t since_ns = writer.busy_since_ns, now_ns = clock_read_ns(CLOCK_MONOTONIC);
        if (!since_ns) writer.busy_since_ns = since_ns = now_ns;
        if (now_ns - since_ns >= timeout_ns) return false;
        futex_wait(&writer.progress, seen, timeout_ns - (now_ns - since_ns));
    }
}

static void finish_job(void) {
    writer.cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    writer.busy_since_ns = clock_read_ns(CLOCK_MONOTONIC);
    writer.jobs_done++;
    futex_wake(&writer.progress);
}

static void carry_out(struct write_job *job) {
    if (writer.error || writer.removed) return;
    if (job->kind == JOB_RENAME) {
        file_rename(); /* if it fails, the trace is whole under its old name */
    } else if (job->kind == JOB_REMOVE) {
        file_remove();
        writer.removed = true;
    } else {
        enum chunk_kind kind = job->kind == JOB_EVENTS ? CHUNK_EVENTS : CHUNK_DEFINITIONS;
        writer.error = file_append(&job->chunk, kind);
    }
}

static void carry_out_with_repeats(struct write_job *job) {
    enum job_kind kind = job->kind;
    carry_out(job);
    if (kind == JOB_DEFINITIONS)
        writer.to_repeat[writer.repeat_count++] = job;
    else
        recycle(job);
    if (kind != JOB_EVENTS && writer.repeat_count < MAX_TO_REPEAT) return;
    for (unsigned i = 0; i < writer.repeat_count; i++) {
        carry_out(writer.to_repeat[i]);
        recycle(writer.to_repeat[i]);
    }
    writer.repeat_count = 0;
}

void *writer_main(void *unused) {
    pthread_setname_np(pthread_self(), "clprof-writer");
    writer.error = file_create();
    finish_job();
    for (;;) {
        uint32_t seen = writer.work.sequence;
        lock_acquire(&writer.lock);
        struct write_job *job = writer.first;
        if (job) writer.first = job->next;
        lock_release(&writer.lock);
        if (job) {
            carry_out_with_repeats(job);
            finish_job();
        } else {
            futex_wait(&writer.work, seen, MILLISECONDS(3600000));
        }
    }
    return unused;
}

static const char *cause_of(int error) {
    if (error == EBUSY) return "it is in use or not empty, and can hold only one process's trace";
    return error == EIDRM ? "it has been removed" : strerror(error);
}

void writer_report_failure(void) {
    if (writer.error && !atomic_flag_test_and_set(&writer.error_reported))
        tracer_warn("cannot write %.400s: %s; the program runs on unrecorded", file_path(),
                    cause_of(-writer.error));
}

uint64_t writer_cpu_ns(void) {
    return writer.cpu_ns;
}

void writer_after_fork(void) {
    memset(&writer, 0, sizeof writer);
    file_after_fork();
}
