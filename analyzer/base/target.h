/* Where a report goes: the file that -o names, or standard output. An ordinary file is replaced
 * only by a whole report, which until then is a scratch file. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Write to `out`. Only one can be open at a time, and it must stay in place until it is closed. */
struct target {
    FILE *out;
    const char *path; /* NULL: standard output */
    FILE *file;
    char *scratch_path, *final_path; /* NULL for a device, a pipe or a descriptor */
    int fault;                       /* the first errno */
};

void target_open(struct target *target, const char *path);

/* Like fileno(), but standard output's for the `out` that leads there. */
int target_descriptor(FILE *out);

/* Opens `file`, as the first bytes in `out` would. For a library that needs its descriptor, or the
 * scratch path, which is absolute. */
bool target_start(struct target *target);

/* With `whole`, the file is made even if nothing was written, and a failure sets the error.
 * Without, returns false and leaves the error to the caller. */
bool target_close(struct target *target, bool whole, GError **error);

/* Removes the scratch file, if any, of a process that is about to die. Async-signal-safe. */
void target_abandon(void);
