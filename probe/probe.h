/* Looks at threads through /proc, without disturbing them: the tracer at those of its own process,
 * the launcher at another's. Nothing here can fault, and nothing uses stdio, whose streams the
 * program would flush through its own descriptors. */
#pragma once

#include "probe/sighting.h"

#include <stddef.h>

struct probe {
    pid_t pid;
    bool is_own; /* the process is the caller's */
    int schedstat, syscall;
    struct sighting last; /* the latest look */
};

struct probe probe_of(pid_t pid, pid_t tid);
void probe_close(struct probe *probe);

/* Updates `last`. Returns false when the thread has ended. */
bool probe_look(struct probe *probe);

/* Whether a blocked thread has run since the latest look, so that what was read of it is void. */
bool probe_has_run(struct probe *probe);

/* The CPU clock of a thread of this process, as pthread_getcpuclockid() makes it. */
static inline clockid_t probe_cpu_clock(pid_t tid) {
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

/* Reads a thread's file in /proc as a string, which is empty if that fails. */
bool probe_read_file(pid_t pid, pid_t tid, const char *name, char *text, size_t capacity);

/* The number after a label in the calling thread's status file, or 0. */
uint64_t probe_own_status(const char *label);

/* Calls `visit` with each number that names an entry of the open folder. */
void probe_list(int folder, void (*visit)(void *context, int number), void *context);

/* The time until the next look. It varies, so as not to fall in step with a program's loop. */
uint64_t probe_pause_ns(uint32_t period_ns);
