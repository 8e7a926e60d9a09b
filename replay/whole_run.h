/* What the traces of the captured run add: the launch's line, and what a gain means for the run. */
#pragma once

#include "replay/trial.h"

/* All zero without a trace. */
struct whole_run {
    const char *line;           /* that launches the kernel most at the captured size; interned */
    uint64_t mean_ns, launches; /* of that size */
    bool has_other_sizes;
    const char *what_if; /* the flag's value, for a winner on the captured device; or NULL */
    uint64_t measured_ns, predicted_ns; /* without the time that capturing added */
};

/* Only a trace that the user has named gives an error. */
bool whole_run_read(struct whole_run *run, const struct trial *trial, GError **error);
