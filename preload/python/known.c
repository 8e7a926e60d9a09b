#include "preload/python/known.h"

#include "format/hash.h"

#include <stdlib.h>

struct known_stack {
    struct known_stack *next;
    uint32_t id, native, count;
    struct witness witness;
    struct frame_position positions[];
};

static struct known_stack **bucket_of(struct known_stacks *known, const struct known_key *key) {
    uint64_t hash = key->native;
    for (size_t i = 0; i < key->count; i++)
        hash = hash_word(hash, key->positions[i].code * 3 + key->positions[i].instruction);
    return &known->buckets[hash % KNOWN_BUCKETS];
}

static size_t size_of(const struct known_stack *stack) {
    return sizeof *stack + stack->count * sizeof *stack->positions + stack->witness.capacity +
           stack->witness.span_capacity * sizeof *stack->witness.spans;
}

static void drop(struct known_stacks *known, struct known_stack **link) {
    struct known_stack *stack = *link;
    *link = stack->next;
    known->size_bytes -= size_of(stack);
    witness_free(&stack->witness);
    free(stack);
}

uint32_t known_find(struct known_stacks *known, const struct known_key *key,
                    struct peeker *peeker) {
    for (struct known_stack **link = bucket_of(known, key); *link; link = &(*link)->next) {
        const struct known_stack *stack = *link;
        if (stack->native != key->native || stack->count != key->count ||
            memcmp(stack->positions, key->positions, key->count * sizeof *key->positions) != 0)
            continue;
        if (witness_holds(&stack->witness, peeker)) return stack->id;
        drop(known, link);
        break;
    }
    return 0;
}

void known_add(struct known_stacks *known, const struct known_key *key, struct witness *witness,
               uint32_t id) {
    if (known->size_bytes > KNOWN_MAX_BYTES) known_clear(known);
    size_t size = key->count * sizeof *key->positions;
    struct known_stack **bucket = bucket_of(known, key), *stack = malloc(sizeof *stack + size);
    if (!stack) {
        witness_free(witness);
        return;
    }
    *stack = (struct known_stack){*bucket, id, key->native, key->count, *witness};
    memcpy(stack->positions, key->positions, size);
    *bucket = stack;
    known->size_bytes += size_of(stack);
}

void known_clear(struct known_stacks *known) {
    for (size_t i = 0; i < KNOWN_BUCKETS; i++)
        while (known->buckets[i]) drop(known, &known->buckets[i]);
}
