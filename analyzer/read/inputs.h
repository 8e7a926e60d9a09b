/* Which files the command line's paths stand for. */
#pragma once

#include "analyzer/profile/profile.h"

/* The files that these NULL-ended paths stand for, as owned strings in a stable order: a folder
 * gives the traces directly in it, without *.old. NULL with an error if a folder has none. */
GPtrArray *inputs_expand(char *const *paths, GError **error);

/* The traces directly in a folder, sorted; perhaps none. NULL if it cannot be read. */
GPtrArray *inputs_in_folder(const char *folder, GError **error);

/* Warns of each empty *.bin that those two pass over in the folders among these paths. */
void inputs_warn_of_empty(char *const *paths, struct profile *profile);

/* Whether the file starts like a trace, or like a JSON object. */
bool input_is_trace(const char *path);
bool input_is_json(const char *path);
