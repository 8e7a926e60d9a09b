/* A site is one id for all that repeats from one call to the next. Any thread may call. */
#pragma once

#include "format/records.h"
#include "preload/base/intern.h"

/* A site is known by these first bytes of its record, in which the id is 0. */
enum { SITE_KEY_SIZE = offsetof(struct site_record, local_bytes) };

/* This takes two steps, because GCC would use a string instruction that needs 10 ns to start. */
static inline void site_clear(struct site_record *key) {
    memset(key, 0, offsetof(struct site_record, global));
    __asm__("" ::: "memory");
    memset(key->global, 0, SITE_KEY_SIZE - offsetof(struct site_record, global));
}

/* A moving average. Threads may lose each other's updates, which only makes it lag. */
struct mean {
    _Atomic double value;
    _Atomic uint32_t count;
};

/* It is never freed. */
struct site {
    struct interned entry;
    struct mean duration_ns, timed_ticks, untimed_ticks; /* of its commands; see sampling.c */
    uint32_t id;
    struct site_record key; /* only SITE_KEY_SIZE bytes of it are there */
};

/* The sizes were stored just now, and a load that is wider than a store would wait for it. */
static inline bool site_has_key(const struct site *site, const struct site_record *key) {
    const struct site_record *own = &site->key;
    uint64_t differs = own->dimensions ^ key->dimensions;
    for (size_t i = 0; i < key->dimensions; i++)
        differs |= (own->global[i] ^ key->global[i]) | (own->local[i] ^ key->local[i]);
    return !differs && __builtin_memcmp(own, key, offsetof(struct site_record, dimensions)) == 0;
}

/* NULL when there is none yet. */
struct site *site_find(const struct site_record *key);

/* Finds or makes the site. `describe`, unless NULL, fills in a new one's kernel figures. Returns
 * NULL when memory ran out, which is counted as a loss. */
struct site *site_get(const struct site_record *key,
                      void (*describe)(struct site_record *record, void *context), void *context);

void sites_after_fork(void);
