/* Programs: what they were made from, and how they were built. Any thread may call. */
#ifndef CLPROF_PRELOAD_OPENCL_PROGRAMS_H
#define CLPROF_PRELOAD_OPENCL_PROGRAMS_H

#include "preload/opencl/route.h"

/* The id of its definition, as last built; 0 for one whose making was not seen. */
uint32_t program_id(cl_program program);

#endif
