/* Regions in the JSON profile, and on their way between processes. */
#pragma once

#include "analyzer/json/members.h"
#include "analyzer/profile/profile.h"

void regions_json(const void *result, const struct profile *profile, json_t *document);
void *regions_from_document(const json_t *document, const struct profile *profile);
json_t *regions_save(const void *result, struct catalog *catalog);
void *regions_load(const json_t *saved, const struct catalog *catalog);
