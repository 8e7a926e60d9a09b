/* What a launch's arguments are. OpenCL gets only their bytes, so they are known by live handles.
 */
#pragma once

#include "preload/capture/capture.h"

/* As in struct capture_hooks. */
void arguments_note_sampler(cl_sampler sampler);

/* Gives each its kind, and the capture its memories. Reads none of those. */
bool arguments_recognise(struct capture *capture);

/* Once the memories have been read: refuses addresses in them, which a replay could not follow. */
bool arguments_check_data(struct capture *capture);
