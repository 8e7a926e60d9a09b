/* Sites: the number for all that repeats from one call to the next. Any thread may call. */
#ifndef CLPROF_PRELOAD_SITE_H
#define CLPROF_PRELOAD_SITE_H

#include "preload/intern.h"
#include "preload/tracer.h"

/* As in struct site_record. Has no padding, since it is compared as bytes. */
struct site_key {
    uint32_t function, stack, region, device, kernel, buffer, source_buffer, program, communicator;
    uint8_t op, blocking;
    uint16_t dimensions;
    uint64_t global[3], local[3];
};

/* In two parts: for the whole, GCC uses a string instruction that takes 10 ns to start. */
static inline void site_key_clear(struct site_key *key) {
    memset(key, 0, offsetof(struct site_key, global));
    __asm__("" ::: "memory");
    memset(key->global, 0, sizeof *key - offsetof(struct site_key, global));
}

/* Lives for ever. */
struct site {
    struct interned entry;
    uint32_t id;
    struct site_costs *_Atomic costs; /* preload/opencl/sampling.c */
    struct site_key key;
};

/* NULL when there is none yet. */
struct site *site_find(const struct site_key *key);

/* Finds or makes the site. `describe`, unless NULL, fills in a new one's kernel figures. Returns
 * NULL when memory ran out, which is counted as a loss. */
struct site *site_get(const struct site_key *key,
                      void (*describe)(struct site_record *record, void *context), void *context);

void sites_forget(void); /* in a forked child */

#endif
