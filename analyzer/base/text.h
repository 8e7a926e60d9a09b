/* Users' text on a terminal: it stays text, and fits the line. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* A copy to g_free(), with control and direction characters and invalid bytes as escapes. */
char *text_safe(const char *text);

/* Columns that safe text takes, and a copy of it with "..." for its middle if it is too wide. */
unsigned text_width(const char *text);
char *text_shorten(const char *text, unsigned width);

/* The end of the longest start that fits. */
const char *text_fit(const char *text, unsigned width);
