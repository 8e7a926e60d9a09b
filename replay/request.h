/* The command line. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Strings and NULL-ended lists are NULL where the flag is not given. */
struct request {
    char *capture;
    char *source, *options, *local;
    char **defines, **outputs;
    gboolean tune, json, version;
    double tolerance;
    char *device, *trace;
    uint64_t budget_ns;
};

bool request_parse(struct request *request, char **argv, GError **error);
