/* Time by host stack: what folded stacks and the page's flame graphs are made of. */
#ifndef CLPROF_ANALYZER_EXPORT_PATHS_H
#define CLPROF_ANALYZER_EXPORT_PATHS_H

#include "analyzer/profile/profile.h"

struct path {
    const struct stack *stack;
    const char *leaf;           /* interned: what ran or was waited for; NULL for idle time */
    const struct site *command; /* that `leaf` names, or NULL */
    uint64_t time_ns;
    uint64_t estimated_ns; /* of time_ns */
};

/* struct path, largest first. There is no idle or wait time in a profile with no explanation. */
GArray *profile_paths(const struct profile *profile, enum time_kind time);

/* What stands in a path for outer frames that are missing, "(cut)" or "(no stack)", interned; or
 * NULL. Its frames follow, from stack_runtime_depth() on. */
const char *path_root(const struct path *path);

#endif
