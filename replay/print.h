/* The result of a replay, for people and for scripts. */
#pragma once

#include "replay/whole_run.h"

#include <stdio.h>

void replay_print_text(const struct trial *trial, const struct whole_run *run, FILE *out);
void replay_print_json(const struct trial *trial, const struct whole_run *run, FILE *out);

/* With its further lines, which are a compiler's log, as they are. */
void message_print(const char *title, const char *message, FILE *out);
