/* The process that calls OpenCL, so that a kernel that crashes or hangs ends only that. */
#pragma once

#include "replay/orders.h"

/* It starts as all zeros, except for the job. */
struct worker {
    const struct job *job;
    unsigned generation; /* counts its starts */
    GPid pid;            /* 0 while there is none */
    int socket;
    struct mailbox *mailbox;
};

/* ORDER_OPEN starts a new process. An overrun, a crash and a hang end it. The answer holds until
 * the next order. */
const struct answer *worker_ask(struct worker *worker, struct order order, uint64_t limit_ns);

const struct answer *worker_answer(const struct worker *worker);

void worker_stop(struct worker *worker);
