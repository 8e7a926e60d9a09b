/* A device, opened for the self-test. The process is short-lived, and its end frees everything. */
#pragma once

#include "replay/status.h"

#include <jansson.h>

struct bench {
    cl_device_id device;
    cl_context context;
};

/* Ends the process, with the cause on stderr, unless the status is CL_SUCCESS. */
void require(cl_int status, const char *action);
#define CALL(function, ...) require(function(__VA_ARGS__), #function)
/* For a function whose last parameter takes the status. */
#define MAKE(function, ...)                                                                        \
    ({                                                                                             \
        cl_int make_status;                                                                        \
        __auto_type made = function(__VA_ARGS__, &make_status);                                    \
        require(make_status, #function);                                                           \
        made;                                                                                      \
    })

cl_mem bench_buffer(const struct bench *bench, size_t bytes);

/* END less START of a finished command, whose event it releases. */
uint64_t bench_duration_ns(cl_event event);

/* The host's time and the device's, of one piece of work. */
struct times {
    uint64_t host_ns, device_ns;
};

/* The source's only kernel, with the buffer as its first argument. */
cl_kernel bench_kernel(const struct bench *bench, const char *source, cl_mem buffer);
