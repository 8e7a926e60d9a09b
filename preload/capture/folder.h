/* A capture's folder, captures/KERNEL beside the trace. Of the processes of one run, the first to
 * finish a capture keeps the name. */
#pragma once

#include "preload/capture/capture.h"

bool folder_is_taken(const char *kernel);

/* Writes it whole or not at all, and says so. What an earlier run left is renamed, never removed.
 */
bool folder_save(struct capture *capture);
