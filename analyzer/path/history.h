/* What one process did, as the model replays it: its calls in order of time in a spool, and what it
 * takes the whole trace to know. Times are on the process's own clock. */
#pragma once

#include "analyzer/graph/spool.h"
#include "analyzer/json/members.h"

/* A stretch is a thread's time between two recorded calls. Stretches go by the site of the call
 * that ends them and by their class, which tells their length to a factor of two. Long ones have
 * classes of their own. */
enum { STRETCH_SHORT = 0, STRETCH_UNRECORDED = 16, STRETCH_FIRST_OWN };

static inline void *stretch_key(uint32_t site, uint32_t class) {
    return GSIZE_TO_POINTER((gsize)site << 32 | class);
}

/* Sites go by their ids in the trace. The end of the process is a call of site 0. */
enum { SITE_EXIT = 0 };

enum action_kind { ACTION_CALL, ACTION_LISTED, ACTION_CALLBACK, ACTION_SET };

/* A call, or an enum dependency_kind. */
struct action {
    enum action_kind kind;
    bool selected, is_refused, is_timed;
    uint32_t thread, queue, site;
    uint32_t class; /* of the stretch before it */
    uint64_t time_ns, duration_ns;
    uint64_t number;           /* of an event, or of a command on a queue whose events are named */
    uint64_t start_ns, run_ns; /* of a timed command */
};

struct history_site {
    const struct site *site; /* or NULL */
    uint64_t device;
    uint64_t untimed_ns; /* the estimate for each untimed command */
    uint64_t work_ns;    /* of its commands here */
};

struct history_queue {
    uint32_t out_of_order;
    uint32_t
        reach; /* of how many of its latest commands the events are named; queue 0: user events */
};

enum tally_kind { TALLY_RUNNING, TALLY_BLOCKED, TALLY_IN_CALL, TALLY_REGION };

/* A part of the stretches of one site and class: by samples, or else by the regions that --what-if
 * names. */
struct tally {
    uint32_t site, class;
    uint64_t kind;
    const struct stack *stack;   /* of samples outside calls */
    const struct region *region; /* the innermost of those regions; NULL outside them */
    uint64_t time_ns;
};

/* MPI_Init and MPI_Finalize, which no rank leaves before all have come. */
enum { GATES = 2 };

struct history {
    const char *path; /* of its trace */
    uint64_t main_thread, calling_threads;
    uint64_t period_ns; /* of the samples */
    bool names_events;  /* format 1 does not */
    bool has_helpers;   /* threads that work, and make no traced call */
    bool lacks_visits;  /* of a region that --what-if names */
    struct gate {
        uint64_t enter_ns, thread; /* 0 if there is no such call */
    } gates[GATES];
    GArray *sites;    /* struct history_site */
    GArray *queues;   /* struct history_queue */
    GArray *last_ns;  /* uint64_t, by thread: the time of its last action, or 0 */
    GArray *overlaps; /* bool, by device: whether it has run kernels side by side */
    GArray *tallies;  /* struct tally, by site and class */
    struct spool *spool;
};

struct history *history_new(void);
void history_free(struct history *history);
json_t *history_save(const struct history *history, struct catalog *catalog);
struct history *history_load(const json_t *saved, const struct catalog *catalog);

static inline const struct history_site *history_site(const struct history *history, uint32_t id) {
    return &g_array_index(history->sites, struct history_site, id);
}

/* The first tally after those of this one's site and class. */
static inline const struct tally *tallies_end(const struct history *history,
                                              const struct tally *first) {
    const struct tally *tally = first,
                       *end = &g_array_index(history->tallies, struct tally, history->tallies->len);
    while (tally < end && tally->site == first->site && tally->class == first->class) tally++;
    return tally;
}

/* Reads or writes actions in turn. It starts as all zeros, except for the spool. */
struct action_cursor {
    struct spool_cursor bytes;
    uint64_t time_ns;
    uint32_t thread, queue;
};

void action_write(struct action_cursor *cursor, const struct action *action);

/* False after the last. */
bool action_read(struct action_cursor *cursor, struct action *action);
