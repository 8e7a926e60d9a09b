/* A thread of the tracer's that others ask to do its work once more. Asking and waiting are
 * async-signal-safe, and may change errno. */
#pragma once

#include "preload/base/lock.h"

#include <pthread.h>

/* The thread reads `last_ticket` before it starts, so once it has served a ticket, the work has
 * been done since that was taken. All zero is idle. */
struct service {
    pthread_t thread;
    _Atomic uint32_t last_ticket, served_ticket;
    struct futex served; /* service_done() wakes service_wait() */
};

static inline bool service_is_self(const struct service *service) {
    return pthread_equal(pthread_self(), service->thread);
}

static inline bool service_is_idle(const struct service *service) {
    return service->last_ticket == service->served_ticket;
}

void service_done(struct service *service, uint32_t ticket);

/* Returns false when the time has run out. */
bool service_wait(struct service *service, uint32_t ticket, uint64_t timeout_ns);

/* Waits for as long as a slow disk makes progress, but for a stuck driver only this long. */
void service_wait_for_disk(struct service *service, uint32_t ticket, uint64_t timeout_ns);
