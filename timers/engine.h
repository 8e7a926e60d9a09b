/* Finds the timers of this process. libclprof.so and libclprof-timers.so each contain a copy of
 * the engine, and both use the copy that was loaded first, so that a process has one set of timers
 * whichever library a call reaches. */
#pragma once

#include "timers/engine_abi.h"

/* The table in use, for code inside either library. Never NULL. */
extern __attribute__((visibility("hidden"))) const struct engine *engine;

/* Its further operations. NULL if the copy in use is too old to have them. */
extern __attribute__((visibility("hidden"))) const struct engine_v2 *engine_v2;

/* The same for other libraries of this project. Not for programs. */
__attribute__((visibility("default"))) const struct engine *clprof_engine_v1(void);
__attribute__((visibility("default"))) const struct engine_v2 *clprof_engine_v2(void);
