/* What the wrappers tell preload/capture/, which is the only part of the tracer that waits for the
 * device or reads the program's data. */
#pragma once

#include "preload/opencl/api.h"

/* A launch as the program has asked for it. A capture may replace the last three parameters. */
struct launch {
    cl_kernel kernel;
    struct ndrange range;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
};

/* Except for before_launch() and after_call(), these are for calls that have succeeded. */
struct capture_hooks {
    void (*program_made)(cl_program program);
    void (*program_built)(const struct dispatch *next, cl_program program, const char *options,
                          cl_uint count, const cl_program *headers, const char **names);
    void (*program_linked)(cl_program program, const char *options, cl_uint count,
                           const cl_program *inputs);
    void (*program_specialized)(void);
    void (*sampler_made)(cl_sampler sampler);
    void (*kernel_made)(cl_kernel kernel, const char *name);
    void (*kernel_cloned)(cl_kernel clone, cl_kernel original);
    /* `copier` is NULL for clSetKernelArg. For an address it names the function that reads it. */
    void (*argument_set)(cl_kernel kernel, cl_uint index, size_t size, const void *value,
                         const char *copier);
    void (*exec_info_set)(cl_kernel kernel, cl_kernel_exec_info name, size_t size);
    void (*launch_buffered)(cl_kernel kernel);
    void (*before_launch)(struct opencl_call *c, struct launch *launch);
    void (*events_listed)(const struct opencl_call *c, cl_uint count, const cl_event *events);
    /* `capture` is the call's, if it is a launch. */
    void (*after_call)(struct opencl_call *c, struct capture *capture, cl_int status);
};

/* NULL without CLPROF_CAPTURE. */
INTERNAL const struct capture_hooks *_Atomic capture_hooks;

#define CAPTURE(hook, ...)                                                                         \
    (__builtin_expect(!capture_hooks, 1) ? (void)0 : capture_hooks->hook(__VA_ARGS__))
