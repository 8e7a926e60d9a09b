/* Reads memory that may vanish, and later tells whether what was read is still there.
 *
 * A Python thread's frames hold still while it is in a native call, with one exception: at shutdown
 * the interpreter frees the frames of other threads without waiting for them. A thread to which
 * that can happen reads in guarded mode, through the kernel, where a bad address is an error and
 * not a crash. Everything here belongs to one thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>
#include <sys/uio.h>

enum { PEEK_PAGE_SIZE = 4096 }; /* divides the size of any real page */
enum { PEEK_BLOCK_SIZE = 256, PEEK_BLOCKS = 64 };

/* It starts as all zeros, except for the first two fields. */
struct peeker {
    pid_t tid;
    bool is_foreign; /* `tid` is not the caller, but another process; reads must be guarded */
    bool guarded;
    bool failed;  /* a read failed and gave zeros; stays set until peek_begin() */
    bool refused; /* the system does not allow guarded reads */

    /* Guarded reads are served from copies of aligned blocks, none older than peek_begin(). */
    size_t block_count, latest_block;
    struct iovec blocks[PEEK_BLOCKS];
    bool used[PEEK_BLOCKS];
    uint8_t copies[PEEK_BLOCKS][PEEK_BLOCK_SIZE];
    uint8_t page[PEEK_PAGE_SIZE]; /* for checking a read set */
};

/* The places that a result was computed from, in the order of reading, and what they held. Starts
 * as all zeros. */
struct read_set {
    struct iovec *spans;
    uint8_t *bytes;
    size_t span_count, span_capacity, size, capacity;
};

void peek_refresh(struct peeker *peeker);

static inline void peek_begin(struct peeker *peeker, bool guarded) {
    peeker->guarded = guarded;
    peeker->failed = false;
    if (guarded) peek_refresh(peeker);
}

static inline void *peek_pointer(uintptr_t address) {
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Copies a process's memory, up to the first page that is not readable, and needs no peeker.
 * Returns the number of bytes. Async-signal-safe. */
size_t peek_memory(pid_t tid, uintptr_t address, void *out, size_t size);

void peek_guarded(struct peeker *peeker, uintptr_t address, void *out, size_t size);

static inline void peek(struct peeker *peeker, uintptr_t address, void *out, size_t size) {
    if (peeker->guarded || peeker->failed)
        peek_guarded(peeker, address, out, size);
    else
        memcpy(out, peek_pointer(address), size);
}

static inline uintptr_t peek_word(struct peeker *peeker, uintptr_t address) {
    uintptr_t word;
    peek(peeker, address, &word, sizeof word);
    return word;
}

/* Like peek(), and adds the place to the read set. Lack of memory counts as a failed read. */
void peek_tracked(struct read_set *reads, struct peeker *peeker, uintptr_t address, void *out,
                  size_t size);

/* Whether every place still holds the same bytes. Each address must follow from what the caller
 * knows to be alive and from the places before it: the first difference then stops the check
 * before it reads freed memory. */
bool read_set_unchanged(const struct read_set *reads, struct peeker *peeker);

void read_set_free(struct read_set *reads);
