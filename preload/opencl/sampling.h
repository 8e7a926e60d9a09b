/* CLPROF_OVERHEAD: which launches go without an event, where events would cost more than the
 * budget. The choice is random and its odds are recorded, so neither a pattern in the program nor a
 * change of its pace can bias the estimate. Any thread may call. */
#ifndef CLPROF_PRELOAD_OPENCL_SAMPLING_H
#define CLPROF_PRELOAD_OPENCL_SAMPLING_H

#include "preload/opencl/queues.h"

/* COMMAND_DONE, COMMAND_UNTIMED, or COMMAND_SAMPLED with its odds as in ring.h. `site` is NULL
 * before its first launch. */
uint32_t sampling_choose(struct thread *thread, struct queue *queue, const struct site *site);

/* What the choice is learnt from: every command enqueued, every duration read, and the ticks that
 * reading one event took. */
void sampling_note_enqueue(struct thread *thread, const struct command *command);
void sampling_note_duration(struct site *site, const struct stamps *stamps);
void sampling_note_read(struct queue *queue, uint64_t ticks);

#endif
