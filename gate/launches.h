/* Which of a kernel's launches have a given work size and call path. */
#pragma once

#include "analyzer/compare/rows.h"

/* The number for --capture of the middle one of the row's launches on this side, in the run whose
 * traces are in the folder. 0 if there is none, or if the run's processes disagree on what that
 * launch is, since any of them may be the one to capture it. */
guint launch_to_capture(const char *folder, const struct comparison_row *row, enum side side);
