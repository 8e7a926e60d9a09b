/* Time by host stack: what folded stacks and the page's flame graphs are made of. */
#pragma once

#include "analyzer/profile/tree.h"

/* Functions stand under the root. A leaf is what ran or was waited for; that of idle time, and of
 * host code that is not blocked, has an empty name. There is no idle or wait time in a profile with
 * no explanation. */
struct node *time_tree(const struct profile *profile, enum time_kind time);
