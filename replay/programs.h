/* Builds a capture's program, or an edit of it. */
#pragma once

#include "replay/builds.h"
#include "replay/device.h"

/* NULL with an error, whose further lines are the compiler's log. */
cl_kernel program_kernel(const struct replay_device *device, const struct capture *capture,
                         const struct build *build, GError **error);
