/* Takes a JSON value piece by piece, and either builds it or writes it out at once. jansson needs
 * about 100 bytes for each member, so a large document is best never held whole. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum { SINK_MAX_DEPTH = 8 };

/* Set `out` to write, with the bytes that json_dumpf() gives for an indent of 1 and ASCII only.
 * Otherwise all zero, and `built` is the caller's reference to the result. */
struct sink {
    FILE *out;
    json_t *built;
    unsigned depth;
    struct {
        json_t *container;
        bool has_members;
    } open[SINK_MAX_DEPTH];
};

/* These take the reference. `key` needs no escapes, and is NULL in a list and at the top. */

void sink_put(struct sink *sink, const char *key, json_t *value);

/* What is put until sink_close() goes into this empty list, or this object after its members. */
void sink_open(struct sink *sink, const char *key, json_t *container);
void sink_close(struct sink *sink);

/* Each member of this object, into the one that is open. */
void sink_put_members(struct sink *sink, json_t *object);
