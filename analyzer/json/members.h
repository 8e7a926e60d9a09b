/* Structs as JSON objects, and back, by a list of their members.
 *
 * With a catalog, an interned entity such as a site is written once, and referred to by its index.
 * Without one, a stack is spelled out as its frames and a region as its path. */
#pragma once

#include "analyzer/json/sink.h"
#include "analyzer/model/model.h"

#include <glib.h>

enum member_type {
    /* An entity refers only to those above it, and to earlier ones of its own type. */
    ENTITY_FRAME,
    ENTITY_STACK,
    ENTITY_THREAD,
    ENTITY_DEVICE,
    ENTITY_PROGRAM,
    ENTITY_KERNEL,
    ENTITY_BUFFER,
    ENTITY_REGION,
    ENTITY_SITE,
    MEMBER_NUMBER,
    ENTITY_TYPES = MEMBER_NUMBER,
    MEMBER_BOOL,
    MEMBER_REAL,
    MEMBER_TEXT, /* interned */
};

enum member_flag {
    IF_SET = 1,     /* left out when it is 0 or NULL */
    REQUIRED = 2,   /* a text or entity without which the struct is not valid */
    OR_EMPTY = 4,   /* a text that reads as "" when it is missing */
    AS_HEX = 8,     /* for hashes, which tools that hold numbers as doubles would round */
    IS_SOURCE = 16, /* large, and so only in a catalog with sources */
};

/* A list of them ends with one that is all zero. */
struct member {
    const char *key;
    enum member_type type;
    unsigned flags;
    size_t offset, size;
};

/* clang-format off */
#define MEMBER_TYPE(value) _Generic(value, \
    const struct stack *: ENTITY_STACK, const struct thread *: ENTITY_THREAD, \
    const struct device *: ENTITY_DEVICE, const struct program *: ENTITY_PROGRAM, \
    const struct kernel *: ENTITY_KERNEL, const struct buffer *: ENTITY_BUFFER, \
    const struct region *: ENTITY_REGION, const struct site *: ENTITY_SITE, \
    bool: MEMBER_BOOL, double: MEMBER_REAL, const char *: MEMBER_TEXT, default: MEMBER_NUMBER)
#define MEMBER_AS(key, tag, name, flags) {key, MEMBER_TYPE(((struct tag *)0)->name), flags, \
    offsetof(struct tag, name), sizeof((struct tag *)0)->name}
/* clang-format on */
#define MEMBER(tag, name) MEMBER_AS(#name, tag, name, 0)
#define MEMBER_WITH(flags, tag, name) MEMBER_AS(#name, tag, name, flags)

struct catalog;

/* Adds the members to the object, which it returns. The catalog may be NULL. */
json_t *members_write(json_t *object, const struct member *members, const void *from,
                      struct catalog *catalog);

/* Takes any value, and sets every member. False when one is not what members_write() gives. */
bool members_read(const json_t *object, const struct member *members, void *to,
                  const struct catalog *catalog);

/* For another process of the same program, a struct travels as its bytes. Only its pointers, which
 * may be none, need a list. The second returns `to`. */
json_t *struct_save(const void *from, size_t size, const struct member *pointers,
                    struct catalog *catalog);
void *struct_load(const json_t *saved, void *to, size_t size, const struct member *pointers,
                  const struct catalog *catalog);

/* catalog_free() adds its lists to `object`, unless that is NULL. */
struct catalog *catalog_for_writing(json_t *object, bool with_sources);
struct catalog *catalog_for_reading(const json_t *object);
void catalog_free(struct catalog *catalog);

/* The entity's index, which it is given if it has none. */
guint catalog_add(struct catalog *catalog, enum member_type type, const void *entity);

/* The lists of all that has been added, into the sink's open object. */
void catalog_write(struct catalog *catalog, struct sink *sink);
