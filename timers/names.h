/* One copy of each name, prefix and site that the program has passed. Any thread may call. */
#pragma once

#include "format/hash.h"
#include "timers/engine_abi.h"

#include <string.h>

/* Never freed. The first four members are under the lock, and the others are constant. */
struct clprof_name {
    struct clprof_events events; /* that were charged to this name */
    struct node *nodes;          /* the regions of this name, on all threads */
    uint64_t listed_in;          /* the latest call of engine_thread_names() that listed it */
    bool warned;
    struct clprof_name *next;
    uint64_t hash;
    size_t size;
    char text[]; /* terminated */
};

struct clprof_name *engine_intern(struct string text); /* NULL when out of memory */

/* Under the lock. */
struct clprof_name *engine_find_name(struct string text);

/* All names, newest first. Under the lock. */
extern __attribute__((visibility("hidden"))) struct clprof_name *engine_names;

/* Unlike in hash_bytes(), the last word overlaps the one before it, which saves every begin that
 * looks up its name a call of memcpy(). */
static inline uint64_t engine_hash(struct string text) {
    uint64_t hash = text.size, word = 0;
    if (text.size < sizeof word) {
        for (size_t i = 0; i < text.size; i++) word = word << 8 | (unsigned char)text.data[i];
        return hash_word(hash << 56, word);
    }
    for (size_t i = 0; i + sizeof word < text.size; i += sizeof word) {
        memcpy(&word, text.data + i, sizeof word);
        hash = hash_word(hash, word);
    }
    memcpy(&word, text.data + text.size - sizeof word, sizeof word);
    return hash_word(hash, word);
}

static inline struct string engine_text(const char *terminated) {
    return (struct string){terminated, strlen(terminated)};
}

static inline struct string engine_name_text(const struct clprof_name *name) {
    return (struct string){name->text, name->size};
}

static inline bool engine_name_is(const struct clprof_name *name, struct string text) {
    return name->size == text.size && memcmp(name->text, text.data, text.size) == 0;
}
