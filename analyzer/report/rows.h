/* The rows of the tables that several outputs show, so that they all group alike. */
#ifndef CLPROF_ANALYZER_REPORT_ROWS_H
#define CLPROF_ANALYZER_REPORT_ROWS_H

#include "analyzer/extension.h"

/* The profile's groups in the order asked for, without those in which every enqueue was refused. */
GPtrArray *report_groups(const struct report *report, unsigned set, unsigned keys);

/* How many of the rows a text table shows. */
guint report_shown(const struct report *report, const GPtrArray *rows, unsigned usual);

/* struct region_row, depth first and by name; perhaps none. */
GPtrArray *region_rows(const struct profile *profile);

/* Copies of the rows of kernels and transfers, without histograms, to group BY_USER_LINE. In their
 * stacks, a helper of the user's that launches whatever it is given counts as a library. */
GPtrArray *launch_rows(const struct profile *profile);

/* Buffers that read alike: of one name, and allocated at one line. */
struct allocation {
    const char *name, *at; /* at: allocation_text() */
    struct memory_row sum; /* with no buffer */
};

/* struct allocation: leaks first, then by bytes. */
GPtrArray *allocation_rows(const struct profile *profile);

/* The first few of the sites' labels, each once: "advect, diffuse, +3"; to g_free(). */
char *labels_text(const struct profile *profile, const GPtrArray *rows);

#endif
