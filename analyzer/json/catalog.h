/* Carries interned things through JSON: each is written once, and referred to by its index. */
#ifndef CLPROF_ANALYZER_JSON_CATALOG_H
#define CLPROF_ANALYZER_JSON_CATALOG_H

#include "analyzer/json/sink.h"

enum thing {
    THING_FRAME,
    THING_STACK,
    THING_THREAD,
    THING_DEVICE,
    THING_PROGRAM,
    THING_KERNEL,
    THING_BUFFER,
    THING_REGION,
    THING_SITE,
    THING_KINDS,
};

struct catalog;

/* catalog_free() adds its lists to `object`, unless that is NULL. Kernel sources are large, so they
 * are optional. */
struct catalog *catalog_for_writing(json_t *object, bool with_sources);
struct catalog *catalog_for_reading(const json_t *object);
void catalog_free(struct catalog *catalog);

/* A new JSON value that stands for the thing; null for NULL. */
json_t *catalog_put(struct catalog *catalog, enum thing kind, const void *thing);

/* The lists of all that has been put, into the sink's open object. */
void catalog_write(struct catalog *catalog, struct sink *sink);

/* NULL for null, and for anything that catalog_put() did not give. */
const void *catalog_get(const struct catalog *catalog, enum thing kind, const json_t *reference);

#endif
