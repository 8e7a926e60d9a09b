#include "preload/mpi/narrow.h"

#include "format/hash.h"
#include "preload/base/intern.h"

#include <stdlib.h>

enum { ARRAYS = 4 }; /* the first two are of what is sent */

static const char scalars[] = {ARG_COUNT, ARG_COUNT_EACH, ARG_IN_COUNT};
static const char lists[ARRAYS] = {ARG_COUNTS, ARG_OFFSETS, ARG_IN_COUNTS, ARG_IN_OFFSETS};

/* A non-blocking call reads its arrays until it is over, so each distinct set is kept. */
static const int *keep(const int *values, size_t count) {
    static struct intern_table kept;
    size_t size = count * sizeof *values;
    struct intern_key key = {values, size, sizeof(struct interned),
                             (uint32_t)hash_bytes(0, values, size)};
    struct interned *entry = intern_find(&kept, &key);
    if (!entry) entry = intern_add(&kept, &key, &(struct interned){0});
    return entry ? (const int *)(entry + 1) : NULL;
}

/* An array that MPI would ignore can be anything, and has length 0 here. */
static size_t measure(const struct arguments *a, int lengths[ARRAYS]) {
    struct mpi_shape shape;
    if (mpi_abi_shape(handle_of(a, ARG_COMMUNICATOR), &shape) != 0) return 0;
    if (has(a, ARG_ROOT) && !is_root(a, &shape)) return 0;
    size_t total = 0;
    for (size_t i = 0; i < ARRAYS; i++) {
        bool sent = i < 2;
        if (has(a, lists[i]) && pointer_of(a, lists[i]) && !(sent && is_in_place(a)))
            total += lengths[i] = peer_count(a, &shape, sent);
    }
    return total;
}

bool narrow_arguments(const struct arguments *large, word words[MAX_WORDS], int **arrays) {
    struct arguments narrow = {large->function, words, false, large->abi};
    memcpy(words, large->words, MAX_WORDS * sizeof *words);
    *arrays = NULL;
    for (size_t i = 0; i < LENGTH(scalars); i++)
        if (has(large, scalars[i]) && count_of(large, scalars[i]) > INT_MAX) return false;

    int lengths[ARRAYS] = {0};
    size_t total =
        has(large, ARG_COUNTS) || has(large, ARG_IN_COUNTS) ? measure(large, lengths) : 0;
    if (!total) return true;
    int *out = *arrays = calloc(total, sizeof *out);
    if (!out) return false;
    for (size_t i = 0; i < ARRAYS; i++)
        for (int peer = 0; peer < lengths[i]; peer++, out++) {
            *out = (int)count_in(large, lists[i], peer);
            if (*out != count_in(large, lists[i], peer)) return false;
        }
    const int *next = has(large, ARG_NEW_REQUEST) ? keep(*arrays, total) : *arrays;
    if (!next) return false;
    for (size_t i = 0; i < ARRAYS; next += lengths[i++])
        if (lengths[i]) *word_at(&narrow, lists[i]) = (word)next;
    return true;
}
