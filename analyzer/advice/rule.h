/* What a rule works from. A new rule is a file, a row in RULES and in docs/advice.md, and a
 * pair of cases in tests/programs/advice.c. */
#pragma once

#include "analyzer/explain/explanation.h"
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
    uint64_t saving_ns;        /* of wall time in the whole run: an estimate */
    uint64_t per_iteration_ns; /* 0 for a saving that is made once */
    bool not_about_time;       /* it saves memory */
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
    GArray *findings; /* of this rule */
    void *state;      /* the rule's own */
};

#define X(function, name) void advise_##function(struct advisor *advisor);
RULES(X)
#undef X

/* Calls `check` for the rows in `set`, grouped by `keys`, their kind, device and line. It judges
 * each call path on its own, and then together with those that are like it, so it must change
 * nothing but the findings. Nothing is advised on times that the driver got wrong. */
void for_each_subject(struct advisor *advisor, unsigned set, unsigned keys,
                      void (*check)(struct advisor *advisor, const struct subject *subject));

/* Adds a finding whose saving is summed over processes. Savings too small to matter are dropped
 * later. */
struct finding *advise_at(struct advisor *advisor, const struct stack *stack, uint64_t saving_ns,
                          const char *text, const char *evidence);
/* The same at a subject; the saving is per iteration when that is in the repeating phase. */
void advise(struct advisor *advisor, const struct subject *subject, uint64_t saving_ns,
            const char *text, const char *evidence);

void spread_over_iterations(const struct advisor *advisor, struct finding *finding);

/* Whether a saving, summed over processes, would make a rule speak with no other beside it. */
bool matters_alone(const struct advisor *advisor, uint64_t saving_ns);

/* What is gained by doing one thread's work while the device does its own, instead of in turn. A
 * CPU device gives up a core for that. */
uint64_t overlap_gain_ns(const struct advisor *advisor, const struct device *device,
                         uint64_t host_ns, uint64_t device_ns);

/* The most that is gained by giving one thread's work to the device. */
uint64_t offload_gain_ns(const struct advisor *advisor, const struct device *device,
                         uint64_t host_ns);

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
