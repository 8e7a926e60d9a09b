/* A preload that makes the file system bad after DISK_BYTES bytes: full, or with DISK_STALL_MS
 * stalled once for that long. A stall leaves the files `stall-begun` and `stall-over`. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_on_disk(int file) {
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

/* How many of the bytes may be written. */
static size_t admit(int file, size_t size) {
    static size_t written;
    static int has_stalled;
    const char *limit = getenv("DISK_BYTES"), *stall = getenv("DISK_STALL_MS");
    if (!limit || has_stalled || !is_on_disk(file)) return size;
    size_t room = (size_t)atol(limit) - written;
    if (size > room && stall) {
        has_stalled = 1;
        mknod("stall-begun", S_IFREG | 0600, 0);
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
