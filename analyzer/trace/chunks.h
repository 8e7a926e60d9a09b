/* Walks the intact chunks of a trace file, in a buffer of fixed size. */
#pragma once

#include "format/chunk.h"

struct chunks {
    uint64_t damaged; /* chunks passed over so far */
    bool cut;         /* the file ends inside a chunk */
    bool followed;    /* by another trace, which is not read */
    bool checked;     /* may be set after chunks_start(): an earlier walk found no fault */

    int fd;
    uint64_t offset, size; /* of the file: how far it is read, and how far it may be */
    uint64_t next_sequence;
    uint64_t false_marks_left;
    size_t at, end;
    uint8_t buffer[2 * CHUNK_MAX_SIZE];
};

void chunks_start(struct chunks *chunks, int fd, uint64_t size);

/* False at the end. The view lasts until the next call. */
bool chunks_next(struct chunks *chunks, struct chunk_view *view);
