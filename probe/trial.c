#include "probe/trial.h"

#include "probe/memory/peek.h"
#include "probe/perf.h"
#include "probe/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NEVER_NS = 1000000000, MAX_PARANOID = 2 };

#if defined(__x86_64__) && defined(__LP64__)
static const bool can_unwind = true;
#else
static const bool can_unwind = false;
#endif

uint32_t trial_filters(void) {
    return (uint32_t)(probe_own_status("\nSeccomp:") + probe_own_status("\nSeccomp_filters:"));
}

/* Each of these returns 0 or a negative errno value, and is async-signal-safe. */
typedef int attempt(void);

static int try_reading(void) {
    char byte = 0, copy;
    syscall(SYS_process_vm_writev, (long)gettid(), NULL, 0L, NULL, 0L, 0L); /* for Python */
    return peek_memory(gettid(), (uintptr_t)&byte, &copy, 1) ? 0 : -errno;
}

static int try_perf(void) {
    struct perf perf = {0};
    int error = try_reading() ?: perf_open(&perf, 0, NEVER_NS);
    perf_close(&perf);
    return error;
}

static int try_timer(void) {
    int timer, error = try_reading();
    struct sigevent event = {.sigev_notify = SIGEV_NONE};
    if (error || syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        return error ?: -errno;
    if (syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){0}, NULL) != 0) error = -errno;
    syscall(SYS_timer_delete, timer);
    return error;
}

/* The child has memory of its own, because before Linux 5.16 its death would take along all that
 * share it. It runs no fork handler, and wait() does not see it. */
static bool is_fatal(attempt *calls) {
    long child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (child == 0) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, NULL); /* no handler of the program's gets a SIGSYS */
        prctl(PR_SET_DUMPABLE, 0);            /* nor is there a core file */
        calls();
        syscall(SYS_exit_group, 0);
    }
    int status = -1;
    while (child > 0 && waitpid((pid_t)child, &status, __WCLONE) < 0 && errno == EINTR) continue;
    return status != 0;
}

/* It can also be another PID namespace's. */
static bool proc_is_usable(void) {
    char text[80] = "";
    return readlink("/proc/self", text, sizeof text - 1) > 0 &&
           strtol(text, NULL, 10) == getpid() &&
           probe_read_file(getpid(), gettid(), "schedstat", text, sizeof text);
}

static int paranoid_level(void) {
    char text[16] = "";
    int fd = open("/proc/sys/kernel/perf_event_paranoid", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    return size > 0 ? (int)strtol(text, NULL, 10) : 0;
}

static enum sampling_refusal refusal_of(enum sampling_mode mode, uint32_t *detail) {
    if (!can_unwind) return REFUSAL_PROCESSOR;
    if (!proc_is_usable()) return REFUSAL_READING;
    attempt *calls = mode == SAMPLING_TIMER ? try_timer : try_perf;
    bool kills = trial_filters() && is_fatal(calls);
    int error = kills ? EPERM : -calls();
    if (!error) return REFUSAL_NONE;
    if ((kills && is_fatal(try_reading)) || try_reading()) return REFUSAL_READING;
    *detail = (uint32_t)error;
    if (mode == SAMPLING_TIMER) return REFUSAL_TIMER;
    if (error == ENOMEM) return REFUSAL_MEMORY;
    if (error == EACCES && paranoid_level() > MAX_PARANOID) {
        *detail = (uint32_t)paranoid_level();
        return REFUSAL_PARANOID;
    }
    bool is_forbidden = error == EPERM || error == EACCES || (error == ENOSYS && trial_filters());
    return is_forbidden ? REFUSAL_FILTER : REFUSAL_KERNEL;
}

bool trial_passes(struct sampling_record *sampling) {
    sampling->refusal = refusal_of(sampling->mode, &sampling->detail);
    return sampling->refusal == REFUSAL_NONE;
}
