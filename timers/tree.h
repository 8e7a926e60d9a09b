/* A thread's tree of regions, found through one hash table by parent and name. For the caller's
 * own timers. Those that add give NULL when out of memory. */
#ifndef CLPROF_TIMERS_TREE_H
#define CLPROF_TIMERS_TREE_H

#include "timers/threads.h"

/* Ends of one name that will come with no open region to match. */
struct expected_ends {
    uint64_t ignored;     /* begins that were not recorded, */
    struct node *ignorer; /* the latest of them under this region */
    uint64_t late;        /* begins that the end of an outer region cut off: */
    struct node *cut;     /* of this region, */
    uint64_t cut_ticks, cut_count;
};

/* The region that a begin under `parent` means: an ancestor of that name, else a child. */
struct node *engine_node(struct timers *timers, struct node *parent, struct string name);

/* The same under the current region, by the name's hash alone: it may be NULL or another region. */
struct node *engine_likely_node(const struct timers *timers, uint64_t hash);

void engine_forget_guesses(struct timers *timers);

struct expected_ends *engine_expected(struct timers *timers, struct string name, bool create);
void engine_forget_expected(struct timers *timers);

#endif
