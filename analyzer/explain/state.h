/* What the sweep along one process's timeline knows at the present event. */
#pragma once

#include "analyzer/explain/loop.h"

enum {
    MAX_OPEN_WAITS = 256,      /* a further one is closed at once */
    MAX_FOLLOWED_DEVICES = 65, /* for further ones, only a gap's last call is told from own code */
};

struct sweep_site {
    const struct site *site;
    struct sweep_device *device;
    struct site_figures figures;
    const struct site *download;
    uint32_t stall_thread;
    uint64_t kernels_seen_ns; /* of a transfer: the end of the kernels so far, at its last one */
    uint64_t builds_seen;     /* 1 + the process's builds, at its last launch */
};

struct sweep_queue {
    struct sweep_device *device;
    uint32_t last_site;
    uint64_t unwaited, untimed; /* commands since its last wait; of those, with no times */
};

struct sweep_device {
    struct device_figures figures;
    uint32_t id;
    uint64_t commands;
    uint64_t free_ns, device_free_ns; /* the end of its work so far, by either clock */
    uint64_t builds_ns;               /* the breakdown's PART_BUILD, at its last command */
    uint64_t interruptions;           /* the sweep's, at its last command */
    bool has_untimed;                 /* one may still run: it was enqueued at untimed_ns */
    uint64_t untimed_ns;

    /* What its latest commands were. */
    uint32_t last_op;
    uint64_t last_duration_ns;
    struct site_figures *lone_wait; /* of a wait for nothing but the last one, or NULL */
    bool has_computed;              /* it has run a kernel */
    const struct site *download;    /* the first read or map since the latest one */
    uint64_t download_ns;
    struct site_figures *last_trip; /* of its last transfer, if that ended a round trip */
};

/* A thread's finished calls in the gap that follows a device's first `commands` commands. */
struct gap_calls {
    uint64_t commands, cause_ns[CAUSE_LAUNCH];
};

struct sweep_thread {
    uint64_t enter_ns, return_ns; /* of its latest call */
    enum cause cause;
    uint64_t enqueued_ns;    /* the return of its latest enqueue call that outlasted its command */
    struct gap_calls *calls; /* by device, or NULL */
};

struct open_wait {
    uint64_t start_ns, end_ns;
    uint32_t site_id, queue;
    const struct site *site;   /* NULL when it does not pass the filters */
    uint64_t launch_before_ns; /* the breakdown's PART_LAUNCH at its start */
};

struct sweep {
    const struct trace *trace;
    struct explanation *explanation;
    struct sweep_site *sites; /* these four by id */
    struct sweep_queue *queues;
    struct sweep_device *devices;
    struct sweep_thread *threads;
    uint32_t followed_count; /* of the devices; they are in `followed` from their first command */
    struct sweep_device *followed[MAX_FOLLOWED_DEVICES];
    struct breakdown breakdown;
    struct head_survey *heads;
    struct loop loop;
    uint64_t now_ns;
    uint64_t work_end_ns;   /* of the last MPI call or untimed command */
    uint64_t interruptions; /* times that the timeline went off */
    uint64_t waits_seen;
    uint64_t blocked_ns; /* the entry of a call that never returned, until that has come */

    uint64_t build_count;
    GHashTable *builds, *launched; /* see stalls.c */

    struct open_wait waits[MAX_OPEN_WAITS + 1]; /* the last is closed at once */
    uint32_t wait_count, last_queue;
    uint64_t next_return_ns; /* of the open waits */
};

/* A gap before a command, by what its thread did. */
struct idle {
    uint64_t own_ns, launch_ns;
    uint64_t wait_ns; /* for an earlier wait or enqueue call to return */
};
