/* Figures by line of the host's source. A line has all that happened in it and below it. */
#pragma once

#include "analyzer/profile/profile.h"

struct line_figures {
    const struct frame *frame; /* one of the line's */
    struct figures work;       /* of kernels and transfers; no histogram */
    uint64_t idle_ns, wait_ns;
    uint64_t running_ns, blocked_ns; /* of host samples */
    const void *counted; /* the latest row that was added, which a recursion must not repeat */
};

/* By interned file name: a GHashTable from line number to struct line_figures. It has every line of
 * every stack of the profile. */
GHashTable *line_figures_by_file(const struct profile *profile);

static inline bool line_has_figures(const struct line_figures *line) {
    return line->work.count || line->idle_ns || line->wait_ns || line->running_ns ||
           line->blocked_ns;
}
