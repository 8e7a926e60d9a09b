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

static struct stat first_stderr;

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
