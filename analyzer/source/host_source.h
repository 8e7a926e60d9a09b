/* The text of a host source file that frames name. No trace holds it: it is read from the disk. */
#pragma once

#include "analyzer/base/options.h"

struct host_source {
    char *path, *text;
    GArray *starts; /* guint: where each line starts in `text` */
    uint64_t modified_unix_ns;
};

/* The path, to g_free(), of a regular file for that name: under --sysroot at the longest end of the
 * name that is there, or else the name itself. NULL if there is none. */
char *host_source_find(const char *file, const struct options *options);

/* NULL with an error for a file that cannot be read, is not text, or is too large. */
struct host_source *host_source_read(const char *path, GError **error);
void host_source_free(struct host_source *source);

/* A line, counted from 1, in UTF-8 and without tabs; to g_free(). NULL past the end. */
char *host_source_line(const struct host_source *source, uint32_t number);

/* The length of a line that ends with LF, CR LF or CR, and where the next one starts. */
size_t source_line_length(const char *line, const char **next);
