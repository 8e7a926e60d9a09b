/* The walk along one process's time axis that makes its explanation. Private to this folder. */
#ifndef CLPROF_ANALYZER_EXPLAIN_SWEEP_H
#define CLPROF_ANALYZER_EXPLAIN_SWEEP_H

#include "analyzer/explain/loop.h"
#include "analyzer/explain/order.h"

enum {
    MAX_RUNNING = 16,          /* commands of a device that a wait can find already at work */
    MAX_OPEN_WAITS = 256,      /* a further one goes wholly to its queue's last command */
    MAX_FOLLOWED_DEVICES = 65, /* for further ones, only a gap's last call is told from own code */
};

struct sweep_site {
    struct site_figures figures;
    const struct site *download;
    uint32_t stall_thread;
    uint64_t builds_seen;      /* 1 + the process's builds, at its last launch */
    struct wait_blame *waited; /* its latest entry in the explanation */
};

struct sweep_queue {
    uint32_t last_site;
    uint64_t unwaited; /* commands since its last wait */
};

struct running {
    uint64_t end_ns, enter_ns;
    uint32_t site, queue;
};

struct sweep_device {
    struct device_figures figures;
    uint64_t commands;
    uint64_t free_ns, device_free_ns; /* the end of its work so far, by either clock */
    uint64_t interruptions;           /* the sweep's, at its last command */
    bool has_untimed;                 /* one may still run: it was enqueued at untimed_ns */
    uint64_t untimed_ns;
    struct running running[MAX_RUNNING];
    uint32_t running_count;

    /* What its latest commands were. */
    uint32_t last_op;
    uint64_t last_duration_ns;
    uint32_t lone_wait;          /* the site of a wait for nothing but the last one, or 0 */
    bool has_computed;           /* it has run a kernel */
    const struct site *download; /* a read or map since then, with no kernel or upload after it */
    uint64_t download_ns;
};

/* A thread's finished calls in the gap that follows a device's `commands` commands. */
struct spent {
    uint64_t commands, cause_ns[CAUSE_LAUNCH];
};

struct sweep_thread {
    uint64_t enter_ns, return_ns; /* of its latest call */
    enum cause cause;
    struct spent *spent; /* by device */
};

struct open_wait {
    struct step step;
    uint64_t charged_ns; /* up to this time */
    uint32_t last_site, last_queue;
};

struct sweep {
    const struct trace *trace;
    struct explanation *explanation;
    struct sweep_site *sites; /* these four by id */
    struct sweep_queue *queues;
    struct sweep_device *devices;
    struct sweep_thread *threads;
    struct ledger ledger;
    struct loop loop;
    uint64_t now_ns, work_end_ns;
    uint64_t interruptions; /* times that the timeline went off */

    uint64_t build_count;
    GHashTable *builds, *launched; /* see compiles.c */

    struct open_wait waits[MAX_OPEN_WAITS];
    uint32_t wait_count, last_queue;
};

/* sweep.c */
struct sweep *sweep_new(const struct trace *trace);
void sweep_take(void *sweep, const struct step *step);
/* Frees the sweep, and adds the stalls to the profile's rows. */
struct explanation *sweep_finish(struct sweep *sweep, struct profile *profile);

/* gaps.c */
void gaps_call(struct sweep *sweep, const struct step *step, enum cause cause);
void gaps_command(struct sweep *sweep, const struct step *step, const struct site *site,
                  struct sweep_device *device);

/* compiles.c */
void compiles_build(struct sweep *sweep, const struct step *step, const struct site *site);
/* Whether the driver may have to prepare the kernel for this launch. */
bool compiles_is_first_launch(struct sweep *sweep, const struct site *site);

/* waits.c */
void waits_open(struct sweep *sweep, const struct step *step);
void waits_command(struct sweep *sweep, const struct running *command);
void waits_close_until(struct sweep *sweep, uint64_t time_ns);

#endif
