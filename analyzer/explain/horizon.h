/* What a first pass knows of the order of a trace's events: how early anything that is still to
 * come can start. The events that are written longest after their start are kept whole instead,
 * so that they do not hold back all that happened meanwhile. Memory is bounded. */
#ifndef CLPROF_ANALYZER_EXPLAIN_HORIZON_H
#define CLPROF_ANALYZER_EXPLAIN_HORIZON_H

#include "analyzer/trace/trace.h"

struct long_event {
    uint64_t ordinal, start_ns, length_ns;
    struct event event;
};

struct horizon {
    /* For each block of events, the earliest start in it or, once finished, in any later one. */
    GArray *earliest;
    unsigned block_log;
    GArray *longs; /* struct long_event, by ordinal */
    uint64_t long_ns;
    uint64_t front_ns; /* the latest entry of a call so far */

    uint64_t ordinal, block_end; /* of the next event; where the next block starts */
    uint64_t *block_ns;          /* this block's entry of `earliest` */
};

void horizon_init(struct horizon *horizon);
void horizon_clear(struct horizon *horizon);

/* Every event must be added, by this function or one of its two shortcuts. */
void horizon_add(struct horizon *horizon, const struct event *event);

/* The earliest that a clock fit will have this timed command start. */
static inline uint64_t earliest_start_ns(const struct command_record *command) {
    const uint64_t slack_ns = 50000;
    uint64_t delay_ns = command->stamps.start_ns - command->stamps.queued_ns;
    delay_ns -= delay_ns / 512; /* for drift */
    return command->enter_ns + MAX(delay_ns, slack_ns) - slack_ns;
}

/* What horizon_add() does for an event that is not long and starts no block; false for others. */
static inline bool horizon_add_short(struct horizon *horizon, uint64_t enter_ns,
                                     uint64_t length_ns) {
    if (G_UNLIKELY(horizon->ordinal == horizon->block_end || length_ns > horizon->long_ns ||
                   enter_ns + horizon->long_ns < horizon->front_ns))
        return false;
    horizon->front_ns = MAX(horizon->front_ns, enter_ns);
    horizon->ordinal++;
    return true;
}

/* Only for a timed command that does not block. */
static inline void horizon_add_timed(struct horizon *horizon, const struct event *event) {
    const struct command_record *command = &event->record.command;
    if (!horizon_add_short(horizon, command->enter_ns,
                           command->stamps.end_ns - command->stamps.start_ns))
        horizon_add(horizon, event);
    else if (command->enter_ns < *horizon->block_ns)
        *horizon->block_ns = MIN(*horizon->block_ns, earliest_start_ns(command));
}

static inline void horizon_add_call(struct horizon *horizon, const struct event *event) {
    const struct call_record *call = &event->record.call;
    if (!horizon_add_short(horizon, call->enter_ns, call->duration_ns))
        horizon_add(horizon, event);
    else if (call->enter_ns < *horizon->block_ns)
        *horizon->block_ns = call->enter_ns;
}

void horizon_finish(struct horizon *horizon);

#endif
