/* The analysis of where the time went. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/profile/profile.h"

extern const struct analysis explain_analysis;

/* NULL when the profile has none, as when it comes from several JSON profiles. */
const struct explanation *explanation_of(const struct profile *profile);
