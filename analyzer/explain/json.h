/* An explanation as JSON. These are the members of struct analysis with the same names. */
#pragma once

#include "analyzer/json/members.h"
#include "analyzer/profile/profile.h"

void explanation_json(const void *result, const struct profile *profile, json_t *document);
void *explanation_from_document(const json_t *document, const struct profile *profile);
json_t *explanation_save(const void *result, struct catalog *catalog);
void *explanation_load(const json_t *saved, const struct catalog *catalog);
