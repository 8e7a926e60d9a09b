/* Where a run's traces go, and which files they turned out to be. A pattern is a value of
 * CLPROF_OUTPUT. */
#pragma once

#include "launcher/text.h"

/* The absolute pattern of a file, so that the program may change its folder. */
const char *traces_pattern(const char *output);

/* Ends the launcher if the tracer could neither write to the pattern's folder nor make it. */
void traces_check_folder(const char *pattern);

/* The files of the run with this id; relative to the current folder if they are below it. */
struct strings traces_find(const char *pattern, const char *run_id);

/* Words that a shell turns into these files and no others. */
const char *traces_for_shell(const struct strings *traces);

/* Makes the folder for --runs, and renames earlier runs in it to NAME.old. */
void traces_prepare_runs(const char *folder);

/* Makes one run's folder, and returns the pattern of its traces. */
const char *traces_pattern_of_run(const char *folder, unsigned run);
