/* Where a report goes: the file that -o names, or standard output. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Write to `out`. A file is opened with the first bytes, so an output that refuses its input leaves
 * what was there. The struct must stay in place until it is closed. */
struct target {
    FILE *out;
    const char *path; /* NULL: standard output */
    FILE *file;
    int fault; /* the first errno */
};

void target_open(struct target *target, const char *path);

/* With `whole`, the file is made even if nothing was written, and a failure sets the error.
 * Without, returns false and leaves the error to the caller. */
bool target_close(struct target *target, bool whole, GError **error);
