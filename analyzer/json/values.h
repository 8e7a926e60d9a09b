/* Small pieces of JSON that every writer and reader shares. Every json_t returned is a new
 * reference, unless its comment says otherwise. */
#ifndef CLPROF_ANALYZER_JSON_VALUES_H
#define CLPROF_ANALYZER_JSON_VALUES_H

#include "analyzer/model/model.h"

#include <jansson.h>

enum { JSON_SCHEMA = 1 };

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
const char *get_text_or_empty(const json_t *object, const char *key);

#endif
