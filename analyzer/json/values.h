/* Small pieces of JSON that every writer and reader shares. Every json_t returned is a new
 * reference, unless its comment says otherwise. */
#pragma once

#include "analyzer/model/model.h"

#include <jansson.h>

enum { JSON_SCHEMA = 1 };

/* `name` is each element of a list in turn. Any other value has none. */
#define FOR_EACH_JSON(name, list)                                                                  \
    for (const json_t *name, *name##_list = (list), *name##_next = (void *)&(size_t){0};           \
         (name = json_array_get(name##_list, (*(size_t *)name##_next)++));)

/* [{function, file, line, module}], outermost first. */
json_t *frames_json(const struct stack *stack);
/* The reverse, which takes any value. */
const struct stack *stack_from_json(const json_t *frames);
/* ["ocean", "halo"]; empty for NULL. */
json_t *region_json(const struct region *region);
/* The reverse, which gives NULL for anything else. */
const struct region *region_from_json(const json_t *path);

/* Between these, frames_json() on this thread makes one object for each distinct frame, which all
 * its lists share. Deep stacks would otherwise take most of a document's memory. */
void frames_share_begin(void);
void frames_share_end(void);

/* Values of 2^63 and more are written as negative numbers, and read back unchanged. */
void set_number(json_t *object, const char *key, uint64_t value);
json_t *text_json(const char *text); /* NULL gives null */
void set_text(json_t *object, const char *key, const char *text);
uint64_t number_of(const json_t *value); /* 0 when it is no number */
uint64_t get_number(const json_t *object, const char *key);
/* Adds an empty list or object, and returns it as a borrowed reference. */
json_t *add_list(json_t *object, const char *key);
json_t *add_object(json_t *object, const char *key);
json_t *add_row(json_t *list);
const char *get_text(const json_t *object, const char *key); /* interned; NULL when absent */
const char *get_text_or_empty(const json_t *object, const char *key);
