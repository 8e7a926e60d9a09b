/* Writes all that a profile holds into a document, for load.h to read. */
#pragma once

#include "analyzer/json/members.h"
#include "analyzer/profile/profile.h"

/* Of struct process, struct unfinished, struct row, the struct total in it, struct function_row and
 * struct memory_row. */
extern const struct member process_members[], unfinished_members[], row_members[], time_members[],
    function_members[], memory_members[];

/* The key "processes", into the sink's open object. */
void store_processes(struct sink *sink, const struct profile *profile, struct catalog *catalog);

/* The keys "profile" and "warnings". Nothing can be put into the catalog afterwards. */
void store_core(struct sink *sink, const struct profile *profile, struct catalog *catalog);

/* A whole profile that is not yet concluded, for another process of the same program. */
json_t *profile_save(const struct profile *profile);
