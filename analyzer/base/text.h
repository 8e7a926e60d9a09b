/* Users' text on a terminal: it stays text, and fits the line. */
#pragma once

#include <glib.h>
#include <stdio.h>

enum { TEXT_COLUMNS = 100 };

/* A copy to g_free(), with control and direction characters and invalid bytes as escapes. */
char *text_safe(const char *text);

/* Columns that safe text takes, and a copy of it with "..." for its middle if it is too wide. */
unsigned text_width(const char *text);
char *text_shorten(const char *text, unsigned width);

/* These make their text safe. */

/* An empty line, then the heading. */
void text_heading(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A paragraph, wrapped at TEXT_COLUMNS; further lines are indented 2 more than the first. */
void text_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
