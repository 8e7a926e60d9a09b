/* What every layer shares: the state of the tracer in this process, and its manners as a guest. */
#pragma once

#include "format/records.h"
#include "format/settings.h"
#include "preload/base/lock.h"

#include <errno.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/stat.h>

#define EXPORT __attribute__((visibility("default")))

/* A hidden variable is reached without a detour through the global offset table. */
#define INTERNAL extern __attribute__((visibility("hidden")))

/* Reached without a call that could allocate. It comes out of every thread's stack, so keep it to a
 * word or two. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define LENGTH(array) (sizeof(array) / sizeof *(array))

struct tracer {
    struct settings settings; /* constant once process_prepare() has returned */
    atomic_bool started;      /* process_start_recording() has been called */
    atomic_bool off;          /* CLPROF_RANKS leaves this rank out, or there can be no collector */
    uint64_t start_ns, start_unix_ns;
    char start_folder[PATH_MAX];

    /* The figures of struct checkpoint_record that any layer may update. */
    _Atomic uint32_t routes;
    _Atomic uint64_t lost_records, lost_samples, peak_bytes, sampler_cpu_ns;

    /* The tracer's own threads. tracer_start_thread() publishes each by the count. */
    pid_t own_tids[8];
    _Atomic uint32_t own_threads;

    /* Guards additions to every table of definitions, sites, stacks, threads and handles. It is
     * never held while calling a driver, the dynamic loader or an unwinder. */
    struct lock tables;
};

INTERNAL struct tracer tracer;

/* Counts something that could not be recorded. */
static inline void tracer_count_loss(void) {
    atomic_fetch_add_explicit(&tracer.lost_records, 1, memory_order_relaxed);
}

/* Returns 0 or an errno value. Callers take turns. */
int tracer_start_thread(pthread_t *thread, void *(*routine)(void *), void *argument);

bool tracer_owns_thread(pid_t tid);

/* Gives the calling thread an empty descriptor table of its own, if the kernel can. */
bool tracer_unshare_descriptors(void);

/* Notes which file stderr is when the process starts. */
void tracer_note_stderr(void);

/* Prints one line on stderr, if that is still the same file. Keeps errno. */
void tracer_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#define AT_END_OF_BLOCK(function) __attribute__((cleanup(function), unused))

static inline void restore_errno(const int *saved) {
    errno = *saved;
}

static inline void restore_cancellation(const int *saved) {
    pthread_setcancelstate(*saved, NULL);
}

/* These two hold until the end of the enclosing block. */
#define PRESERVE_ERRNO AT_END_OF_BLOCK(restore_errno) int saved_errno = errno
#define DISABLE_CANCELLATION                                                                       \
    AT_END_OF_BLOCK(restore_cancellation) int cancel_state = PTHREAD_CANCEL_ENABLE;                \
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state)
