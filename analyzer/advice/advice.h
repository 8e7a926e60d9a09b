/* What to change, and what it would gain. docs/advice.md describes each rule. */
#pragma once

#include "analyzer/profile/profile.h"

extern const struct analysis advice_analysis;

/* struct finding, largest saving first; NULL exactly when explanation_of() is. */
const GArray *advice_of(const struct profile *profile);
