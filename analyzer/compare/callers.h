/* The places that launch one kernel in one run, from the kernel's row in a JSON profile. */
#pragma once

#include "analyzer/model/model.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* One work size from one stack. */
struct caller {
    const json_t *row;                   /* of the kernel's "sites"; borrowed */
    char *global, *local, *path, *lines; /* as in struct launch_group */
    bool is_warm_up;
};

/* struct caller, in the order of the source; at least one. Free it with g_array_unref(). */
GArray *callers_of(const json_t *kernel);

/* Its `path` and `lines`, to g_free(). */
void stack_describe(const struct stack *stack, char **path, char **lines);
