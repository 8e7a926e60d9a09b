/* OpenCL's error codes, in words. */
#pragma once

#include "format/capture.h"

#include <glib.h>
#include <stdbool.h>

/* True for CL_SUCCESS. Otherwise the error says what was being done. */
bool succeeds(cl_int status, const char *action, GError **error);
