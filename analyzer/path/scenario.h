/* A changed program, as the model sees it. */
#pragma once

#include "analyzer/base/options.h"
#include "analyzer/model/model.h"

/* What a change takes off a site's times, as shares of them. All zero is no change. */
struct cut {
    double work;    /* of its commands on the device */
    double call;    /* in its calls, unless that is spent waiting */
    double latency; /* from a command's turn to its start, and from an end to a wait's return */
    double stall;   /* before a first launch */
    /* The lead is the thread's own time since it last enqueued a command or had to wait. */
    double lead;
    double hidden_lead;     /* passes during the thread's latest waits instead */
    uint64_t lead_below_ns; /* unless 0, a longer one stays as it is */
    double hidden; /* of a transfer's or an MPI call's time: passes beside the latest kernels
                      instead */
    bool no_wait;
};

struct scenario {
    GHashTable *cuts;      /* site -> struct cut */
    const GArray *changes; /* struct change, for the time between calls; or NULL */
};

struct scenario *scenario_new(void);
void scenario_free(struct scenario *scenario);

/* Cuts combine: half of a half is a quarter. */
void scenario_cut(struct scenario *scenario, const struct site *site, struct cut cut);

/* The same for all of a scenario's, except that the two are taken to remove different calls. */
void scenario_add(struct scenario *into, const struct scenario *from);

struct cut scenario_cut_of(const struct scenario *scenario, const struct site *site);

/* Whether a change of a host function or region covers that stack or region. Either may be NULL. */
bool change_covers(const struct change *change, const struct stack *stack,
                   const struct region *region);
