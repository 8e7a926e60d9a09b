/* Programs: what they were made from, and how they were built. Any thread may call. */
#pragma once

#include "preload/opencl/api.h"

/* The id of its definition, as last built, or 0 for one whose creation was not seen. */
uint32_t program_id(cl_program program);

/* The hooks for a program that has been created. */
void program_from_source(struct opencl_call *c, cl_program handle, cl_uint count,
                         const char **pieces, const size_t *sizes);
void program_from_bytes(struct opencl_call *c, cl_program handle, enum program_origin origin,
                        const void *bytes, size_t size);
void program_linked(struct opencl_call *c, cl_program handle, cl_uint count,
                    const cl_program *inputs, const char *options, bool has_callback);

/* The hooks around a build or a compilation. The first returns the id that the program had. */
uint32_t program_build_begin(struct opencl_call *c, cl_program handle, const char *options);
void program_build_end(struct opencl_call *c, cl_program handle, uint32_t earlier_id,
                       cl_int status);
