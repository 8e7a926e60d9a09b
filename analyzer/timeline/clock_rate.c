#include "analyzer/timeline/clock_rate.h"

#include <glib.h>
#include <math.h>

enum {
    READING_NS = 1000, /* the error in reading two clocks */
    LEAST_COMMANDS = 4,
    LEAST_BASE_NS = 1000000,
    ALL_COMMANDS = 1024, /* after so many, one in STRIDE is enough */
    STRIDE = 64,
};

/* More than any crystal's error, and than the kernel's slewing of the host's clock. */
#define LEAST_DIFFERENCE 0.01
#define WIDEST_BOUNDS 1.1

void clock_rate_add_command(struct clock_rate *rate, const struct command_record *command) {
    if (rate->count++ >= ALL_COMMANDS && rate->count % STRIDE) return;
    const struct command_record *first = &rate->first;
    if (rate->count == 1) rate->most_ns = INFINITY;
    bool is_later = command->enter_ns > first->return_ns;
    if (rate->count == 1 || (is_later && command->stamps.queued_ns < first->stamps.queued_ns)) {
        rate->first = *command;
        return;
    }
    if (!is_later) return;
    double ticks = (double)(command->stamps.queued_ns - first->stamps.queued_ns);
    double least_ns = (double)(command->enter_ns - first->return_ns) - READING_NS;
    double most_ns = (double)(command->return_ns - first->enter_ns) + READING_NS;
    rate->least_ns = fmax(rate->least_ns, least_ns / (ticks + 1));
    if (ticks > 1) rate->most_ns = fmin(rate->most_ns, most_ns / (ticks - 1));
    rate->longest_ns = MAX(rate->longest_ns, command->enter_ns - first->return_ns);
    /* A first call can be slow, and a quicker one gives closer bounds. */
    if (rate->count <= LEAST_COMMANDS &&
        command->return_ns - command->enter_ns < (first->return_ns - first->enter_ns) / 2)
        rate->first = *command;
}

void clock_rate_add_wait(struct clock_rate *rate, uint64_t host_ns, uint64_t ticks) {
    if (host_ns < LEAST_BASE_NS || !ticks) return;
    double most_ns = (double)host_ns / (double)ticks;
    if (rate->waited_ns == 0 || most_ns < rate->waited_ns) rate->waited_ns = most_ns;
    rate->longest_ns = MAX(rate->longest_ns, host_ns);
}

double clock_rate_tick_ns(const struct clock_rate *rate) {
    double least_ns = rate->least_ns, most_ns = rate->most_ns;
    if (rate->count < LEAST_COMMANDS || rate->longest_ns < LEAST_BASE_NS ||
        least_ns > most_ns * (1 + LEAST_DIFFERENCE / 10) ||
        (least_ns < 1 + LEAST_DIFFERENCE && most_ns > 1 - LEAST_DIFFERENCE))
        return 0;
    double waited_ns = rate->waited_ns ?: INFINITY, middle_ns = (least_ns + most_ns) / 2;
    /* Then it is QUEUED that is off: it may be coarse, or taken when the queue is flushed. */
    if (waited_ns < least_ns * (1 - LEAST_DIFFERENCE) || most_ns > 4 * least_ns) return 0;
    if (most_ns < least_ns * (1 + LEAST_DIFFERENCE)) return fmin(middle_ns, waited_ns);
    if (waited_ns <= most_ns) return waited_ns;
    return most_ns < least_ns * WIDEST_BOUNDS ? middle_ns : NAN;
}
