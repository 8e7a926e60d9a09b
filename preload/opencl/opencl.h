/* What the OpenCL back end does for the calls of clprof.h. */
#pragma once

/* Names a cl_mem, or the allocation that holds an address, if it is known. Keeps errno. */
void opencl_name_buffer(const void *handle, const char *name);

/* The function of this name below the tracer, whose calls are not recorded and get the stamps of
 * any queue. NULL for an unknown name, and before there is a queue. */
void *opencl_untraced_function(const char *name);
