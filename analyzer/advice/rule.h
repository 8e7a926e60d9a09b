/* What a rule works from. A new rule is a file, a row in RULES and in docs/advice.md, and a
 * pair of cases in tests/programs/advice.c. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/path/scenario.h"
#include "analyzer/profile/places.h"

/* X(function, name in JSON) */
#define RULES(X)                                                                                   \
    X(starved_device, "starved-device")                                                            \
    X(wait_per_launch, "wait-per-launch")                                                          \
    X(blocking_transfer, "blocking-transfer")                                                      \
    X(small_transfers, "small-transfers")                                                          \
    X(short_kernel, "short-kernel")                                                                \
    X(compiling, "compiling")                                                                      \
    X(round_trip, "round-trip")                                                                    \
    X(slow_kernel, "slow-kernel")                                                                  \
    X(buffer_churn, "buffer-churn")                                                                \
    X(leak, "leak")                                                                                \
    X(work_group, "work-group")                                                                    \
    X(rank_imbalance, "rank-imbalance")                                                            \
    X(small_messages, "small-messages")                                                            \
    X(exposed_exchange, "exposed-exchange")

enum {
    LEAST_RULE_PERCENT = 5,     /* of an iteration, or of the run for a saving that is made once */
    LEAST_REPEATS = 4,          /* fewer are start-up or teardown, not a pattern */
    SMALL_BYTES = 16 * 1024,    /* up to here a transfer takes less time than its launch */
    LEAST_HOST_WORK_NS = 50000, /* in one gap; less is the overhead of a loop and its calls */
};

/* What to change, and what it would gain. Strings are interned, and not yet safe for a terminal. */
struct finding {
    const char *rule;
    const struct stack *stack; /* of the costliest call path to change */
    uint64_t paths;   /* how many it covers, if those are not all that reach its line; else 0 */
    const char *text; /* what to do, in one sentence */
    const char *evidence;
    /* Of wall time in the whole run. A rule gives the time at stake, which the model's gain
     * replaces. */
    uint64_t saving_ns;
    uint64_t per_iteration_ns; /* 0 for a saving that is made once */
    bool not_about_time;       /* it saves memory */

    /* These are not in a JSON profile. */
    struct scenario *scenario; /* the change; NULL if the model cannot express any of it */
    uint64_t
        beyond_model_ns; /* the part of the saving that it cannot express, summed over processes */
    double iteration_share; /* of the saving, for each iteration */
};

/* Rows that a rule looks at as one. Figures are summed over processes. */
struct subject {
    const struct site *site;       /* the costliest of them */
    const struct figures *figures; /* its `time` is of all of them */
    struct site_blame blame;
    const GPtrArray *rows;
};

/* The line, with the callers where the finding is not about all of them. */
struct place finding_place(const struct profile *profile, const struct finding *finding);

struct advisor {
    const struct profile *profile;
    const struct explanation *explanation;
    const char *rule;
    GArray *findings;     /* of this rule */
    GPtrArray *scenarios; /* owns those of all findings */
    void *state;          /* the rule's own */
};

#define X(function, name) void advise_##function(struct advisor *advisor);
RULES(X)
#undef X

/* Of a group of the profile's rows. */
struct subject subject_of(const struct advisor *advisor, const struct row *group);

/* Calls `check` for the rows in `set`, grouped by `keys`, their kind, device and line. It judges
 * each call path on its own, and then together with those that are like it, so it must change
 * nothing but the findings. Nothing is advised on times that the driver got wrong. */
void for_each_subject(struct advisor *advisor, unsigned set, unsigned keys,
                      void (*check)(struct advisor *advisor, const struct subject *subject));

/* Adds a finding whose stake is summed over processes. Those too small to matter are dropped later.
 */
struct finding *advise_at(struct advisor *advisor, const struct stack *stack, uint64_t stake_ns,
                          const char *text, const char *evidence);
/* The same at a subject, whose sites get the cut. The saving is per iteration when that is in the
 * repeating phase. */
struct finding *advise(struct advisor *advisor, const struct subject *subject, uint64_t stake_ns,
                       struct cut cut, const char *text, const char *evidence);

/* Gives the cut to each of the rows' sites that has none yet. With a stack, only to those that have
 * it. */
void finding_cut(struct advisor *advisor, struct finding *finding, const GPtrArray *rows,
                 const struct stack *stack, struct cut cut);

void spread_over_iterations(const struct advisor *advisor, struct finding *finding);

/* Whether a saving, summed over processes, would make a rule speak with no other beside it. */
bool matters_alone(const struct advisor *advisor, uint64_t saving_ns);

/* How much of one thread's work can be done beside the device's, or by it, at no cost. A CPU device
 * gives up a core for that. */
double spare_share(const struct advisor *advisor, const struct device *device);

uint64_t device_busy_ns(const struct advisor *advisor, const struct device *device);

/* The host code that ran in the gaps before a subject, as ": ~80% running f (app.c:4)"; or "" if
 * the samples do not tell. */
const char *host_code_text(const struct advisor *advisor, const struct subject *subject);

/* Whether the round-trip rule answers for this write or unmap. */
bool is_round_trip(const struct subject *subject);

/* `value` times `part` over `all`; 0 when `all` is. */
static inline uint64_t scaled(uint64_t value, uint64_t part, uint64_t all) {
    return all ? (uint64_t)((unsigned __int128)value * part / all) : 0;
}

static inline double share_of(uint64_t part, uint64_t all) {
    return all ? (double)MIN(part, all) / (double)all : 0;
}
