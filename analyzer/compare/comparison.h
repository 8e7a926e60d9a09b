/* Compares the figures of two builds, row by row. */
#ifndef CLPROF_ANALYZER_COMPARE_COMPARISON_H
#define CLPROF_ANALYZER_COMPARE_COMPARISON_H

#include "analyzer/compare/settings.h"
#include "analyzer/compare/verdict.h"

#include <stdio.h>

struct comparison_row {
    const char *name, *label; /* borrowed from the figures, as is the caller */
    enum metric metric;
    const char *caller; /* behind most of the change, or NULL */
    char *size;         /* set if the row covers only the launches of this size from `caller` */
    bool is_part;
    struct evidence evidence;
    double threshold;
    enum verdict verdict;

    /* Only while the comparison is being made. */
    GPtrArray *parts;    /* of struct comparison_row, for a kernel with several launch groups */
    double total_change; /* of the time of all launches together */
};

struct comparison {
    size_t runs[SIDES];
    size_t tests;
    size_t ignored;
    size_t verdicts[VERDICT_COUNT]; /* how many rows have each */
    double threshold;
    GPtrArray *rows;     /* of struct comparison_row, worst first */
    GPtrArray *warnings; /* of sentences */
};

/* Fails if the sides have no kernel in common, or lack different numbers of ranks.
 * The figures must outlive the result. */
struct comparison *comparison_new(struct run_set *const sides[SIDES], struct settings *settings,
                                  GError **error);
void comparison_free(struct comparison *comparison);

void comparison_print_text(const struct comparison *comparison, bool all, FILE *out);
void comparison_print_markdown(const struct comparison *comparison, bool all, FILE *out);
void comparison_print_json(const struct comparison *comparison, bool all, FILE *out);

#endif
