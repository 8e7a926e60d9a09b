/* A folder for files that do not outlast the program. */
#pragma once

#include <glib.h>

/* A new folder in `parent`. The path is to g_free(). */
char *scratch_folder_new(const char *parent, GError **error);

/* With all that it holds. Does nothing for NULL. */
void scratch_folder_remove(const char *folder);
