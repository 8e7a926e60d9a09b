/* A line on a terminal that says how much has been read, once that takes a while. */
#ifndef CLPROF_ANALYZER_READ_PROGRESS_H
#define CLPROF_ANALYZER_READ_PROGRESS_H

#include <glib.h>

/* NULL when stderr is no terminal. */
struct progress *progress_start(const GPtrArray *paths);

/* Erases the line. */
void progress_stop(struct progress *progress);

#endif
