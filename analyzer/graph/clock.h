/* A process's clock against the one that a job's processes share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CLOCK_POINTS = 32 };

/* The offset is straight from one point to the next. All zero is no offset. */
struct clock {
    unsigned count;
    struct clock_point {
        int64_t own_ns, offset_ns;
    } points[CLOCK_POINTS]; /* in order of time */
};

/* Sums of a few times stay far from overflow, whatever a trace says. */
static inline int64_t clock_bounded_ns(int64_t ns) {
    const int64_t limit_ns = INT64_C(1) << 59;
    return ns > limit_ns ? limit_ns : ns < -limit_ns ? -limit_ns : ns;
}

struct clock clock_with_offset(int64_t offset_ns);

/* Does nothing when the clock is full, or has a point at that time. */
void clock_add_point(struct clock *clock, struct clock_point point);

int64_t clock_offset_ns(const struct clock *clock, int64_t own_ns);
int64_t clock_shared_ns(const struct clock *clock, uint64_t own_ns);

/* The offset between two clocks by the calendar's. Each is given as the calendar's less itself. */
int64_t calendar_offset_ns(uint64_t own_calendar_ns, uint64_t other_calendar_ns, bool same_host);
