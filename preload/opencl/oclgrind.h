/* What the tracer has to know of the Oclgrind simulator. */
#ifndef CLPROF_PRELOAD_OPENCL_OCLGRIND_H
#define CLPROF_PRELOAD_OPENCL_OCLGRIND_H

#include "preload/opencl/route.h"

bool oclgrind_has_device(const struct opencl_route *route, cl_device_id device);

/* The command `oclgrind` puts its OpenCL first in LD_PRELOAD, where it would take every call. In
 * that command this moves it last; in any other program it does nothing. */
void oclgrind_before_exec(void);

#endif
