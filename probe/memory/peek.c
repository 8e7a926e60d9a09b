#include "probe/memory/peek.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Copies scattered bytes into one buffer. Writing to ourselves is cheaper than reading from
 * ourselves: the kernel pins the pages of each remote span, and this way there is only one. */
static bool gather(struct peeker *peeker, const struct iovec *spans, size_t count, void *out,
                   size_t size) {
    struct iovec target = {out, size};
    int saved_errno = errno;
    /* In libc's wrapper, a program's AddressSanitizer would object to reading a whole block. */
    long tid = peeker->tid;
    long copied = peeker->is_foreign
                      ? syscall(SYS_process_vm_readv, tid, &target, 1L, spans, count, 0L)
                      : syscall(SYS_process_vm_writev, tid, spans, count, &target, 1L, 0L);
    if (copied < 0 && errno != EFAULT && errno != ENOMEM) peeker->refused = true;
    errno = saved_errno;
    return copied == (long)size;
}

size_t peek_memory(pid_t tid, uintptr_t address, void *out, size_t size) {
    struct iovec to = {out, size}, from = {peek_pointer(address), size};
    long copied = syscall(SYS_process_vm_readv, (long)tid, &to, 1L, &from, 1L, 0L);
    return copied < 0 ? 0 : (size_t)copied;
}

/* A thread's next walk mostly needs the blocks of its last one, so one system call fetches them
 * all. If one is gone, each is fetched when it is needed. */
void peek_refresh(struct peeker *peeker) {
    size_t count = 0;
    for (size_t i = 0; i < peeker->block_count; i++) {
        if (peeker->used[i]) peeker->blocks[count++] = peeker->blocks[i];
        peeker->used[i] = false;
    }
    if (count && !gather(peeker, peeker->blocks, count, peeker->copies, count * PEEK_BLOCK_SIZE))
        count = 0;
    peeker->block_count = count;
}

/* Searches on from the latest block, since they are in the order of the last walk. When all are in
 * use, the last one is replaced. Returns NULL if the block cannot be read. */
static const uint8_t *copy_of(struct peeker *peeker, void *block) {
    size_t count = peeker->block_count, at = peeker->latest_block, tried = 0;
    for (; tried < count; tried++, at++) {
        if (at >= count) at = 0;
        if (peeker->blocks[at].iov_base == block) break;
    }
    if (tried == count) {
        at = peeker->block_count = MIN(count, PEEK_BLOCKS - 1);
        peeker->blocks[at] = (struct iovec){block, PEEK_BLOCK_SIZE};
        if (!gather(peeker, &peeker->blocks[at], 1, peeker->copies[at], PEEK_BLOCK_SIZE))
            return NULL;
        peeker->block_count++;
    }
    peeker->latest_block = at;
    peeker->used[at] = true;
    return peeker->copies[at];
}

void peek_guarded(struct peeker *peeker, uintptr_t address, void *out, size_t size) {
    for (size_t done = 0; done < size && !peeker->failed;) {
        size_t offset = (address + done) % PEEK_BLOCK_SIZE;
        size_t piece = MIN(size - done, PEEK_BLOCK_SIZE - offset);
        const uint8_t *copy = copy_of(peeker, peek_pointer(address + done - offset));
        if (copy)
            memcpy((uint8_t *)out + done, copy + offset, piece);
        else
            peeker->failed = true;
        done += piece;
    }
    if (peeker->failed) memset(out, 0, size);
}

static bool reserve(struct read_set *reads, size_t size) {
    if (reads->span_count == reads->span_capacity) {
        size_t capacity = reads->span_capacity * 2 + 16;
        struct iovec *spans = realloc(reads->spans, capacity * sizeof *spans);
        if (!spans) return false;
        reads->spans = spans;
        reads->span_capacity = capacity;
    }
    if (reads->size + size > reads->capacity) {
        size_t capacity = (reads->size + size) * 2;
        uint8_t *bytes = realloc(reads->bytes, capacity);
        if (!bytes) return false;
        reads->bytes = bytes;
        reads->capacity = capacity;
    }
    return true;
}

/* No span is longer than the page buffer, which a guarded check gathers them into. */
static void add_span(struct read_set *reads, uintptr_t address, size_t size) {
    if (reads->span_count > 0) {
        struct iovec *last = &reads->spans[reads->span_count - 1];
        bool adjacent = (uintptr_t)last->iov_base + last->iov_len == address;
        /* Within a page, bytes that follow readable ones are readable too. */
        bool same_page =
            (uintptr_t)last->iov_base / PEEK_PAGE_SIZE == (address + size - 1) / PEEK_PAGE_SIZE;
        if (adjacent && same_page) {
            last->iov_len += size;
            return;
        }
    }
    reads->spans[reads->span_count++] = (struct iovec){peek_pointer(address), size};
}

void peek_tracked(struct read_set *reads, struct peeker *peeker, uintptr_t address, void *out,
                  size_t size) {
    peek(peeker, address, out, size);
    for (size_t done = 0; done < size && !peeker->failed; done += PEEK_PAGE_SIZE) {
        size_t piece = MIN(size - done, PEEK_PAGE_SIZE);
        if (!reserve(reads, piece)) {
            peeker->failed = true;
            return;
        }
        add_span(reads, address + done, piece);
        memcpy(reads->bytes + reads->size, (const uint8_t *)out + done, piece);
        reads->size += piece;
    }
}

static bool unchanged_guarded(const struct read_set *reads, struct peeker *peeker) {
    const uint8_t *expected = reads->bytes;
    for (size_t first = 0; first < reads->span_count;) {
        size_t count = 0, size = 0;
        while (first + count < reads->span_count && count < IOV_MAX &&
               size + reads->spans[first + count].iov_len <= PEEK_PAGE_SIZE)
            size += reads->spans[first + count++].iov_len;
        if (!gather(peeker, reads->spans + first, count, peeker->page, size)) return false;
        if (memcmp(peeker->page, expected, size) != 0) return false;
        expected += size;
        first += count;
    }
    return true;
}

/* Most spans are a field or two, which a constant size lets the compiler compare in place. */
static bool same_bytes(const void *a, const void *b, size_t size) {
    switch (size) {
    case 4: return memcmp(a, b, 4) == 0;
    case 8: return memcmp(a, b, 8) == 0;
    case 16: return memcmp(a, b, 16) == 0;
    default: return memcmp(a, b, size) == 0;
    }
}

bool read_set_unchanged(const struct read_set *reads, struct peeker *peeker) {
    if (peeker->guarded) return unchanged_guarded(reads, peeker);
    const uint8_t *expected = reads->bytes;
    for (size_t i = 0; i < reads->span_count; i++) {
        const struct iovec *span = &reads->spans[i];
        if (!same_bytes(span->iov_base, expected, span->iov_len)) return false;
        expected += span->iov_len;
    }
    return true;
}

void read_set_free(struct read_set *reads) {
    free(reads->spans);
    free(reads->bytes);
    *reads = (struct read_set){0};
}
