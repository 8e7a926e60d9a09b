#include "analyzer/graph/clock.h"

#include <glib.h>
#include <math.h>

enum { SAME_CLOCK_NS = 1000000 }; /* a process reads its two clocks less than this apart */
#define MIN_DRIFT_SPAN_NS 2e9     /* over less, the points' noise would pass for drift */
#define MAX_DRIFT 1e-3            /* the kernel slews a clock by up to half of this */

struct clock clock_with_offset(int64_t offset_ns) {
    return (struct clock){1, {{0, clock_bounded_ns(offset_ns)}}};
}

void clock_add_point(struct clock *clock, struct clock_point point) {
    struct clock_point *at = clock->points, *end = at + clock->count;
    point = (struct clock_point){clock_bounded_ns(point.own_ns), clock_bounded_ns(point.offset_ns)};
    while (at < end && at->own_ns < point.own_ns) at++;
    if (clock->count == CLOCK_POINTS || (at < end && at->own_ns == point.own_ns)) return;
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    *at = point;
    clock->count++;
}

static double slope(const struct clock_point *from, const struct clock_point *to) {
    return (double)(to->offset_ns - from->offset_ns) / (double)(to->own_ns - from->own_ns);
}

/* Beyond its ends, the line goes on with the drift of the whole. */
int64_t clock_offset_ns(const struct clock *clock, int64_t own_ns) {
    const struct clock_point *first = clock->points, *at = first;
    if (clock->count < 2) return first->offset_ns;
    const struct clock_point *last = first + clock->count - 1;
    while (at < last && at[1].own_ns <= own_ns) at++;
    double drift = 0;
    if (at < last && own_ns >= first->own_ns)
        drift = slope(at, at + 1);
    else if ((double)(last->own_ns - first->own_ns) >= MIN_DRIFT_SPAN_NS)
        drift = CLAMP(slope(first, last), -MAX_DRIFT, MAX_DRIFT);
    return clock_bounded_ns(at->offset_ns + llround(drift * (double)(own_ns - at->own_ns)));
}

int64_t clock_shared_ns(const struct clock *clock, uint64_t own_ns) {
    int64_t bounded_ns = clock_bounded_ns((int64_t)own_ns);
    return clock_bounded_ns(bounded_ns + clock_offset_ns(clock, bounded_ns));
}

int64_t calendar_offset_ns(uint64_t own_calendar_ns, uint64_t other_calendar_ns, bool same_host) {
    int64_t offset_ns = clock_bounded_ns((int64_t)(own_calendar_ns - other_calendar_ns));
    return same_host && offset_ns > -SAME_CLOCK_NS && offset_ns < SAME_CLOCK_NS ? 0 : offset_ns;
}
