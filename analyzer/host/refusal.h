#pragma once

#include "format/records.h"

/* Why a process could not be sampled and what to change, as one interned line; NULL if it could. */
const char *refusal_text(const struct sampling_record *record);
