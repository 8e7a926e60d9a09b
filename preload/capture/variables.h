/* Finds program-scope variables in OpenCL C, since drivers that have them can report their size as
 * 0: PoCL 3.1 and Intel's CPU runtime do. Macros are not expanded, so it can miss one. */
#pragma once

/* The name of the first one that a kernel could change, to be freed; or NULL. */
char *variable_in(const char *source, const char *options);
