/* The kernels that CLPROF_CAPTURE names, and their arguments as the program has last set them. */
#pragma once

#include "preload/capture/capture.h"

/* For all kernels of one name. It is never freed. */
struct request {
    struct request *next;
    uint64_t wanted; /* which launch */
    _Atomic uint64_t launches;
    atomic_bool is_buffered; /* it has been recorded into a command buffer */
    /* While its reads are under way. A thread takes it out in order to work on it. */
    struct capture *_Atomic pending;
    cl_event _Atomic launched;               /* that capture's, only to compare with */
    cl_command_queue _Atomic in_order_queue; /* likewise; NULL for one that is out of order */
    atomic_bool is_disturbed;
    char name[];
};

/* Any thread may walk the list. */
INTERNAL struct request *_Atomic requests;

/* OpenCL lets only one thread at a time set a kernel's arguments, or launch it meanwhile. */
struct watched_kernel {
    struct request *request;
    bool has_other_pointers; /* clSetKernelExecInfo has listed some */
    bool lacks_memory;
    cl_uint count;
    struct argument *arguments;
};

static inline struct watched_kernel *watched_kernel(cl_kernel kernel) {
    return handles_find(HANDLE_WATCHED_KERNEL, kernel);
}

/* As in struct capture_hooks. */
void requests_note_kernel(cl_kernel kernel, const char *name);
void requests_note_clone(cl_kernel clone, cl_kernel original);
void requests_note_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value,
                            const char *copier);
void requests_note_exec_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size);
void requests_note_buffered(cl_kernel kernel);

/* Says which patterns and launches never came. */
void requests_warn_of_unmet(void);

/* A copy of the first `count`, or NULL when out of memory. */
struct argument *arguments_copy(const struct argument *arguments, cl_uint count);
