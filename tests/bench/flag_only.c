/* A preload that turns profiling on and does nothing else, to show what the flag alone costs. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
    __typeof__(clCreateCommandQueue) *next = dlsym(RTLD_NEXT, "clCreateCommandQueue");
    return next(context, device, properties | CL_QUEUE_PROFILING_ENABLE, errcode_ret);
}

/* Keeps only the flags, which is all that the measured programs pass. */
cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret) {
    cl_command_queue_properties flags = 0;
    for (; properties && *properties; properties += 2)
        if (*properties == CL_QUEUE_PROPERTIES) flags = properties[1];
    return clCreateCommandQueue(context, device, flags, errcode_ret);
}
