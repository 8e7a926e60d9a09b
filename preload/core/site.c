#include "preload/core/site.h"

#include "preload/base/definitions.h"
#include "preload/base/tracer.h"

/* A program can launch with ever new work sizes. Once this many sites differ from an earlier one in
 * their sizes alone, further sizes are not kept apart. */
enum { MAX_SIZE_VARIANTS = 16384, FAMILY_BITS = 1 << 22 };

static struct intern_table sites;

/* Under tracer.tables. */
static uint8_t families_seen[FAMILY_BITS / 8]; /* by family_hash() */
static uint32_t size_variants;

static inline uint64_t pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

/* A family is the sites that differ only in their work sizes. The products are independent, so the
 * processor works on all at once. */
static inline uint64_t family_hash(const struct site_record *key) {
    return pair(key->function, key->stack) * 0x9e3779b97f4a7c15U +
           pair(key->region, key->kernel) * 0xc2b2ae3d27d4eb4fU +
           pair(key->source_buffer, key->buffer) * 0xd6e8feb86659fd93U +
           pair(key->device, key->program + key->communicator) * 0xff51afd7ed558ccdU;
}

static inline struct intern_key lookup_key(const struct site_record *key) {
    uint64_t global = key->global[0] + (key->global[1] << 21) + (key->global[2] << 42);
    uint64_t local = key->local[0] + (key->local[1] << 21) + (key->local[2] << 42);
    uint64_t hash = family_hash(key) + global * 0xc4ceb9fe1a85ec53U + local * 0xbf58476d1ce4e5b9U;
    return (struct intern_key){key, SITE_KEY_SIZE, offsetof(struct site, key),
                               (uint32_t)(hash >> 32)};
}

struct site *site_find(const struct site_record *key) {
    struct interned *entry = intern_chain(&sites, lookup_key(key).hash);
    while (entry && !site_has_key((struct site *)entry, key)) entry = entry->next;
    return (struct site *)entry;
}

static bool may_keep_sizes(const struct site_record *key) {
    uint32_t bit = (family_hash(key) >> 32) % FAMILY_BITS;
    lock_acquire(&tracer.tables);
    bool is_variant = families_seen[bit / 8] & 1U << bit % 8;
    bool may = !is_variant || size_variants < MAX_SIZE_VARIANTS;
    families_seen[bit / 8] |= 1U << bit % 8;
    size_variants += is_variant && may;
    lock_release(&tracer.tables);
    return may;
}

__attribute__((noinline)) static struct site *
add(struct site_record key, void (*describe)(struct site_record *, void *), void *context) {
    if (key.dimensions && !may_keep_sizes(&key)) {
        key.dimensions = 0;
        memset(key.global, 0, sizeof key.global);
        memset(key.local, 0, sizeof key.local);
    }
    struct site *site = site_find(&key);
    if (site) return site;

    /* The definition must be queued before another thread can use the id. Two threads that race
     * define the site twice, and one of the ids stays unused. */
    struct record record = {.kind = RECORD_SITE, .site = {0}};
    memcpy(&record.site, &key, SITE_KEY_SIZE);
    if (describe) describe(&record.site, context);
    if (!(record.id = definitions_new_id(RECORD_SITE))) return NULL;
    definitions_add(&record);
    struct intern_key lookup = lookup_key(&key);
    site = intern_add(&sites, &lookup, &(struct site){.id = record.id});
    if (!site) tracer_count_loss();
    return site;
}

struct site *site_get(const struct site_record *key,
                      void (*describe)(struct site_record *record, void *context), void *context) {
    struct site *site = site_find(key);
    return site ? site : add(*key, describe, context);
}

void sites_after_fork(void) {
    if (sites.size_bytes) memset(families_seen, 0, sizeof families_seen);
    intern_clear(&sites);
    size_variants = 0;
}
