/* GPTL's options, and the PAPI events that a program turns on through them. */
#pragma once

#include "timers/gptl/gptl.h"
#include "timers/input/namelist.h"

enum { OPTIONS = GPTLonlyprint_rank0 + 1 };

/* By number. Logicals are 0 or 1. */
extern __attribute__((visibility("hidden"))) int options[OPTIONS];

/* An option as the namelist knows it, for an int[OPTIONS]. Its name is NULL if there is none. */
struct namelist_variable options_variable(int option);

/* How many counters the program has switched on, and so has room for. */
int options_counter_count(void);
void options_start_counters(void);

void options_reset(void);
