/* Warnings, and errors that end the program with status 2. Each names the file and the cause. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { STATUS_DONE = 0, STATUS_REGRESSED = 1, STATUS_UNUSABLE = 2 };

/* That messages start with. */
extern const char *program_name;

/* Sets the error and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints the error on stderr as safe text, frees it, and returns STATUS_UNUSABLE. */
int error_report(GError *error);

/* On stderr, as safe text. */
void warning_print(const char *sentence);
