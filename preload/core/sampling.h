/* CLPROF_OVERHEAD: which launches go untimed, where timing them would cost more than the budget.
 * The choice is random and its odds are recorded, so neither a pattern in the program nor a change
 * of its rate can bias the estimate. Any thread may call. */
#pragma once

#include "preload/core/call.h"

/* What it costs to time a command on one queue, besides the longer enqueue. */
struct timing_cost {
    struct mean read_ticks; /* to read the stamps and release the event that holds them */
    double least_ns;        /* for the whole event: the host's calls show only part of its cost */
};

/* Whether the site's finished commands should be read now, before sampling_choose(). In a burst
 * with no wait, nobody else would read a duration before the next poll. */
bool sampling_needs_durations(const struct site *site);

/* Returns COMMAND_DONE, COMMAND_UNTIMED, or COMMAND_SAMPLED, for which it sets the odds. */
enum command_state sampling_choose(struct thread *thread, const struct site *site,
                                   const struct timing_cost *cost, uint16_t *odds);

/* The choice depends on these: every command that is enqueued, every duration that is read, and the
 * ticks that reading one took. */
void sampling_note_enqueue(const struct call *call, struct site *site, enum command_state state);
void sampling_note_duration(struct site *site, const struct stamps *stamps);
void sampling_note_read(struct timing_cost *cost, uint64_t ticks);
