/* Places one device's clock on the host's, from the trace alone.
 *
 * QUEUED lies between the entry and the return of its enqueue call, and END lies before the return
 * of a wait that covered it. The fit is the shortest line that keeps between those bounds, so it
 * follows a drift that changes. It keeps to the early side: by about the time that the quickest
 * enqueue takes to reach the driver.
 *
 * Add every command and wait, finish, then place. Memory is constant. Not thread-safe, placing
 * included. */
#ifndef CLPROF_ANALYZER_CLOCKS_CLOCK_FIT_H
#define CLPROF_ANALYZER_CLOCKS_CLOCK_FIT_H

#include "format/inline.h"
#include "format/records.h"

#include <glib.h>

enum { CLOCK_SLICES = 512 }; /* of the run; each keeps its tightest bound of either side */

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

/* In the header only because the functions below run for every command. */
struct clock_fit {
    /* The slice of the latest command, and the bounds that it has. */
    uint64_t slice_from_ns, slice_length_ns, least_ns, most_ns;
    uint64_t last_end_ns, last_queued_ns, last_enter_ns; /* of the command that ends last */
    /* The piece of the fit that was used last. */
    struct knot piece;
    uint64_t piece_length_ns;
    guint recent;

    uint64_t origin_ns;
    unsigned slice_log; /* 0 before the first command */
    GArray *knots;
    struct bound least[CLOCK_SLICES], most[CLOCK_SLICES];
};

struct clock_fit *clock_fit_new(void);
void clock_fit_free(struct clock_fit *fit);

/* The unusual parts of the next two functions. */
void clock_fit_tighten(struct clock_fit *fit, const struct command_record *command, bool blocking);
void clock_fit_tighten_by_wait(struct clock_fit *fit, const struct call_record *wait);

/* Only for a command with valid stamps. */
static inline void clock_fit_add_command(struct clock_fit *fit,
                                         const struct command_record *command, bool blocking) {
    const struct stamps *stamps = &command->stamps;
    if (stamps->end_ns >= fit->last_end_ns) {
        fit->last_end_ns = stamps->end_ns;
        fit->last_queued_ns = stamps->queued_ns;
        fit->last_enter_ns = command->enter_ns;
    }
    if (blocking || command->enter_ns - fit->slice_from_ns >= fit->slice_length_ns ||
        (int64_t)(command->enter_ns - stamps->queued_ns - fit->least_ns) > 0 ||
        (int64_t)(command->return_ns - stamps->queued_ns - fit->most_ns) < 0)
        clock_fit_tighten(fit, command, blocking);
}

/* A wait or poll, after the commands that it covered. Those of other devices do no harm. */
static inline void clock_fit_add_wait(struct clock_fit *fit, const struct call_record *wait) {
    uint64_t return_ns = wait->enter_ns + wait->duration_ns;
    if (return_ns - fit->slice_from_ns >= fit->slice_length_ns ||
        (int64_t)(return_ns - fit->last_end_ns - fit->most_ns) < 0)
        clock_fit_tighten_by_wait(fit, wait);
}

void clock_fit_finish(struct clock_fit *fit);

/* The stamps of a command on the host's clock: in order, and with QUEUED inside the enqueue call.
 * With drift, END less START differs a little from the duration that the device measured. */
struct stamps clock_fit_place(struct clock_fit *fit, const struct command_record *command);

static inline uint64_t knot_offset_ns(const struct knot *knot, uint64_t device_ns) {
    double drift_ns = knot->slope * (double)(int64_t)(device_ns - knot->device_ns);
    return knot->offset_ns + (uint64_t)(int64_t)drift_ns;
}

/* The same for START and END alone, at a fraction of the cost. */
ALWAYS_INLINE void clock_fit_place_run(struct clock_fit *fit, const struct command_record *command,
                                       uint64_t *start_ns, uint64_t *end_ns) {
    const uint64_t surely_on_clock_ns = 5000000;
    const struct stamps *device = &command->stamps;
    if (device->start_ns >= fit->piece.device_ns &&
        device->end_ns - fit->piece.device_ns < fit->piece_length_ns) {
        uint64_t offset_ns = knot_offset_ns(&fit->piece, device->start_ns);
        *start_ns = device->start_ns + offset_ns;
        *end_ns = device->end_ns + knot_offset_ns(&fit->piece, device->end_ns);
        uint64_t off_ns = device->queued_ns + offset_ns - command->enter_ns;
        if (*start_ns >= command->enter_ns && off_ns + surely_on_clock_ns < 2 * surely_on_clock_ns)
            return;
    }
    struct stamps host = clock_fit_place(fit, command);
    *start_ns = host.start_ns;
    *end_ns = host.end_ns;
}

#endif
