/* The files of a capture, in memory. */
#pragma once

#include "preload/base/tracer.h"

#include <stdlib.h>

struct file {
    struct file *next;
    char *name;
    char *bytes; /* text is followed by a zero */
    size_t size;
    char *options; /* that a source is compiled with; NULL for any other file */
};

/* All zero is empty. */
struct files {
    struct file *first, *last;
    bool lacks_memory; /* so something is missing */
};

/* Takes over the name and the bytes, from malloc(). Returns NULL if either is NULL. */
struct file *files_add(struct files *files, char *name, char *bytes, size_t size);
struct file *files_find(const struct files *files, const char *name);
void files_clear(struct files *files);

/* From malloc(), or NULL. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline void free_text(char **text) {
    free(*text);
}

#define OWNED AT_END_OF_BLOCK(free_text)
