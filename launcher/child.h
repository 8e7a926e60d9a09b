/* Runs a program so that whoever started the launcher can hardly tell that it stands between. */
#pragma once

/* Replaces the launcher by the program, or ends as a shell would when it cannot be run. */
__attribute__((noreturn)) void child_exec(char **command);

/* Runs the program with `output` as its stdout, passes signals on, and returns its wait status.
 * Ends the launcher when the program cannot be run, and otherwise calls `started` unless NULL. */
int child_run(char **command, int output, void (*started)(void));

/* Ends the launcher with the same exit status or signal as a wait status has. */
__attribute__((noreturn)) void child_exit_like(int status);
