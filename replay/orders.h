/* What the worker's process is told to do, and its doing that. */
#pragma once

#include "replay/builds.h"
#include "replay/device.h"

/* Constant from before the first worker. */
struct job {
    struct request request;
    struct capture capture;
    GArray *builds;
    const struct capture
        *rival;   /* another build's capture, which is then the one variant; or NULL */
    bool is_cold; /* the caches are emptied before each launch */
};

struct order {
    enum {
        ORDER_OPEN, /* the first, which also builds the original */
        ORDER_BUILD,
        ORDER_CHECK,
        ORDER_TIME,
    } kind;
    guint build;
    bool has_local; /* otherwise the size that the kernel requires, or else the captured one */
    struct group local;
    unsigned launches; /* of a check */
};

enum outcome {
    OUTCOME_UNTRIED,
    OUTCOME_GOOD,
    OUTCOME_DIFFERS,
    OUTCOME_VARIES,  /* from one launch to the next */
    OUTCOME_REFUSED, /* by the compiler or the driver */
    OUTCOME_OVERRUNS,
    OUTCOME_CRASHES,
    OUTCOME_HANGS,
};

struct answer {
    enum outcome outcome;
    uint64_t time_ns;
    struct group local; /* that was used */
    struct device_facts device;
    char message[16384]; /* for any outcome but a good one */
};

void order_carry_out(const struct job *job, const struct order *order, struct answer *answer);
