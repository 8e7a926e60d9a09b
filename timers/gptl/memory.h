/* GPTL's calls that give the size of the process, and its option that follows it. */
#pragma once

#include "format/records.h"

/* Writes a line if the peak resident size is more than `percent` above that of the last line.
 * `what` is "Begin" or "End". For one thread only. */
void memory_report_growth(const char *what, struct string name, int percent);
