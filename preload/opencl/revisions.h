/* An experimental extension can change its functions' parameters from one revision to the next. */
#pragma once

#include "preload/opencl/dispatch.h"

/* Whether this function of a valid platform has the parameters that table.h gives it. With NULL for
 * the platform, that is certain only for a function of a final extension. */
bool revision_is_known(const struct dispatch *next, cl_platform_id platform, const char *function);
