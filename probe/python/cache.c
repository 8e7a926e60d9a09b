#include "probe/python/cache.h"

#include "format/hash.h"

#include <stdlib.h>

struct cached_stack {
    struct cached_stack *next;
    uint32_t id, native, count;
    struct read_set reads;
    struct frame_position positions[];
};

static struct cached_stack **bucket_of(struct stack_cache *cache, const struct cache_key *key) {
    uint64_t hash = key->native;
    for (size_t i = 0; i < key->count; i++)
        hash = hash_word(hash, key->positions[i].code * 3 + key->positions[i].instruction);
    return &cache->buckets[hash % CACHE_BUCKETS];
}

static size_t size_of(const struct cached_stack *stack) {
    return sizeof *stack + stack->count * sizeof *stack->positions + stack->reads.capacity +
           stack->reads.span_capacity * sizeof *stack->reads.spans;
}

static void drop(struct stack_cache *cache, struct cached_stack **link) {
    struct cached_stack *stack = *link;
    *link = stack->next;
    cache->size_bytes -= size_of(stack);
    read_set_free(&stack->reads);
    free(stack);
}

uint32_t cache_find(struct stack_cache *cache, const struct cache_key *key, struct peeker *peeker) {
    for (struct cached_stack **link = bucket_of(cache, key); *link; link = &(*link)->next) {
        const struct cached_stack *stack = *link;
        if (stack->native != key->native || stack->count != key->count ||
            memcmp(stack->positions, key->positions, key->count * sizeof *key->positions) != 0)
            continue;
        if (read_set_unchanged(&stack->reads, peeker)) return stack->id;
        drop(cache, link);
        break;
    }
    return 0;
}

void cache_add(struct stack_cache *cache, const struct cache_key *key, struct read_set *reads,
               uint32_t id) {
    if (cache->size_bytes > CACHE_MAX_BYTES) cache_clear(cache);
    size_t size = key->count * sizeof *key->positions;
    struct cached_stack **bucket = bucket_of(cache, key), *stack = malloc(sizeof *stack + size);
    if (!stack) {
        read_set_free(reads);
        return;
    }
    *stack = (struct cached_stack){*bucket, id, key->native, key->count, *reads};
    memcpy(stack->positions, key->positions, size);
    *bucket = stack;
    cache->size_bytes += size_of(stack);
}

void cache_clear(struct stack_cache *cache) {
    for (size_t i = 0; i < CACHE_BUCKETS; i++)
        while (cache->buckets[i]) drop(cache, &cache->buckets[i]);
}
