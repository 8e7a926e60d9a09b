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
    const char *doubt;         /* a sentence on why the figure cannot pass as it is; or NULL */
    bool incomparable;         /* nor can it fail */
    const char *why_undecided; /* what kept a replay from deciding it; or NULL */
    const char *edits;         /* interned lines on what changed in a regressed kernel; or NULL */

    const char *title; /* the label as people read it; interned, by comparison_title() */

    /* Of a kernel's time. `groups` are NULL unless it has one on each side. */
    const struct kernel_figures *kernels[SIDES];
    const struct launch_group *groups[SIDES];

    /* Only while the comparison is being made. */
    GPtrArray *parts;    /* of struct comparison_row, for a kernel with several launch groups */
    double total_change; /* of the time of all launches together */
    double error_rate;   /* for a replay of it */
    bool parts_cover;    /* no launches with a time are on one side only */
};

/* Whether a slowdown past its threshold could be in the row unseen. */
static inline bool row_is_open(const struct comparison_row *row) {
    return row->verdict == VERDICT_UNSURE ||
           (row->verdict == VERDICT_SAME && !row->evidence.is_decided);
}

enum { PAIRS_TO_CHECK_REPLAY = 8 }; /* of runs */

/* The two sides of one launch group, replayed in turns. */
struct replay {
    const char *refusal; /* why it says nothing of the runs; or NULL */
    struct relative_change change;
    GArray *times_ns[SIDES]; /* doubles */
};

/* An interned sentence if its time on a side is unlike that in every run; else NULL. */
const char *replay_disagreement(const struct replay *replay, const struct evidence *runs);

/* Interned. Needs the row's groups. */
const char *row_replay_key(const struct comparison_row *row);

struct comparison {
    size_t runs[SIDES];
    bool tested;         /* the runs are enough for a statistical test */
    GHashTable *replays; /* struct replay by row_replay_key(); NULL unless the runs took turns */
    size_t tests;
    size_t open; /* rows; see row_is_open() */
    size_t ignored;
    size_t verdicts[VERDICT_COUNT]; /* how many rows have each */
    double threshold;
    GPtrArray *rows;      /* of struct comparison_row, worst first */
    GPtrArray *host;      /* the same: host code that got slower, which fails nothing; or NULL */
    GPtrArray *warnings;  /* of sentences */
    GPtrArray *noted;     /* rows: optional figures that got slower, and fail nothing */
    GPtrArray *to_replay; /* rows: launch groups that the runs leave undecided */
    GPtrArray *values;    /* owns those of the evidence */
};

static inline bool comparison_is_inconclusive(const struct comparison *comparison) {
    return comparison->open && !comparison->verdicts[VERDICT_REGRESSED];
}

/* Adds a copy of `like`, which takes over its size and parts. */
struct comparison_row *comparison_row_add(GPtrArray *rows, const struct comparison_row *like);
void comparison_row_free(void *data);

/* Gives each row its verdict, sorts them, and counts the tests and verdicts. Needs `runs`. */
void comparison_judge(struct comparison *result);

/* Once all rows are there. */
void comparison_title(struct comparison *result);

/* Before a kernel's share is split among its parts. Needs `tests`. */
struct standard comparison_standard(const struct comparison *comparison);
