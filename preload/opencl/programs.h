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

/* The hook before a release. */
void program_releasing(cl_program handle);

/* The hooks around a build or a compilation. */
struct build {
    struct program *program; /* NULL if it is not known */
    uint32_t earlier_id;
    bool is_retained;
};

struct build program_build_begin(struct opencl_call *c, cl_program handle, const char *options,
                                 bool has_callback);
void program_build_end(struct opencl_call *c, cl_program handle, struct build build, cl_int status);

/* The hooks around a link, whose callback may release the inputs. The second is only for one that
 * has returned a program. */
struct link {
    struct program_record content;
    uint32_t unknown_releases;
};

struct link program_link_begin(cl_uint count, const cl_program *inputs);
void program_link_end(struct opencl_call *c, cl_program handle, const struct link *link,
                      const char *options, bool has_callback);
