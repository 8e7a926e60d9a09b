/* Describes a capture in JSON, as docs/replay.md says. */
#pragma once

#include "preload/capture/capture.h"

/* Moves the memories' bytes into the capture's files, and adds the manifest as the last. */
void manifest_add(struct capture *capture);

/* Whether the manifest at this path was written in the run that this process belongs to. */
bool manifest_is_of_run(const char *path);
