/* A job in the JSON document, and back: members of struct analysis. docs/scripting.md lists the
 * keys. */
#pragma once

#include "analyzer/profile/profile.h"

void job_json(const void *result, const struct profile *profile, json_t *document);
void *job_from_document(const json_t *document, const struct profile *profile);
