#include "timers/output/files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

void output_warn(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f) *at = '?';
    fprintf(stderr, "clprof: %s\n", text);
}

FILE *output_open(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) output_warn("cannot write %s: %m", path);
    return file;
}

int output_close(FILE *file, const char *path, int error) {
    if (!file) return -EIO;
    bool failed = ferror(file);
    if ((fclose(file) || failed) && !error) error = errno ? -errno : -EIO;
    if (error) output_warn("cannot write %s: %s", path, strerror(-error));
    return error;
}
