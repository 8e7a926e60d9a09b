/* A preload that makes the file system bad after DISK_BYTES bytes: full, or with DISK_HANG_MS
 * hung once for that long. That leaves the files `hang-begun` and `hang-over`. */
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
    static int has_hung;
    const char *limit = getenv("DISK_BYTES"), *hang_ms = getenv("DISK_HANG_MS");
    if (!limit || has_hung || !is_on_disk(file)) return size;
    size_t free_bytes = (size_t)atol(limit) - written;
    if (size > free_bytes && hang_ms) {
        has_hung = 1;
        mknod("hang-begun", S_IFREG | 0600, 0);
        usleep(atoi(hang_ms) * 1000);
        mknod("hang-over", S_IFREG | 0600, 0);
        return size;
    }
    if (size > free_bytes) size = free_bytes;
    written += size;
    return size;
}

ssize_t write(int file, const void *bytes, size_t size) {
    size_t admitted = admit(file, size);
    if (admitted || !size) return syscall(SYS_write, file, bytes, admitted);
    errno = ENOSPC;
    return -1;
}
