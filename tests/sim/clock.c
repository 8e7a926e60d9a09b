/* The device's clock, and ways to pass time. Like a careful driver, these leave errno alone. */
#include "tests/sim/sim.h"

#include <time.h>

enum { SPIN_NS = 80000 }; /* a sleep overshoots by about this much */

static uint64_t host_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

uint64_t clock_device_ns(void) {
    uint64_t now = host_ns();
    return now + (int64_t)((double)now * settings.drift);
}

void clock_wait_until(uint64_t device_ns) {
    for (uint64_t now; (now = clock_device_ns()) < device_ns;)
        if (device_ns - now > SPIN_NS) clock_sleep(device_ns - now - SPIN_NS);
}

void clock_spin(uint64_t ns) {
    for (uint64_t end = host_ns() + ns; host_ns() < end;) continue;
}

void clock_sleep(uint64_t ns) {
    struct timespec left = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    while (ns && clock_nanosleep(CLOCK_MONOTONIC, 0, &left, &left)) continue;
}
