#include "analyzer/timeline/clock_fit.h"

#include <glib.h>
#include <stdlib.h>

enum {
    CLOCK_SLICES = 512,   /* of the run; each keeps its tightest bound of either side */
    FIRST_SLICE_LOG = 14, /* slices double in length as the run goes on */
    /* The kernel slews the host's clock by up to 500 ppm, and the device's has its own error. */
    MAX_DRIFT_DIVISOR = 1024,
    LEAST_DRIFT_BASE_NS = 10000000, /* over less, a slope is the jitter of the enqueue calls */
};

/* At this time of the device, the host's clock was ahead by at least, or at most, the offset.
 * Offsets wrap, and are compared by their difference. */
struct bound {
    uint64_t device_ns, offset_ns;
    enum side { SIDE_NONE, SIDE_LEAST, SIDE_MOST } side;
    bool is_knot;
};

/* The fit is straight from one knot to the next. */
struct knot {
    uint64_t device_ns, offset_ns;
    double slope;
};

struct clock_fit {
    uint64_t last_end_ns, last_queued_ns, last_enter_ns; /* of the command that ends last */
    uint64_t origin_ns;
    unsigned slice_log; /* 0 before the first command */
    struct bound least[CLOCK_SLICES], most[CLOCK_SLICES];
    GArray *knots;
    guint queued_knot, start_knot; /* where the last command's stamps were found */
};

static uint64_t knot_offset_ns(const struct knot *knot, uint64_t device_ns) {
    double drift_ns = knot->slope * (double)(int64_t)(device_ns - knot->device_ns);
    return knot->offset_ns + (uint64_t)(int64_t)drift_ns;
}

static int64_t distance(uint64_t from, uint64_t to) {
    return (int64_t)(to - from);
}

struct clock_fit *clock_fit_new(void) {
    struct clock_fit *fit = g_new0(struct clock_fit, 1);
    fit->knots = g_array_new(FALSE, FALSE, sizeof(struct knot));
    return fit;
}

void clock_fit_free(struct clock_fit *fit) {
    if (!fit) return;
    g_array_unref(fit->knots);
    g_free(fit);
}

/* ---- Collecting bounds ---- */

static inline void tighten(struct bound *kept, enum side side, uint64_t device_ns,
                           uint64_t offset_ns) {
    int64_t change = distance(kept->offset_ns, offset_ns);
    if (!kept->side || (side == SIDE_LEAST ? change > 0 : change < 0))
        *kept = (struct bound){device_ns, offset_ns, side, false};
}

static void halve(struct bound *slices) {
    for (size_t i = 1; i < CLOCK_SLICES; i++) {
        struct bound moved = slices[i];
        slices[i].side = SIDE_NONE;
        if (moved.side) tighten(&slices[i / 2], moved.side, moved.device_ns, moved.offset_ns);
    }
}

/* Slices are of host time, so that one wild stamp does not stretch them. */
static inline size_t slice_at(struct clock_fit *fit, uint64_t host_ns) {
    uint64_t since_ns = host_ns > fit->origin_ns ? host_ns - fit->origin_ns : 0;
    while (since_ns >> fit->slice_log >= CLOCK_SLICES) {
        halve(fit->least);
        halve(fit->most);
        fit->slice_log++;
    }
    return since_ns >> fit->slice_log;
}

/* A command had ended by `return_ns`. That is ignored if no drift could make it true. */
static void add_end(struct clock_fit *fit, uint64_t enter_ns, uint64_t queued_ns, uint64_t end_ns,
                    uint64_t return_ns) {
    uint64_t life_ns = end_ns - queued_ns;
    if (return_ns - enter_ns < life_ns - life_ns / MAX_DRIFT_DIVISOR) return;
    tighten(&fit->most[slice_at(fit, return_ns)], SIDE_MOST, end_ns, return_ns - end_ns);
}

void clock_fit_add_command(struct clock_fit *fit, const struct command_record *command,
                           bool blocking) {
    uint64_t queued_ns = command->stamps.queued_ns;
    if (command->stamps.end_ns >= fit->last_end_ns) {
        fit->last_end_ns = command->stamps.end_ns;
        fit->last_queued_ns = queued_ns;
        fit->last_enter_ns = command->enter_ns;
    }
    if (!fit->slice_log) {
        fit->origin_ns = command->enter_ns;
        fit->slice_log = FIRST_SLICE_LOG;
    }
    if (blocking)
        add_end(fit, command->enter_ns, queued_ns, command->stamps.end_ns, command->return_ns);
    size_t slice = slice_at(fit, command->enter_ns);
    tighten(&fit->least[slice], SIDE_LEAST, queued_ns, command->enter_ns - queued_ns);
    tighten(&fit->most[slice], SIDE_MOST, queued_ns, command->return_ns - queued_ns);
}

/* A trace does not name a wait's events. It is taken to cover the command that was seen to end
 * last. */
void clock_fit_add_wait(struct clock_fit *fit, const struct call_record *wait) {
    if (!fit->slice_log || wait->error || wait->enter_ns < fit->last_enter_ns) return;
    add_end(fit, fit->last_enter_ns, fit->last_queued_ns, fit->last_end_ns,
            wait->enter_ns + wait->duration_ns);
}

/* ---- Fitting ---- */

static int by_device_time(const void *left, const void *right) {
    const struct bound *a = left, *b = right;
    if (a->device_ns != b->device_ns) return a->device_ns < b->device_ns ? -1 : 1;
    return (int)a->side - (int)b->side;
}

/* A steep slope is a jump of the clock, which has kept its rate. */
static double slope_between(const struct bound *from, const struct bound *to) {
    if (from->device_ns == to->device_ns) return 0;
    double slope = (double)distance(from->offset_ns, to->offset_ns) /
                   (double)(to->device_ns - from->device_ns);
    return ABS(slope) < 0.5 ? slope : 0;
}

/* How far the bound lies above the straight line between two others. */
static double height_over(const struct bound *bound, const struct bound *from,
                          const struct bound *to) {
    double length = (double)(to->device_ns - from->device_ns);
    double part = length > 0 ? (double)(bound->device_ns - from->device_ns) / length : 0;
    return (double)distance(from->offset_ns, bound->offset_ns) -
           part * (double)distance(from->offset_ns, to->offset_ns);
}

/* An upper bound under the lower ones around it comes from a coarse clock, or from a wait that
 * covered another command. Lower bounds are facts: nothing is queued before it is enqueued. */
static void drop_contradictions(struct bound *bounds, size_t count) {
    size_t previous = count;
    for (size_t i = 0; i < count; i++) {
        if (bounds[i].side != SIDE_LEAST) continue;
        for (size_t between = previous + 1; between < i; between++)
            if (height_over(&bounds[between], &bounds[previous], &bounds[i]) < 0)
                bounds[between].side = SIDE_NONE;
        previous = i;
    }
}

/* The bound between two that a straight line would break by most, or 0. */
static size_t worst_between(const struct bound *bounds, size_t from, size_t to) {
    size_t worst = 0;
    double worst_ns = 0.5;
    for (size_t i = from + 1; i < to; i++) {
        if (!bounds[i].side) continue;
        double height_ns = height_over(&bounds[i], &bounds[from], &bounds[to]);
        /* Rounding must not carry an end past its wait, so a near miss gets a knot too. */
        double broken_ns = bounds[i].side == SIDE_LEAST ? height_ns : 1.5 - height_ns;
        if (broken_ns > worst_ns) {
            worst = i;
            worst_ns = broken_ns;
        }
    }
    return worst;
}

static size_t next_knot(const struct bound *bounds, size_t from) {
    do from++;
    while (!bounds[from].is_knot);
    return from;
}

/* Pulls a string taut between two bounds, and marks those that it bends around. */
static void pull_taut(struct bound *bounds, size_t first, size_t last) {
    for (size_t i = first; i <= last; i++) bounds[i].is_knot = i == first || i == last;
    for (size_t from = first; from < last;) {
        size_t to = next_knot(bounds, from), worst = worst_between(bounds, from, to);
        if (worst)
            bounds[worst].is_knot = true;
        else
            from = to;
    }
}

/* The straight piece that is longest tells the drift best. */
static struct knot longest_piece(struct bound *bounds, size_t count) {
    size_t first = 0, last = count - 1;
    while (bounds[first].side != SIDE_LEAST) first++;
    while (bounds[last].side != SIDE_LEAST) last--;
    pull_taut(bounds, first, last);
    const struct bound *start = &bounds[first], *end = start;
    for (size_t from = first, to; from < last; from = to) {
        to = next_knot(bounds, from);
        if (bounds[to].device_ns - bounds[from].device_ns >= end->device_ns - start->device_ns) {
            start = &bounds[from];
            end = &bounds[to];
        }
    }
    double slope = slope_between(start, end);
    if (end->device_ns - start->device_ns < LEAST_DRIFT_BASE_NS ||
        ABS(slope) * MAX_DRIFT_DIVISOR > 1) {
        if (slope > 0) start = end;
        slope = 0;
    }
    return (struct knot){start->device_ns, start->offset_ns, slope};
}

/* Sets an end of the string on the trend, as far as the bounds nearest to that end allow. */
static void tie_end(struct bound *end, int inwards, size_t count, const struct knot *trend) {
    end->offset_ns = knot_offset_ns(trend, end->device_ns);
    for (enum side side = SIDE_LEAST; side <= SIDE_MOST; side++) {
        const struct bound *nearest = end + inwards;
        for (size_t left = count; left > 1 && nearest->side != side; left--) nearest += inwards;
        if (nearest->side != side) continue;
        struct knot parallel = {nearest->device_ns, nearest->offset_ns, trend->slope};
        int64_t beyond_ns = distance(end->offset_ns, knot_offset_ns(&parallel, end->device_ns));
        if (side == SIDE_LEAST ? beyond_ns > 0 : beyond_ns < 0)
            end->offset_ns += (uint64_t)beyond_ns;
    }
}

void clock_fit_finish(struct clock_fit *fit) {
    if (!fit->slice_log || fit->knots->len) return;
    /* The first and the last place are for the ends of the string. */
    g_autofree struct bound *bounds = g_new0(struct bound, 2 * CLOCK_SLICES + 2);
    size_t count = 0;
    for (size_t i = 0; i < CLOCK_SLICES; i++) {
        if (fit->least[i].side) bounds[++count] = fit->least[i];
        if (fit->most[i].side) bounds[++count] = fit->most[i];
    }
    qsort(bounds + 1, count, sizeof *bounds, by_device_time);
    drop_contradictions(bounds + 1, count);

    struct knot trend = longest_piece(bounds + 1, count);
    bounds[0].device_ns = bounds[1].device_ns - 1;
    bounds[count + 1].device_ns = MAX(fit->last_end_ns, fit->last_end_ns + 1);
    tie_end(&bounds[0], 1, count, &trend);
    tie_end(&bounds[count + 1], -1, count, &trend);
    pull_taut(bounds, 0, count + 1);

    for (size_t from = 0, to; from <= count; from = to) {
        to = next_knot(bounds, from);
        struct knot knot = {bounds[from].device_ns, bounds[from].offset_ns,
                            slope_between(&bounds[from], &bounds[to])};
        g_array_append_val(fit->knots, knot);
    }
}

/* ---- Placing ---- */

/* The search starts from the knot `*at`, since stamps come nearly in order. */
static inline uint64_t host_time(const struct clock_fit *fit, guint *at, uint64_t device_ns) {
    const struct knot *knots = &g_array_index(fit->knots, struct knot, 0);
    while (*at > 0 && device_ns < knots[*at].device_ns) --*at;
    while (*at + 1 < fit->knots->len && device_ns >= knots[*at + 1].device_ns) ++*at;
    return device_ns + knot_offset_ns(&knots[*at], device_ns);
}

struct stamps clock_fit_place(struct clock_fit *fit, const struct command_record *command) {
    const struct stamps *device = &command->stamps;
    uint64_t offset_ns = command->enter_ns - device->queued_ns;
    struct stamps host = {command->enter_ns, device->submit_ns + offset_ns,
                          device->start_ns + offset_ns, device->end_ns + offset_ns};
    if (!fit->knots->len) return host;

    /* A stamp that is far from its call is off the clock that the others share. */
    uint64_t queued_ns = host_time(fit, &fit->queued_knot, device->queued_ns);
    if (distance(queued_ns, command->enter_ns) > LEAST_DRIFT_BASE_NS ||
        distance(command->return_ns, queued_ns) > LEAST_DRIFT_BASE_NS)
        return host;

    uint64_t submit_ns = host_time(fit, &fit->queued_knot, device->submit_ns);
    uint64_t start_ns = host_time(fit, &fit->start_knot, device->start_ns);
    uint64_t end_ns = host_time(fit, &fit->start_knot, device->end_ns);
    host.queued_ns = CLAMP(queued_ns, command->enter_ns, command->return_ns);
    host.submit_ns = MAX(submit_ns, host.queued_ns);
    host.start_ns = MAX(start_ns, host.submit_ns);
    host.end_ns = MAX(end_ns, host.start_ns);
    return host;
}
