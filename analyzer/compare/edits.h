/* What differs between two builds of a kernel: options, work sizes, and lines of source. */
#pragma once

#include "analyzer/compare/run_set.h"

/* Interned lines, or NULL if nothing is known to differ. */
const char *edits_between(const struct kernel_figures *base, const struct kernel_figures *new);
