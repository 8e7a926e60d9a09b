/* The fields of each kind of record, in the order of their bytes. */
#pragma once

#include <stdint.h>

enum field_type {
    FIELD_END,
    FIELD_U32,
    FIELD_U64,
    FIELD_I32,
    FIELD_I64,
    FIELD_TIME, /* a host time, stored as its distance from the last command or call */
    FIELD_STRING,
    FIELD_LIST,
};

struct field {
    uint16_t type;
    uint16_t offset; /* in struct record */
};

/* Ends with FIELD_END. NULL for an unknown kind, and for commands. */
const struct field *schema_fields(unsigned kind);
