#include "preload/base/tracer.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct tracer tracer;

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

static struct stat first_stderr;

/* The id of a thread's CPU clock is made from the thread's own. */
int tracer_start_thread(pthread_t *thread, void *(*routine)(void *), void *argument) {
    clockid_t clock = 0;
    int error = pthread_create(thread, NULL, routine, argument);
    if (error) return error;
    pthread_getcpuclockid(*thread, &clock);
    tracer.own_tids[tracer.own_threads] = ~(clock >> 3);
    tracer.own_threads++;
    return 0;
}

bool tracer_owns_thread(pid_t tid) {
    for (uint32_t i = 0; i < tracer.own_threads; i++)
        if (tracer.own_tids[i] == tid) return true;
    return false;
}

bool tracer_unshare_descriptors(void) {
    enum { CLOSE_AND_UNSHARE = 2 };
    return syscall(SYS_close_range, 0, ~0U, CLOSE_AND_UNSHARE) == 0;
}

void tracer_note_stderr(void) {
    fstat(STDERR_FILENO, &first_stderr);
}

static bool is_within_size_limit(const struct stat *file, size_t added) {
    struct rlimit limit;
    return !S_ISREG(file->st_mode) || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
           (rlim_t)file->st_size + added <= limit.rlim_cur;
}

/* The program may have put a file of its own there. Nor may the write block, or raise SIGPIPE or
 * SIGXFSZ. */
static bool may_write_to_stderr(size_t size) {
    struct stat now;
    struct pollfd state = {.fd = STDERR_FILENO, .events = POLLOUT};
    return fstat(STDERR_FILENO, &now) == 0 && is_same_file(&now, &first_stderr) &&
           is_within_size_limit(&now, size) && poll(&state, 1, 0) == 1 && state.revents == POLLOUT;
}

void tracer_warn(const char *format, ...) {
    PRESERVE_ERRNO;
    DISABLE_CANCELLATION;
    char line[640] = "clprof: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size - 1, format, arguments);
    va_end(arguments);
    for (size = 0; line[size]; size++)
        if ((unsigned char)line[size] < ' ') line[size] = '?';
    line[size++] = '\n';
    if (may_write_to_stderr(size)) syscall(SYS_write, STDERR_FILENO, line, size);
}
