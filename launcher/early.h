/* Samples the program and its descendants from outside, each until its first traced call. Before
 * that the tracer has no thread, and a process that makes no such call never gets one. */
#pragma once

#include "format/settings.h"

/* Before the program is started. Returns whether the settings ask for samples, and the system
 * allows them. */
bool early_prepare(const struct settings *settings);

/* Watches the launcher's children, on a thread that takes no signal. */
void early_start(void);
void early_stop(void);
