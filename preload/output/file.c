#include "preload/output/file.h"

#include "preload/base/tracer.h"
#include "preload/output/naming.h"
#include "preload/output/run.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { HIGH_DESCRIPTOR = 768 };

static struct {
    bool is_open, is_stream, lock_refused;
    bool shares_table; /* the program can see the descriptor, and close it */
    int fd;
    struct stat identity;
    uint32_t sequence;
    struct trace_name name;
    char path[PATH_MAX];
} file;

static bool fd_is_ours(void) {
    struct stat now;
    return fstat(file.fd, &now) == 0 && is_same_file(&now, &file.identity);
}

static int open_path(int flags) {
    file.fd = open(file.path, flags | O_WRONLY | O_APPEND | O_CLOEXEC, 0666);
    if (file.fd < 0) return -errno;
    int high = file.shares_table ? fcntl(file.fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR) : -1;
    if (high >= 0) {
        close(file.fd);
        file.fd = high;
    }
    /* Not every file system has locks. Without one, another run may rename the trace. */
    file.lock_refused = flock(file.fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return 0;
}

static int write_all(const uint8_t *bytes, size_t size) {
    if (file.shares_table && !fd_is_ours()) {
        int error = open_path(0);
        if (error || !fd_is_ours()) return error ? error : -ESTALE;
    }
    while (size) {
        ssize_t written = write(file.fd, bytes, size);
        if (written < 0 && errno == EINTR) continue;
        if (written <= 0) return written ? -errno : -EIO;
        bytes += written;
        size -= (size_t)written;
    }
    return 0;
}

/* Writing to such a file succeeds. Some file systems count no links at all. */
static bool has_been_removed(void) {
    struct stat now;
    return !file.is_stream && file.identity.st_nlink && fstat(file.fd, &now) == 0 && !now.st_nlink;
}

int file_append(struct chunk *chunk, enum chunk_kind kind) {
    chunk_seal(chunk, kind, file.sequence++);
    int error = write_all(chunk->bytes, chunk->size);
    return !error && has_been_removed() ? -EIDRM : error;
}

/* A trace must start its file, and two in one would spoil each other, except in /dev/null. */
static bool stream_is_taken(void) {
    return !S_ISCHR(file.identity.st_mode) && (file.lock_refused || file.identity.st_size > 0);
}

static int open_and_write_header(int flags) {
    static struct chunk first;
    uint8_t header[TRACE_HEADER_SIZE];
    int error = open_path(flags);
    if (error) return error;
    fstat(file.fd, &file.identity);
    if (file.is_stream && stream_is_taken()) {
        close(file.fd);
        return -EBUSY;
    }
    file.is_open = true;
    trace_header_write(header);
    chunk_reset(&first);
    chunk_add(&first, &run.process);
    error = write_all(header, sizeof header);
    return error ? error : file_append(&first, CHUNK_DEFINITIONS);
}

static int choose_name(void) {
    int error = naming_choose(&file.name);
    if (!error) naming_make_folders(file.name.path);
    return error;
}

/* The file has a temporary name until it is locked and says which run it belongs to. */
static int create_regular(void) {
    snprintf(file.path, sizeof file.path, "%.*s.clprof-%016" PRIx64, (int)file.name.folder_size,
             file.name.path, run.process.process.nonce);
    int error = open_and_write_header(O_CREAT | O_EXCL);
    if (!error) error = naming_claim(&file.name, file.path);
    if (error) {
        file_remove();
        memcpy(file.path, file.name.path, sizeof file.path);
    }
    return error;
}

int file_create(void) {
    /* From Linux 5.9 this gives the thread an empty table of descriptors, which the program cannot
     * reach and its children do not inherit. */
    file.shares_table = !tracer_unshare_descriptors();
    int error = choose_name();
    memcpy(file.path, file.name.path, sizeof file.path);
    if (error) return error;
    file.is_stream = file.name.is_stream;
    return file.is_stream ? open_and_write_header(0) : create_regular();
}

int file_rename(void) {
    if (file.is_stream) return 0;
    int error = choose_name();
    return error || file.name.is_stream ? error : naming_claim(&file.name, file.path);
}

void file_remove(void) {
    if (file.is_open && !file.is_stream) unlink(file.path);
}

const char *file_path(void) {
    return file.path;
}

void file_after_fork(void) {
    if (file.is_open && file.shares_table && fd_is_ours()) close(file.fd);
    file.is_open = false;
    file.sequence = 0;
}
