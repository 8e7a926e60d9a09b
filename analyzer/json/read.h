/* Reads text and JSON files as editors and shells leave them. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* A text file as UTF-8 to g_free(), from UTF-8 or UTF-16, with or without a byte-order mark. */
char *text_read(const char *path, GError **error);

/* Any JSON file that text_read() takes. */
json_t *document_read(const char *path, GError **error);
