#include "preload/core/service.h"

#include "preload/output/writer.h"
#include "timers/clock.h"

void service_done(struct service *service, uint32_t ticket) {
    service->served_ticket = ticket;
    futex_wake(&service->served);
}

bool service_wait(struct service *service, uint32_t ticket, uint64_t timeout_ns) {
    for (uint64_t start_ns = clock_read_ns(CLOCK_MONOTONIC);;) {
        uint32_t seen = service->served.sequence;
        if ((int32_t)(service->served_ticket - ticket) >= 0) return true;
        uint64_t waited_ns = clock_read_ns(CLOCK_MONOTONIC) - start_ns;
        if (waited_ns >= timeout_ns) return false;
        futex_wait(&service->served, seen, timeout_ns - waited_ns);
    }
}

void service_wait_for_disk(struct service *service, uint32_t ticket, uint64_t timeout_ns) {
    uint64_t since_ns = clock_read_ns(CLOCK_MONOTONIC);
    while (!service_wait(service, ticket, MILLISECONDS(50))) {
        uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
        if (!writer_wait(0, 0) && writer_wait(0, timeout_ns)) since_ns = now_ns;
        if (now_ns - since_ns > timeout_ns) return;
    }
}
