/* Pairs the kernels and launch groups of two builds. Sources, line numbers and addresses change
 * with every edit, so the keys are names, options, work sizes and call paths. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum side { BASE, NEW, SIDES };

extern const char *const side_names[SIDES];

/* What belongs together. One side is empty for something added or removed. A side has several
 * items where they cannot be told apart. The items are borrowed. */
struct match {
    GPtrArray *items[SIDES];
    bool strict;    /* the only item of each side under the strictest key */
    bool ambiguous; /* of kernels: a namesake might be the right partner as well */
};

static inline bool match_has_both(const struct match *match) {
    return match->items[BASE]->len > 0 && match->items[NEW]->len > 0;
}

/* The item that names a match: the new one where there is one. */
static inline const void *match_item(const struct match *match) {
    return match->items[match->items[NEW]->len > 0 ? NEW : BASE]->pdata[0];
}

/* These return arrays of struct match which hold every item once; g_ptr_array_unref() frees. */
GPtrArray *match_kernels(const GPtrArray *base, const GPtrArray *new);
GPtrArray *match_groups(const GPtrArray *base, const GPtrArray *new);

/* By metric, name and caller. */
GPtrArray *match_series(const GPtrArray *base, const GPtrArray *new);
