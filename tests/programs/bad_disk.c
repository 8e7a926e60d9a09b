/* A preload that makes the file system under *.bin files bad after DISK_BYTES bytes: full, or with
 * DISK_STALL_MS stalled once for that long. It leaves the file `stall-over` when the stall ends. */
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_trace(int file) {
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && fnmatch("*.bin", path, 0) == 0;
}

/* How many of the bytes may be written. */
static size_t admit(int file, size_t size) {
    static size_t written;
    static int has_stalled;
    const char *limit = getenv("DISK_BYTES"), *stall = getenv("DISK_STALL_MS");
    if (!limit || has_stalled || !is_trace(file)) return size;
    size_t room = (size_t)atol(limit) - written;
    if (size > room && stall) {
        has_stalled = 1;
        usleep(atoi(stall) * 1000);
        mknod("stall-over", S_IFREG | 0600, 0);
        return size;
    }
    if (size > room) size = room;
    written += size;
    return size;
}

ssize_t write(int file, const void *bytes, size_t size) {
    size_t admitted = admit(file, size);
    if (admitted || !size) return syscall(SYS_write, file, bytes, admitted);
    errno = ENOSPC;
    return -1;
}
