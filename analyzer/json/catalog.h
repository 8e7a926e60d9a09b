/* Carries interned things through JSON: each is written once, and referred to by its index. */
#ifndef CLPROF_ANALYZER_JSON_CATALOG_H
#define CLPROF_ANALYZER_JSON_CATALOG_H

#include "analyzer/model.h"

#include <jansson.h>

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

/* Writes its lists into `object`, which must outlive it. Kernel sources are large, so optional. */
struct catalog *catalog_for_writing(json_t *object, bool with_sources);
struct catalog *catalog_for_reading(const json_t *object);
void catalog_free(struct catalog *catalog);

/* A new JSON value that stands for the thing; null for NULL. */
json_t *catalog_put(struct catalog *catalog, enum thing kind, const void *thing);

/* NULL for null, and for anything that catalog_put() did not give. */
const void *catalog_get(const struct catalog *catalog, enum thing kind, const json_t *reference);

#endif
