/* The trace's file. For the writer's thread. Functions return 0 or a negative errno value. */
#pragma once

#include "format/chunk.h"

/* Creates it, with the PROCESS record in its first chunk. */
int file_create(void);

/* Seals the chunk and appends it. -EIDRM: the file has been removed. */
int file_append(struct chunk *chunk, enum chunk_kind kind);

/* For when the rank has become known. */
int file_rename(void);
void file_remove(void);

/* Its path, or the one that it was to have. */
const char *file_path(void);

void file_after_fork(void); /* on the thread that forked */
