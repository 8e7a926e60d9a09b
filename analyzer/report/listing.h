/* A host source file as a table, with figures beside its lines. */
#pragma once

#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

struct listing {
    const char *file;     /* as frames name it */
    const char *path;     /* where to read it; NULL for the figures alone */
    GHashTable *figures;  /* the file's entry in line_figures_by_file(), or NULL */
    GArray *lines;        /* uint32_t: those to show, in any order */
    uint32_t context;     /* how many to show before and after each */
    uint32_t whole_up_to; /* a file of so many lines is shown whole; 0: none is */
};

/* Sets `problem` to an interned sentence, which the table has too, if the source cannot be read or
 * may not be the one that ran; else to NULL. */
struct table *listing_table(const struct report *report, const struct listing *listing,
                            const char **problem);
