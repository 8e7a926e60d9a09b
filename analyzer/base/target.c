#include "analyzer/base/target.h"

#include "analyzer/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char *_Atomic live_scratch_path;
static FILE *live_stdout;

/* The file at the end of the path's links, which need not exist. NULL for a descriptor's name, such
 * as /dev/stdout. The links must not form a loop. */
static char *follow_links(const char *path) {
    g_autofree char *parent = g_path_get_dirname(path), *folder = realpath(parent, NULL);
    g_autofree char *link = g_file_read_link(path, NULL);
    if (!folder || !link) return g_strdup(path);
    if (g_str_has_prefix(folder, "/proc/")) return NULL;
    g_autofree char *next = g_build_filename(g_path_is_absolute(link) ? "/" : folder, link, NULL);
    return follow_links(next);
}

static int make_scratch(struct target *target, const char *folder, int mode) {
    g_autofree char *absolute = realpath(folder, NULL);
    if (!absolute) return -1;
    g_autofree char *path = g_build_filename(absolute, ".clprof-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, mode);
    if (fd >= 0) live_scratch_path = target->scratch_path = g_steal_pointer(&path);
    return fd;
}

static FILE *open_file(struct target *target) {
    struct stat old;
    bool exists = stat(target->path, &old) == 0;
    if (exists ? access(target->path, W_OK) != 0 : errno != ENOENT) return NULL;
    if (!exists || S_ISREG(old.st_mode)) target->final_path = follow_links(target->path);
    if (!target->final_path) return fopen(target->path, "ae");
    g_autofree char *folder = g_path_get_dirname(target->final_path);
    int fd = make_scratch(target, folder, exists ? 0600 : 0666);
    if (fd < 0 && exists) fd = make_scratch(target, g_get_tmp_dir(), 0600);
    return fd < 0 ? NULL : fdopen(fd, "w");
}

bool target_start(struct target *target) {
    if (!target->file && !target->fault) {
        target->file = target->path ? open_file(target) : stdout;
        if (!target->file) target->fault = errno;
    }
    return !target->fault;
}

/* A pipe is opened only now, since its reader would take an unused opening for the end. */
static ssize_t write_file(void *data, const char *bytes, size_t size) {
    struct target *target = data;
    if (target_start(target) && fwrite(bytes, 1, size, target->file) < size) target->fault = errno;
    return target->fault ? 0 : (ssize_t)size;
}

void target_open(struct target *target, const char *path) {
    FILE *out = fopencookie(target, "w", (cookie_io_functions_t){.write = write_file});
    *target = (struct target){.out = out, .path = path};
    live_stdout = path ? NULL : out;
}

int target_descriptor(FILE *out) {
    return fileno(out == live_stdout ? stdout : out);
}

/* Returns an errno value. The space is claimed first, where the file system can do that. */
static int copy_over(const char *from_path, const char *to_path) {
    int from = open(from_path, O_RDONLY | O_CLOEXEC), to = open(to_path, O_WRONLY | O_CLOEXEC);
    off_t size = from < 0 || to < 0 ? -1 : lseek(from, 0, SEEK_END), done = 0;
    bool ok = size >= 0 && (fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) == 0 ||
                            (errno != ENOSPC && errno != EDQUOT));
    while (ok && done < size) ok = sendfile(to, from, &done, (size_t)(size - done)) > 0;
    int fault = ok && ftruncate(to, size) == 0 ? 0 : errno;
    close(from);
    return close(to) == 0 || fault ? fault : errno;
}

/* Returns an errno value. A file keeps its owner, mode, access list and hard links, and may be a
 * mount point or lie in a folder that cannot be changed. Where a new one cannot take its place with
 * all that, it gets the new bytes. */
static int put_in_place(const char *scratch, const char *path) {
    struct stat old;
    if (stat(path, &old) != 0) return rename(scratch, path) == 0 ? 0 : errno;
    bool renamed = old.st_nlink == 1 && getxattr(path, "system.posix_acl_access", NULL, 0) < 0 &&
                   chown(scratch, old.st_uid, old.st_gid) == 0 &&
                   chmod(scratch, old.st_mode & ACCESSPERMS) == 0 && rename(scratch, path) == 0;
    return renamed ? 0 : copy_over(scratch, path);
}

bool target_close(struct target *target, bool whole, GError **error) {
    fclose(target->out);
    live_stdout = NULL;
    if (whole) target_start(target);
    if (target->file && (target->path ? fclose : fflush)(target->file) != 0 && !target->fault)
        target->fault = errno;
    if (whole && !target->fault && target->scratch_path)
        target->fault = put_in_place(target->scratch_path, target->final_path);
    target_abandon();
    g_free(target->scratch_path);
    g_free(target->final_path);
    if (!whole || !target->fault) return whole;
    return fail(error, "%s: %s", target->path ?: "standard output", g_strerror(target->fault));
}

void target_abandon(void) {
    const char *path = live_scratch_path;
    if (path) unlink(path);
    live_scratch_path = NULL;
}
