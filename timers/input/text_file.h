/* Loads a file of settings as users really save it. */
#pragma once

#include <stdbool.h>

/* Sets `*text`, for the caller to free, to the whole file without its byte-order mark and with \n
 * at the ends of lines; to NULL if there is no such file. Returns false after a line on stderr. */
bool text_file_load(const char *path, char **text);
