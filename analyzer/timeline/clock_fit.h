/* Places one device's clock on the host's, from the trace alone.
 *
 * QUEUED lies between the entry and the return of its enqueue call, and END lies before the return
 * of a wait that covered it. The fit is the shortest line that keeps between those bounds, so it
 * follows a drift that changes. It keeps to the early side: by about the time that the quickest
 * enqueue takes to reach the driver.
 *
 * Add every command and wait, finish, then place. Memory is constant. Not thread-safe, placing
 * included. */
#pragma once

#include "format/records.h"

#include <glib.h>

struct clock_fit *clock_fit_new(void);
void clock_fit_free(struct clock_fit *fit);

/* Only for a command with valid stamps. */
void clock_fit_add_command(struct clock_fit *fit, const struct command_record *command,
                           bool blocking);

/* A wait or poll, after the commands that it covered. Those of other devices do no harm. */
void clock_fit_add_wait(struct clock_fit *fit, const struct call_record *wait);

void clock_fit_finish(struct clock_fit *fit);

/* The stamps of a command on the host's clock: in order, and with QUEUED inside the enqueue call.
 * With drift, END less START differs a little from the duration that the device measured. */
struct stamps clock_fit_place(struct clock_fit *fit, const struct command_record *command);
