#include "preload/python/peek.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Copies scattered bytes into one buffer. Writing to ourselves is cheaper than reading from
 * ourselves: the kernel pins the pages of each remote span, and this way there is only one. */
static bool gather(struct peeker *peeker, const struct iovec *spans, size_t count, void *out,
                   size_t size) {
    struct iovec target = {out, size};
    int saved_errno = errno;
    /* Not libc's wrapper: a program's AddressSanitizer would object to reading a whole block. */
    long copied = syscall(SYS_process_vm_writev, (long)peeker->tid, spans, count, &target, 1L, 0L);
    if (copied < 0 && errno != EFAULT && errno != ENOMEM) peeker->refused = true;
    errno = saved_errno;
    return copied == (long)size;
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

/* Looks on from the latest block, since they are in the order of the last walk. When there is no
 * room the last one makes way. NULL if the block cannot be read. */
static const uint8_t *copy_of(struct peeker *peeker, void *block) {
    size_t count = peeker->block_count, at = peeker->latest_block, tried = 0;
    for (; tried < count; tried++, at++) {
        if (at >= count) at = 0;
        if (peeker->blocks[at].iov_base == block) break;
    }
    if (tried == count) {
        at = peeker->block_count = least(count, PEEK_BLOCKS - 1);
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
        size_t piece = least(size - done, PEEK_BLOCK_SIZE - offset);
        const uint8_t *copy = copy_of(peeker, peek_pointer(address + done - offset));
        if (copy)
            memcpy((uint8_t *)out + done, copy + offset, piece);
        else
            peeker->failed = true;
        done += piece;
    }
    if (peeker->failed) memset(out, 0, size);
}

static bool reserve(struct witness *witness, size_t size) {
    if (witness->span_count == witness->span_capacity) {
        size_t capacity = witness->span_capacity * 2 + 16;
        struct iovec *spans = realloc(witness->spans, capacity * sizeof *spans);
        if (!spans) return false;
        witness->spans = spans;
        witness->span_capacity = capacity;
    }
    if (witness->size + size > witness->capacity) {
        size_t capacity = (witness->size + size) * 2;
        uint8_t *bytes = realloc(witness->bytes, capacity);
        if (!bytes) return false;
        witness->bytes = bytes;
        witness->capacity = capacity;
    }
    return true;
}

/* No span is longer than the page buffer, which a guarded check gathers them into. */
static void add_span(struct witness *witness, uintptr_t address, size_t size) {
    if (witness->span_count > 0) {
        struct iovec *last = &witness->spans[witness->span_count - 1];
        bool adjacent = (uintptr_t)last->iov_base + last->iov_len == address;
        /* Within a page, bytes that follow readable ones are readable too. */
        bool same_page =
            (uintptr_t)last->iov_base / PEEK_PAGE_SIZE == (address + size - 1) / PEEK_PAGE_SIZE;
        if (adjacent && same_page) {
            last->iov_len += size;
            return;
        }
    }
    witness->spans[witness->span_count++] = (struct iovec){peek_pointer(address), size};
}

void witness_peek(struct witness *witness, struct peeker *peeker, uintptr_t address, void *out,
                  size_t size) {
    peek(peeker, address, out, size);
    for (size_t done = 0; done < size && !peeker->failed; done += PEEK_PAGE_SIZE) {
        size_t piece = least(size - done, PEEK_PAGE_SIZE);
        if (!reserve(witness, piece)) {
            peeker->failed = true;
            return;
        }
        add_span(witness, address + done, piece);
        memcpy(witness->bytes + witness->size, (const uint8_t *)out + done, piece);
        witness->size += piece;
    }
}

static bool holds_guarded(const struct witness *witness, struct peeker *peeker) {
    const uint8_t *expected = witness->bytes;
    for (size_t first = 0; first < witness->span_count;) {
        size_t count = 0, size = 0;
        while (first + count < witness->span_count && count < IOV_MAX &&
               size + witness->spans[first + count].iov_len <= PEEK_PAGE_SIZE)
            size += witness->spans[first + count++].iov_len;
        if (!gather(peeker, witness->spans + first, count, peeker->page, size)) return false;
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

bool witness_holds(const struct witness *witness, struct peeker *peeker) {
    if (peeker->guarded) return holds_guarded(witness, peeker);
    const uint8_t *expected = witness->bytes;
    for (size_t i = 0; i < witness->span_count; i++) {
        const struct iovec *span = &witness->spans[i];
        if (!same_bytes(span->iov_base, expected, span->iov_len)) return false;
        expected += span->iov_len;
    }
    return true;
}

void witness_free(struct witness *witness) {
    free(witness->spans);
    free(witness->bytes);
    *witness = (struct witness){0};
}
