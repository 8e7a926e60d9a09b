/* What a replay knows of one process at the present action. */
#pragma once

#include "analyzer/base/heap.h"
#include "analyzer/graph/clock.h"
#include "analyzer/path/columns.h"
#include "analyzer/path/history.h"

enum {
    MAX_LIVE_NODES = 1 << 17,   /* that are unresolved; past this the earliest go on early */
    MAX_NAMED_EVENTS = 1 << 16, /* that are kept to be named later */
    RECENT_COMMANDS = 16,
};

enum node_kind {
    NODE_COMMAND,
    NODE_WAIT,
    NODE_USER_EVENT,
    NODE_EPOCH, /* all that an out-of-order queue has had up to some point */
};

/* Something whose end others can depend on. It is resolved, in order of time, after those that it
 * needs. */
struct node {
    enum node_kind kind;
    bool is_resolved, is_timed, selected;
    bool is_implicit; /* a wait that does not say for what */
    uint32_t references, site, queue, thread;
    uint64_t number; /* of an epoch: its members that are unresolved, and 1 while it is open */
    int64_t enter_ns, return_ns, start_ns, run_ns;
    struct node *previous;       /* in its queue; or NULL */
    GSList *listed, *unchecked;  /* the nodes of its list; those of them that may be unresolved */
    struct node *epoch;          /* that it belongs to; or NULL */
    struct node *waiters, *next; /* those that were found to need it, linked by `next` */
    /* Once resolved, its end. Until then, the entry of a command's call, or the latest of a wait's
     * partners. */
    struct moment moment;
};

struct model_queue {
    bool out_of_order;
    struct node *last;           /* that any further command must follow; or NULL */
    struct node *epoch, *closed; /* the open one and the one before; or NULL */
    struct node **named;         /* by number, modulo `named_count` */
    uint32_t named_count;
};

/* Time that has passed anyway, and in which other work could have been done. */
struct credit {
    double time_ns[MAX_COLUMNS];
    bool is_used[MAX_COLUMNS];
};

/* What is left over from an earlier round does not count. */
static inline void credit_add(struct credit *credit, unsigned column, double time_ns) {
    credit->time_ns[column] =
        (credit->is_used[column] ? 0 : credit->time_ns[column]) + MAX(time_ns, 0);
    credit->is_used[column] = false;
}

static inline double credit_take(struct credit *credit, unsigned column, double wanted_ns) {
    if (wanted_ns <= 0) return 0;
    double taken_ns = MIN(credit->time_ns[column], wanted_ns);
    credit->time_ns[column] -= taken_ns;
    credit->is_used[column] = true;
    return taken_ns;
}

struct model_thread {
    struct moment now; /* the return of its latest call, or the entry of the wait that it is in */
    struct node *wait;
    GSList *listed; /* for its call at `listed_ns` */
    uint64_t listed_ns;
    bool lists_unknown;
    int64_t lead_ns;
    struct moment polling; /* the first of its MPI polls that have found nothing so far; or NEVER */
    struct moment before_poll; /* the start of the stretch before its latest one */
    int64_t polled_ns;         /* in those */
    struct credit waits;
};

/* What the tallies say of the stretches of one site and class. */
struct stretch_facts {
    double cut;
    double waiting; /* the share in which it was blocked for another thread; negative if that is not
                       known */
};

#define NO_FACTS ((struct stretch_facts){.waiting = -1})

struct model_site {
    const struct site *site;
    const struct cut *cuts; /* by column */
    struct stretch_facts short_stretches;
    uint64_t builds_seen; /* 1 + the process's builds, at its last launch */
    bool is_fence,
        is_barrier; /* it follows all before it if it has no list; all after it follow it */
    bool is_finish;
};

struct model_process {
    struct model *model;
    const struct history *history;
    uint32_t index;
    unsigned columns;
    struct clock clock;
    struct model_site *sites; /* these four by id */
    struct model_queue *queues;
    struct model_thread *threads;
    struct node **last_kernels; /* of the devices that run one at a time */
    GHashTable *stretches;      /* the facts of those that are not short, by stretch_key() */

    struct heap due; /* the nodes that need no unresolved one, by their time */
    uint32_t live;
    struct node *spare; /* linked by `next` */
    struct node *recent[RECENT_COMMANDS];
    uint64_t commands, builds;
    struct latency launching[2], waking[2]; /* see junction_at() */
    struct moment flushed;                  /* the latest entry of a flush or wait */
    uint32_t flushed_queue;                 /* or 0 for any */
    bool hides, cuts_leads;                 /* some cut does */
    struct credit kernels;
    int64_t kernels_end_ns, transfers_end_ns;

    struct moment start, ended; /* of the process; of the threads that have made their last call */
    struct sighting {
        uint32_t thread;
        struct moment moment;
    } seen[2]; /* the latest call, and the latest of any other thread */

    bool has_next;
    struct action next;
    struct action_cursor in;
};

static inline int64_t shared_ns(const struct model_process *process, uint64_t own_ns) {
    if (process->clock.count > 1) return clock_shared_ns(&process->clock, own_ns);
    return clock_bounded_ns((int64_t)own_ns) + process->clock.points[0].offset_ns;
}

/* Makes the moment the end of a new segment, which follows `from`. */
static inline void add_segment(const struct model_process *process, struct moment *moment,
                               const struct moment *from, struct segment segment) {
    segment.process = process->index;
    segment.parent = from->segment;
    segment.from_ns = moment_ns(from);
    segment.first_ns = moment_ns(moment) - segment.from_ns;
    moment->segment = trail_add(process->model->trail, &segment);
}
