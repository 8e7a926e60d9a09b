/* A profile as JSON, and back. Every json_t returned is a new reference. */
#ifndef CLPROF_ANALYZER_JSON_JSON_H
#define CLPROF_ANALYZER_JSON_JSON_H

#include "analyzer/json/catalog.h"
#include "analyzer/profile/profile.h"

#include <jansson.h>

enum { JSON_SCHEMA = 1 };

/* The document of `--format json`; docs/json.md lists its keys. */
json_t *profile_document(const struct profile *profile, const struct options *options);

/* A text file as UTF-8 to g_free(), from UTF-8 or UTF-16, with or without a byte-order mark. */
char *text_read(const char *path, GError **error);

/* Any JSON file that text_read() takes. */
json_t *document_read(const char *path, GError **error);

/* The profile that a document was written from, filtered, without the results of analyses. */
struct profile *profile_from_document(json_t *document, const char *path,
                                      const struct options *options, GError **error);

/* A whole profile that is not yet concluded, for another process of the same program. */
json_t *profile_save(const struct profile *profile);
struct profile *profile_load(const json_t *saved, GError **error);

/* [{function, file, line, module}], outermost first. */
json_t *frames_json(const struct stack *stack);
/* The reverse, which takes any value. */
const struct stack *stack_from_json(const json_t *frames);
/* ["ocean", "halo"]; empty for NULL. */
json_t *region_json(const struct region *region);

/* Between these, frames_json() on this thread makes one object for each distinct frame, which all
 * its lists share. Deep stacks would otherwise take most of a document's memory. */
void frames_share_begin(void);
void frames_share_end(void);

/* Values of 2^63 and more are written as negative numbers, and read back unchanged. */
void set_number(json_t *object, const char *key, uint64_t value);
void set_text(json_t *object, const char *key, const char *text); /* NULL gives null */
uint64_t number_of(const json_t *value);                          /* 0 when it is no number */
uint64_t get_number(const json_t *object, const char *key);
/* For hashes, which tools that hold numbers as doubles would round. */
void set_hex(json_t *object, const char *key, uint64_t value);
uint64_t get_hex(const json_t *object, const char *key);
/* Adds an empty list or object, and returns it as a borrowed reference. */
json_t *add_list(json_t *object, const char *key);
json_t *add_object(json_t *object, const char *key);
json_t *add_row(json_t *list);
const char *get_text(const json_t *object, const char *key); /* interned; NULL when absent */

#endif
