/* A trace's definitions as they are stored: collected first, since one may refer to another that
 * comes later, and then resolved into the trace's arrays. */
#pragma once

#include "analyzer/trace/trace.h"

struct definitions {
    GPtrArray *records[RECORD_FIRST_EVENT]; /* by kind, then id; NULL where there is none */
    GPtrArray *texts;                       /* GString by id */
    GStringChunk *bytes;
    uint32_t max_id;
};

void definitions_start(struct definitions *definitions, uint64_t file_size);
void definitions_clear(struct definitions *definitions);

/* Copies a record that has an id. False when it is past a limit. */
bool definitions_add(struct definitions *definitions, const struct record *record);

void definitions_resolve(const struct definitions *definitions, struct trace *trace);
