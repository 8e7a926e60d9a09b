/* What to change, and what it would gain. docs/advice.md describes each rule. */
#pragma once

#include "analyzer/profile/profile.h"

extern const struct analysis advice_analysis;

struct advice {
    GArray *findings;   /* struct finding, largest saving first */
    uint64_t saving_ns; /* of all of them together; 0 when that is not known */
};

/* NULL exactly when explanation_of() is. */
const struct advice *advice_of(const struct profile *profile);
