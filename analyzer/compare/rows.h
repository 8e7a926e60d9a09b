/* The rows of a comparison, and the verdicts that they get when judged together. */
#pragma once

#include "analyzer/compare/run_set.h"
#include "analyzer/compare/verdict.h"

struct comparison_row {
    const char *name, *label; /* borrowed from the figures, as is the caller */
    enum metric metric;
    const char *caller; /* behind most of the change, or NULL */
    char *size;         /* set if the row covers only the launches of this size from `caller` */
    bool is_part;
    struct evidence evidence;
    double threshold;
    enum verdict verdict;
    const char *doubt; /* a sentence on why the figure cannot pass as it is; or NULL */
    bool incomparable; /* nor can it fail */

    /* Only while the comparison is being made. */
    GPtrArray *parts;    /* of struct comparison_row, for a kernel with several launch groups */
    double total_change; /* of the time of all launches together */
};

struct comparison {
    size_t runs[SIDES];
    bool tested; /* the runs are enough for a statistical test */
    size_t tests;
    size_t ignored;
    size_t verdicts[VERDICT_COUNT]; /* how many rows have each */
    double threshold;
    GPtrArray *rows;     /* of struct comparison_row, worst first */
    GPtrArray *host;     /* the same: host code that got slower, which fails nothing; or NULL */
    GPtrArray *warnings; /* of sentences */
};

/* Adds a copy of `like`, which takes over its size and parts. */
struct comparison_row *comparison_row_add(GPtrArray *rows, const struct comparison_row *like);
void comparison_row_free(void *data);

/* Gives each row its verdict, sorts them, and counts the tests and verdicts. Needs `runs`. */
void comparison_judge(struct comparison *result);
