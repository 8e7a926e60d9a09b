/* A line on a terminal that says how much has been read, once that takes a while. */
#pragma once

#include <glib.h>

/* NULL when stderr is no terminal. */
struct progress *progress_start(const GPtrArray *paths);

/* Erases the line. */
void progress_stop(struct progress *progress);
