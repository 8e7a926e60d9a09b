/* The Python stacks that one thread has seen, with the ids that they were given. */
#ifndef CLPROF_PRELOAD_PYTHON_KNOWN_H
#define CLPROF_PRELOAD_PYTHON_KNOWN_H

#include "preload/python/frames.h"

enum {
    KNOWN_BUCKETS = 1024,
    KNOWN_MAX_BYTES = 8 << 20, /* past this all are forgotten, and learnt again as they recur */
};

/* All zero is an empty table. */
struct known_stacks {
    struct known_stack *buckets[KNOWN_BUCKETS];
    size_t size_bytes;
};

struct known_key {
    uint32_t native; /* the id of the native stack */
    uint32_t count;
    const struct frame_position *positions; /* of frames that are running now */
};

/* 0 if the stack is new, or if other code has taken the place of code that it named. */
uint32_t known_find(struct known_stacks *known, const struct known_key *key, struct peeker *peeker);

/* For a key that was not found. Takes over the witness. */
void known_add(struct known_stacks *known, const struct known_key *key, struct witness *witness,
               uint32_t id);

void known_clear(struct known_stacks *known);

#endif
