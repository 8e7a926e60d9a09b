/* The command buffers of cl_khr_command_buffer, and which kernels they hold. Any thread may call.
 */
#pragma once

#include "preload/opencl/api.h"

/* `original` is the buffer whose commands it has copied, or NULL. */
void command_buffer_created(const void *handle, cl_command_queue queue, const void *original);
void command_buffer_releasing(const void *handle);

/* For a launch that the driver has recorded into it. */
void command_buffer_add(const struct opencl_call *c, const void *handle, cl_kernel kernel);

/* The queue that it was made for, or NULL. */
cl_command_queue command_buffer_queue(const void *handle);

/* The id of the kernel that stands for the whole, once that has been finalized. */
uint32_t command_buffer_kernel(const void *handle);
