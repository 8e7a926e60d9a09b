/* The launches that a request asks for, and what has become of each. */
#pragma once

#include "analyzer/compare/pairs.h"
#include "replay/orders.h"

struct variant {
    const char *label;
    struct order order; /* its build and size */
    bool is_seed;       /* a search starts with these */

    enum outcome outcome;
    const char *message; /* interned; NULL for a good outcome */
    struct group local;  /* that it ran with */
    unsigned generation; /* of the worker that has it built and warm */
    struct pairs pairs;  /* against the original */
    GArray *times_ns;    /* if not NULL, gets the doubles of its own launches */
    bool is_confirmed;   /* the pairs are not those by which it was chosen */
};

/* The original is the first. The array owns them. */
GPtrArray *variants_for(const struct job *job, const struct device_facts *device);

/* All but the original: the timed ones, fastest first, and then the others by their outcome. */
void variants_sort(GPtrArray *variants);

/* The one to try next: a seed, or else the nearest to the best so far. NULL after the last. */
struct variant *variants_next(const GPtrArray *variants, const struct variant *best);
