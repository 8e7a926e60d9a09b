/* Something that starts at a known time of the host: what the sweep walks over. */
#ifndef CLPROF_ANALYZER_EXPLAIN_STEP_H
#define CLPROF_ANALYZER_EXPLAIN_STEP_H

#include <stdbool.h>
#include <stdint.h>

enum step_kind {
    STEP_COMMAND,  /* runs on a device */
    STEP_UNTIMED,  /* is enqueued, and runs nobody knows when */
    STEP_CALL,     /* a host call, or the call of a blocking command */
    STEP_TIMELINE, /* `site` is the new enum timeline_state */
};

struct step {
    struct step *next;         /* in its list, or NULL */
    uint64_t start_ns, end_ns; /* host times */
    uint32_t site, thread, queue;
    uint8_t kind;
    uint8_t lane; /* see runs.h */
    bool selected, failed;
    /* Of STEP_COMMAND. */
    uint64_t enter_ns, return_ns;
    uint64_t device_start_ns, duration_ns, submitted_for_ns; /* by the device's clock */
};

/* Takes a list of steps, which lasts until it returns. */
typedef void steps_function(void *context, const struct step *first);

#endif
