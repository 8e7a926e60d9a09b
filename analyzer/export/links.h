/* A process's dependencies, for the arrows of timelines. It remembers a fixed number of commands.
 */
#pragma once

#include "analyzer/timeline/event.h"

/* Where something is drawn. What `track` means is up to the output; 0 is nowhere. */
struct slice {
    uint64_t track, start_ns, end_ns;
};

/* An arrow from the end of one to the start of the other or, if that waits, to its end. */
struct link {
    struct slice from, to;
    bool to_waits;
};

struct links *links_new(void (*visit)(void *data, const struct link *link), void *data);
void links_free(struct links *links);

/* Takes each dependency, command and call, BY_ENQUEUE. The slice is of a command's execution, of a
 * call, of a callback's entry or of the setting of a user event. */
void links_take(struct links *links, const struct event *event, struct slice slice);

/* What stands for a callback or the setting of a user event on a timeline; NULL for another
 * dependency. */
const struct site *dependency_site(const struct event *event);
