#include "analyzer/base/target.h"

#include "analyzer/base/error.h"

#include <errno.h>
#include <sys/stat.h>

static bool open_file(struct target *target) {
    if (!target->file && !target->fault) {
        target->file = target->path ? fopen(target->path, "we") : stdout;
        if (!target->file) target->fault = errno;
    }
    return !target->fault;
}

static ssize_t write_file(void *data, const char *bytes, size_t size) {
    struct target *target = data;
    if (open_file(target) && fwrite(bytes, 1, size, target->file) < size) target->fault = errno;
    return target->fault ? 0 : (ssize_t)size;
}

void target_open(struct target *target, const char *path) {
    FILE *out = fopencookie(target, "w", (cookie_io_functions_t){.write = write_file});
    if (!out) g_error("out of memory");
    *target = (struct target){.out = out, .path = path};
}

bool target_close(struct target *target, bool whole, GError **error) {
    fclose(target->out);
    if (whole) open_file(target);
    if (target->file && (target->path ? fclose : fflush)(target->file) != 0 && !target->fault)
        target->fault = errno;
    if (!whole || !target->fault) return whole;
    return fail(error, "%s: %s", target->path ?: "standard output", g_strerror(target->fault));
}
