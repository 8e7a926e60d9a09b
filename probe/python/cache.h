/* The Python stacks that one thread has seen, with the ids that they were given. */
#pragma once

#include "probe/python/frames.h"

enum {
    CACHE_BUCKETS = 1024,
    CACHE_MAX_BYTES = 8 << 20, /* past this the cache is emptied, and fills again */
};

/* All zero is an empty table. */
struct stack_cache {
    struct cached_stack *buckets[CACHE_BUCKETS];
    size_t size_bytes;
};

struct cache_key {
    uint32_t native; /* the id of the native stack */
    uint32_t count;
    const struct frame_position *positions; /* of frames that are running now */
};

/* 0 if the stack is new, or if other code has taken the place of code that it named. */
uint32_t cache_find(struct stack_cache *cache, const struct cache_key *key, struct peeker *peeker);

/* For a key that was not found. Takes over the read set. */
void cache_add(struct stack_cache *cache, const struct cache_key *key, struct read_set *reads,
               uint32_t id);

void cache_clear(struct stack_cache *cache);
