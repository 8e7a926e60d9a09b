/* Stands in for a large-count function that the MPI lacks. A program that tests for one by a weak
 * reference, as mpi4py's wheels do, finds the tracer's and calls it. */
#pragma once

#include "preload/mpi/functions.h"

/* Makes `words` the arguments of the ordinary form. False when a count does not fit an int, or
 * memory has run out. Either way, `*arrays` is for the caller to free after the call. */
bool narrow_arguments(const struct arguments *large, word words[MAX_WORDS], int **arrays);
