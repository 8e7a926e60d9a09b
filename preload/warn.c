#include "preload/warn.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct stat first_stderr;

void warn_load(void) {
    fstat(STDERR_FILENO, &first_stderr);
}

static bool is_within_size_limit(const struct stat *file, size_t added) {
    struct rlimit limit;
    return !S_ISREG(file->st_mode) || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
           (rlim_t)file->st_size + added <= limit.rlim_cur;
}

/* Not when the program has put a file of its own there, nor when writing would block or raise
 * SIGPIPE or SIGXFSZ. */
static bool stderr_takes(size_t size) {
    struct stat now;
    struct pollfd state = {.fd = STDERR_FILENO, .events = POLLOUT};
    return fstat(STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
           now.st_ino == first_stderr.st_ino && is_within_size_limit(&now, size) &&
           poll(&state, 1, 0) == 1 && state.revents == POLLOUT;
}

void tracer_warn(const char *format, ...) {
    int saved_errno = errno, cancel_state;
    char line[640] = "clprof: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size - 1, format, arguments);
    va_end(arguments);
    for (size = 0; line[size]; size++)
        if ((unsigned char)line[size] < ' ') line[size] = '?';
    line[size++] = '\n';
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (stderr_takes(size)) syscall(SYS_write, STDERR_FILENO, line, size);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}
