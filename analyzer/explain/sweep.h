/* The walk along one process's time axis that makes its explanation. Private to this folder. */
#ifndef CLPROF_ANALYZER_EXPLAIN_SWEEP_H
#define CLPROF_ANALYZER_EXPLAIN_SWEEP_H

#include "analyzer/explain/loop.h"
#include "analyzer/explain/order.h"

enum {
    CLOCK_JUMP_NS = 100000000, /* a device and the host that disagree by more have a fault */
    MAX_RUNNING = 16,          /* commands of a device that a wait can find already at work */
    MAX_OPEN_WAITS = 256,      /* a further one goes wholly to its queue's last command */
    MAX_FOLLOWED_DEVICES = 65, /* for further ones, only a gap's last call is told from own code */
};

struct sweep_site {
    const struct site *site;
    struct sweep_device *device;
    struct site_figures figures;
    const struct site *download;
    uint32_t stall_thread;
    uint64_t kernels_seen_ns;  /* of a transfer: the end of the kernels so far, at its last one */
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
    const struct site *download; /* the first read or map since the latest one */
    uint64_t download_ns;
    struct site_figures *last_trip; /* of its last transfer, if that ended a round trip */
};

/* A thread's finished calls in the gap that follows a device's `commands` commands. */
struct spent {
    uint64_t commands, cause_ns[CAUSE_LAUNCH];
};

struct sweep_thread {
    uint64_t enter_ns, return_ns; /* of its latest call */
    enum cause cause;
    uint64_t enqueued_ns; /* the return of its latest enqueue call that outlasted its command */
    uint64_t booked_ns;   /* the end of the calls in `spent` */
    struct spent *spent;  /* by device */
};

struct open_wait {
    uint64_t start_ns, end_ns;
    uint32_t site_id, queue;
    const struct site *site; /* NULL when it does not pass the filters */
    uint64_t charged_ns;     /* up to this time */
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
    uint64_t now_ns;
    uint64_t work_end_ns;   /* of the last MPI call or untimed command */
    uint64_t interruptions; /* times that the timeline went off */

    /* The latest transfer, if it passes the filters, and the ledger's transfers before it. */
    struct site_figures *transfer;
    uint64_t transfers_before_ns;

    uint64_t build_count;
    GHashTable *builds, *launched; /* see compiles.c */

    struct open_wait waits[MAX_OPEN_WAITS + 1]; /* the last is closed at once */
    uint32_t wait_count, last_queue;
    uint64_t next_return_ns; /* of the open waits */
};

/* sweep.c */
struct sweep *sweep_new(const struct trace *trace);
void sweep_take_host_step(struct sweep *sweep, const struct step *step);
/* Frees the sweep, and adds the stalls to the profile's rows. */
struct explanation *sweep_finish(struct sweep *sweep, struct profile *profile);

/* commands.c */
void sweep_take(void *sweep, const struct step *step);

/* gaps.c */
struct gap {
    uint64_t idle_ns, stall_ns;
};
/* The gap before a command, whose stall and busy time it adds to the device's figures. */
struct gap gaps_measure(struct sweep *sweep, const struct step *step);
void gaps_call(struct sweep *sweep, const struct step *step, enum cause cause);
/* Fills in what the command's thread spent of the gap in calls, and returns the sum. */
uint64_t gaps_split(const struct sweep *sweep, const struct step *step, struct gap gap,
                    uint64_t launch_ns, uint64_t cause_ns[CAUSE_LAUNCH]);

/* compiles.c */
void compiles_build(struct sweep *sweep, const struct step *step, const struct site *site);
/* Whether the driver may have to prepare the kernel for this launch. */
bool compiles_is_first_launch(struct sweep *sweep, const struct site *site);

/* waits.c */
void waits_open(struct sweep *sweep, const struct step *step);
void waits_charge(struct sweep *sweep, const struct open_wait *wait, uint64_t length_ns);
void waits_close_until(struct sweep *sweep, uint64_t time_ns);

/* Charges the command, if the wait is for it. */
static inline void waits_offer(struct sweep *sweep, struct open_wait *wait,
                               const struct running *command) {
    if ((wait->queue != command->queue && wait->queue) || command->enter_ns > wait->start_ns ||
        command->end_ns > wait->end_ns || command->end_ns < wait->charged_ns)
        return;
    uint64_t length_ns = command->end_ns - wait->charged_ns;
    wait->last_site = command->site;
    wait->last_queue = command->queue;
    wait->charged_ns = command->end_ns;
    struct wait_blame *recent = sweep->sites[command->site].waited;
    if (recent && recent->wait == wait->site)
        recent->total_ns += length_ns;
    else
        waits_charge(sweep, wait, length_ns);
}

static inline void sweep_advance(struct sweep *sweep, uint64_t time_ns) {
    if (time_ns < sweep->now_ns)
        sweep->explanation->run.late++;
    else
        sweep->now_ns = time_ns;
    ledger_advance(&sweep->ledger, time_ns);
    if (time_ns >= sweep->next_return_ns) waits_close_until(sweep, time_ns);
}

static inline void sweep_count_in_loop(struct sweep *sweep, const struct step *step) {
    if (sweep->loop.sites[step->site].is_marker)
        loop_mark(&sweep->loop, &sweep->ledger, step->thread);
    sweep->sites[step->site].figures.steady_count += step->selected & sweep->loop.is_running;
}

/* Gives the latest transfer what the ledger has booked for transfers since it started. */
static inline void sweep_settle_transfer(struct sweep *sweep) {
    uint64_t transfers_ns = sweep->ledger.part_ns[PART_TRANSFERS];
    if (sweep->transfer && transfers_ns > sweep->transfers_before_ns)
        sweep->transfer->alone_ns += transfers_ns - sweep->transfers_before_ns;
    sweep->transfers_before_ns = transfers_ns;
}

/* What timed and untimed commands have in common. */
static inline void sweep_count_command(struct sweep *sweep, const struct step *step) {
    sweep_count_in_loop(sweep, step);
    sweep->loop.commands++;
    sweep->queues[step->queue].last_site = step->site;
    sweep->queues[step->queue].unwaited++;
    sweep->last_queue = step->queue;
}

#endif
