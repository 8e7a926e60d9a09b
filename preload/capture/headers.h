/* Gathers the headers that a source includes, as they are at the time of its build. */
#pragma once

#include "preload/capture/files.h"

/* Adds them to `files`, whose only file is the source, with its options. `embedded` has those that
 * were given to clCompileProgram. A header keeps the name by which it is included, if that is a
 * plain relative path and free. Otherwise the lines that include it are changed to its new name.
 *
 * Conditions are not evaluated, so a header that is not found is passed over. */
void headers_gather(struct files *files, const struct files *embedded);
