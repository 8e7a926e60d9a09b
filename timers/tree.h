/* The timers of each thread: its call tree, and its place in that tree. Only the thread itself
 * changes them, except for the members that are under the lock. Functions that allocate give NULL
 * when out of memory. */
#pragma once

#include "timers/node.h"
#include "timers/settings.h"

/* The counters of one thread, for tools.c. PAPI's event set is made again when a counter is added.
 */
struct event_set {
    int handle; /* only while `wanted` is not 0 */
    size_t wanted, counted;
    int places[ENGINE_MAX_COUNTERS];      /* of the counted events among the process's */
    int64_t earlier[ENGINE_MAX_COUNTERS]; /* from its previous sets */
};

/* Never freed: a thread that has ended leaves them to the next new one. */
struct timers {
    uint64_t fast_version; /* equal to engine_version while the fast path may be used */
    struct node *current;
    struct node **prediction; /* a node's after_begin or after_end, whichever applies now */
    /* The prefixes and the suffix as one name, so that one comparison shows whether they have
     * changed. NULL without any. */
    const struct clprof_name *affix;
    bool traced;
    struct node **cache, *first_cache; /* see fast_path_cache_slot(); never empty */
    size_t cache_mask;

    /* The thread's copy of the settings, and what follows from them. */
    uint64_t version;
    struct settings settings;         /* changed under the lock */
    int depth_limit;                  /* 0 while the settings let no region begin */
    const struct clprof_name *prefix; /* the thread's own; NULL without one */
    char suffix[4];
    char *full_name; /* the buffer of engine_full_name() */
    size_t full_name_capacity;
    _Atomic uint32_t trace_thread;

    /* Any of these closes the fast path. */
    bool no_fast_path;
    uint64_t ignored_begins; /* whose ends have not come yet */
    uint32_t slow_visits;    /* open visits that are excluded, or have counters or markers */

    struct tree_slot *slots; /* the hash table of tree.c */
    size_t slot_count, slots_used;
    struct node *last;              /* the newest */
    struct node *spare, *spare_end; /* room for further nodes */

    struct event_set event_set;
    bool likwid_started;

    /* Under the lock. */
    bool is_main, in_use;
    bool uncollected; /* its thread has ended, and the tracer has yet to collect the figures */
    int omp_number;   /* at its first call; 0 without OpenMP, or if another thread has that one */
    int number;       /* as in struct engine_thread */

    struct timers *_Atomic next;
    struct node root;
    struct node_cold root_cold;
};

/* Ends of one name that will come with no open region to match. */
struct expected_ends {
    /* Begins that the settings left out, and the current region at the latest of them. */
    uint64_t ignored;
    struct node *ignored_under;
    /* Begins of `closed` that the end of an outer region has closed, and the time and its count at
     * that moment. */
    uint64_t late;
    struct node *closed;
    uint64_t closed_ticks, closed_count;
};

/* The timers of all threads. This list and each thread's list of nodes only grow, under the lock.
 * The stores that append to them pair with the loads in engine_collect(), which walks both without
 * the lock. */
extern __attribute__((visibility("hidden"))) struct timers *_Atomic engine_threads;

/* NULL before the thread's first call, and always in the copy of the engine that is not in use. */
extern __attribute__((visibility("hidden"))) _Thread_local struct timers *engine_self
    __attribute__((tls_model("initial-exec")));

/* Adds an empty tree to engine_threads. Under the lock. */
struct timers *engine_new_timers(void);

/* The region that a begin under `parent` means: an ancestor of that name, else a child. */
struct node *engine_node(struct timers *timers, struct node *parent, struct string name);

/* Sets the name by which the fast path knows a node. */
void engine_set_base_name(struct node *node, const struct clprof_name *base);

void engine_clear_predictions(struct timers *timers);

struct expected_ends *engine_expected_ends(struct timers *timers, struct string name, bool create);
void engine_clear_expected_ends(struct timers *timers);
