/* One copy of each name, prefix and site that the program has passed. Any thread may call. */
#ifndef CLPROF_TIMERS_NAMES_H
#define CLPROF_TIMERS_NAMES_H

#include "format/records.h"

#include <string.h>

/* Never freed. The first four members are under the lock, and the others are constant. */
struct clprof_name {
    struct account *account; /* of events.c */
    struct node *nodes;      /* of this name, on all threads */
    uint64_t listing;        /* the latest call of engine_thread_names() to meet it */
    bool warned;
    uint64_t hash;
    size_t size;
    char text[]; /* terminated */
};

uint64_t engine_hash(const char *text, size_t size);
struct clprof_name *engine_intern(const char *text, size_t size);     /* NULL when out of memory */
struct clprof_name *engine_known_name(const char *text, size_t size); /* under the lock */

static inline struct string engine_name_text(const struct clprof_name *name) {
    return (struct string){name->text, name->size};
}

static inline bool engine_name_is(const struct clprof_name *name, const char *text, size_t size) {
    return name->size == size && memcmp(name->text, text, size) == 0;
}

#endif
