#include "probe/probe.h"

#include "format/hash.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Higher descriptors are closed after each use, so that any number of threads can be watched. */
enum { MAX_KEPT_DESCRIPTOR = 512 };

static bool read_kept(int *fd, pid_t pid, pid_t tid, const char *name, char *text,
                      size_t capacity) {
    if (*fd < 0) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
        *fd = open(path, O_RDONLY | O_CLOEXEC);
    }
    ssize_t size = *fd < 0 ? -1 : pread(*fd, text, capacity - 1, 0);
    text[size < 0 ? 0 : size] = '\0';
    if (*fd > MAX_KEPT_DESCRIPTOR) {
        close(*fd);
        *fd = -1;
    }
    return size > 0;
}

bool probe_read_file(pid_t pid, pid_t tid, const char *name, char *text, size_t capacity) {
    int fd = -1;
    bool done = read_kept(&fd, pid, tid, name, text, capacity);
    if (fd >= 0) close(fd);
    return done;
}

uint64_t probe_own_status(const char *label) {
    char status[16384];
    probe_read_file(getpid(), gettid(), "status", status, sizeof status);
    const char *found = strstr(status, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

struct probe probe_of(pid_t pid, pid_t tid) {
    return (struct probe){pid, pid == getpid(), -1, -1, {.tid = tid}};
}

void probe_close(struct probe *probe) {
    if (probe->schedstat >= 0) close(probe->schedstat);
    if (probe->syscall >= 0) close(probe->syscall);
    probe->schedstat = probe->syscall = -1;
}

/* The time on a core lags by up to a tick of the kernel's while the thread runs, and the time spent
 * waiting for one is added when the wait is over. */
static bool read_schedstat(struct probe *probe, struct sighting *seen) {
    char text[80], *rest;
    if (!read_kept(&probe->schedstat, probe->pid, seen->tid, "schedstat", text, sizeof text))
        return false;
    seen->cpu_ns = strtoull(text, &rest, 10);
    seen->wait_ns = strtoull(rest, &rest, 10);
    seen->runs = strtoull(rest, NULL, 10);
    return true;
}

/* Within a process there is a quicker way to tell, which also makes the kernel catch up on that
 * lag. */
static bool cpu_clock_stands_still(const struct probe *probe) {
    struct timespec time;
    return probe->is_own && clock_gettime(probe_cpu_clock(probe->last.tid), &time) == 0 &&
           (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec == probe->last.cpu_ns;
}

static bool have_same_figures(const struct sighting *a, const struct sighting *b) {
    return a->cpu_ns == b->cpu_ns && a->runs == b->runs;
}

bool probe_has_run(struct probe *probe) {
    if (probe->is_own) return !cpu_clock_stands_still(probe);
    struct sighting now = probe->last;
    return !read_schedstat(probe, &now) || !have_same_figures(&now, &probe->last);
}

/* The file says "running", or ends in the stack pointer and the instruction. Both are 0 once the
 * thread has ended. A process that is not dumpable keeps the file even from itself. */
static bool read_state(struct probe *probe, struct sighting *seen) {
    char text[256];
    if (!read_kept(&probe->syscall, probe->pid, seen->tid, "syscall", text, sizeof text)) {
        seen->kind = have_same_figures(seen, &probe->last) ? SEEN_BLOCKED : SEEN_RUNNABLE;
        return true;
    }
    char *pc = strrchr(text, ' '), *sp = pc ? memrchr(text, ' ', (size_t)(pc - text)) : NULL;
    seen->kind = sp ? SEEN_BLOCKED : SEEN_RUNNABLE;
    if (!sp) return true;
    seen->sp = strtoull(sp, NULL, 16);
    seen->pc = strtoull(pc, NULL, 16);
    return seen->pc != 0;
}

bool probe_look(struct probe *probe) {
    struct sighting *last = &probe->last;
    struct sighting seen = {.tid = last->tid,
                            .kind = SEEN_STILL_BLOCKED,
                            .cpu_ns = last->cpu_ns,
                            .wait_ns = last->wait_ns,
                            .runs = last->runs};
    bool was_blocked = last->kind >= SEEN_BLOCKED;
    if (!(cpu_clock_stands_still(probe) && was_blocked) && !read_schedstat(probe, &seen))
        return false;
    seen.time_ns = sighting_now_ns();
    if (!(was_blocked && have_same_figures(&seen, last)) && !read_state(probe, &seen)) return false;
    *last = seen;
    return true;
}

void probe_list(int folder, void (*visit)(void *context, int number), void *context) {
    _Alignas(struct dirent64) char entries[4096];
    lseek(folder, 0, SEEK_SET);
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size;) {
            const char *name = at + offsetof(struct dirent64, d_name);
            if (*name != '.') visit(context, (int)strtol(name, NULL, 10));
            at += *(const unsigned short *)(at + offsetof(struct dirent64, d_reclen));
        }
    }
}

uint64_t probe_pause_ns(uint32_t period_ns) {
    return period_ns * 3ULL / 4 + hash_word(0, sighting_now_ns()) % (period_ns / 2);
}
