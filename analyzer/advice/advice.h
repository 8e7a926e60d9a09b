/* What to change, and what it would gain. docs/advice.md describes each rule. */
#ifndef CLPROF_ANALYZER_ADVICE_ADVICE_H
#define CLPROF_ANALYZER_ADVICE_ADVICE_H

#include "analyzer/explain/explain.h"

/* Strings are interned, and not yet safe for a terminal. */
struct finding {
    const char *rule;
    const struct stack *stack; /* of the line to change */
    const char *text;          /* what to do, in one sentence */
    const char *evidence;
    uint64_t saving_ns;        /* of wall time in the whole run: an estimate */
    uint64_t per_iteration_ns; /* 0 for a saving that is made once */
    bool not_about_time;       /* it saves memory */
};

/* struct finding, largest saving first; NULL exactly when explanation_of() is. */
const GArray *advice_of(const struct profile *profile);

/* "saves up to 4.4 s, once", interned; "" for a finding that saves no time. */
const char *finding_saving_text(const struct finding *finding);

/* When the kernels are the limit that is no fault to mend, but it is what the reader should know.
 * An interned sentence that says so, or NULL. */
const char *kernel_bound_text(const struct report *report);

/* The parts of advice_analysis that write, and read what was written. */
void advice_print(const struct report *report, const void *findings);
void advice_json(const void *findings, const struct profile *profile, json_t *document);
void *advice_from_document(const json_t *document, const struct profile *profile);

#endif
