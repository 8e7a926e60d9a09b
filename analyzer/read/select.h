/* Decides which traces belong together. Rank 0 of one job and rank 1 of another never met, so of
 * several MPI jobs only one is reported. Whatever is left out or mixed is named in a warning. */
#pragma once

#include "analyzer/profile/profile.h"

/* Removes paths, which are owned strings: copies, and all MPI jobs but one. */
void select_traces(GPtrArray *paths, struct profile *warnings);
