/* Every OpenCL function that the tracer knows. Exported symbols, the layer's table, forwarding
 * pointers, wrappers and names all come from these rows.
 *
 * COUNTED(result, name, parameter types...)  is counted and timed in totals.
 * CUSTOM(result, name, parameter types...)   has a traced_NAME() written by hand.
 * COMMAND(name, op, blocking, description, (type, parameter)...)  is a clEnqueue* that returns a
 *     status. The queue and the three event parameters are implied. The description runs after a
 *     successful call, with the struct enqueue as `e`. */
#ifndef CLPROF_PRELOAD_OPENCL_TABLE_H
#define CLPROF_PRELOAD_OPENCL_TABLE_H

/* clang-format off */
#define QUERY size_t, void *, size_t *
#define WAIT_LIST cl_uint, const cl_event *, cl_event *
#define SIZES(name) (const size_t *, name)

#define PLATFORM_FUNCTIONS(COUNTED, CUSTOM) \
    COUNTED(cl_int, clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *) \
    COUNTED(cl_int, clGetPlatformInfo, cl_platform_id, cl_platform_info, QUERY) \
    COUNTED(cl_int, clUnloadPlatformCompiler, cl_platform_id) \
    COUNTED(cl_int, clUnloadCompiler) \
    CUSTOM(void *, clGetExtensionFunctionAddress, const char *) \
    CUSTOM(void *, clGetExtensionFunctionAddressForPlatform, cl_platform_id, const char *) \
    COUNTED(cl_int, clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *, \
            cl_uint *) \
    COUNTED(cl_int, clGetDeviceInfo, cl_device_id, cl_device_info, QUERY) \
    COUNTED(cl_int, clCreateSubDevices, cl_device_id, const cl_device_partition_property *, \
            cl_uint, cl_device_id *, cl_uint *) \
    COUNTED(cl_int, clCreateSubDevicesEXT, cl_device_id, const cl_device_partition_property_ext *, \
            cl_uint, cl_device_id *, cl_uint *) \
    COUNTED(cl_int, clRetainDevice, cl_device_id) \
    COUNTED(cl_int, clRetainDeviceEXT, cl_device_id) \
    COUNTED(cl_int, clReleaseDevice, cl_device_id) \
    COUNTED(cl_int, clReleaseDeviceEXT, cl_device_id) \
    COUNTED(cl_int, clGetDeviceAndHostTimer, cl_device_id, cl_ulong *, cl_ulong *) \
    COUNTED(cl_int, clGetHostTimer, cl_device_id, cl_ulong *) \
    CUSTOM(cl_context, clCreateContext, const cl_context_properties *, cl_uint, \
           const cl_device_id *, error_callback *, void *, cl_int *) \
    CUSTOM(cl_context, clCreateContextFromType, const cl_context_properties *, cl_device_type, \
           error_callback *, void *, cl_int *) \
    COUNTED(cl_int, clRetainContext, cl_context) \
    CUSTOM(cl_int, clReleaseContext, cl_context) \
    COUNTED(cl_int, clGetContextInfo, cl_context, cl_context_info, QUERY) \
    COUNTED(cl_int, clSetContextDestructorCallback, cl_context, context_callback *, void *) \
    COUNTED(cl_int, clGetGLContextInfoKHR, const cl_context_properties *, cl_gl_context_info, QUERY)

#define QUEUE_FUNCTIONS(COUNTED, CUSTOM) \
    CUSTOM(cl_command_queue, clCreateCommandQueue, cl_context, cl_device_id, \
           cl_command_queue_properties, cl_int *) \
    CUSTOM(cl_command_queue, clCreateCommandQueueWithProperties, cl_context, cl_device_id, \
           const cl_queue_properties *, cl_int *) \
    COUNTED(cl_int, clRetainCommandQueue, cl_command_queue) \
    CUSTOM(cl_int, clReleaseCommandQueue, cl_command_queue) \
    CUSTOM(cl_int, clGetCommandQueueInfo, cl_command_queue, cl_command_queue_info, QUERY) \
    CUSTOM(cl_int, clSetCommandQueueProperty, cl_command_queue, cl_command_queue_properties, \
           cl_bool, cl_command_queue_properties *) \
    COUNTED(cl_int, clSetDefaultDeviceCommandQueue, cl_context, cl_device_id, cl_command_queue) \
    CUSTOM(cl_int, clFlush, cl_command_queue) \
    CUSTOM(cl_int, clFinish, cl_command_queue) \
    CUSTOM(cl_int, clWaitForEvents, cl_uint, const cl_event *) \
    CUSTOM(cl_int, clGetEventInfo, cl_event, cl_event_info, QUERY) \
    CUSTOM(cl_int, clGetEventProfilingInfo, cl_event, cl_profiling_info, QUERY) \
    COUNTED(cl_int, clRetainEvent, cl_event) \
    COUNTED(cl_int, clReleaseEvent, cl_event) \
    COUNTED(cl_int, clSetEventCallback, cl_event, cl_int, event_callback *, void *) \
    COUNTED(cl_event, clCreateUserEvent, cl_context, cl_int *) \
    COUNTED(cl_int, clSetUserEventStatus, cl_event, cl_int) \
    COUNTED(cl_event, clCreateEventFromGLsyncKHR, cl_context, cl_GLsync, cl_int *) \
    COUNTED(cl_event, clCreateEventFromEGLSyncKHR, cl_context, CLeglSyncKHR, CLeglDisplayKHR, \
            cl_int *)

#define MEMORY_FUNCTIONS(COUNTED, CUSTOM) \
    CUSTOM(cl_mem, clCreateBuffer, cl_context, cl_mem_flags, size_t, void *, cl_int *) \
    CUSTOM(cl_mem, clCreateBufferWithProperties, cl_context, const cl_mem_properties *, \
           cl_mem_flags, size_t, void *, cl_int *) \
    CUSTOM(cl_mem, clCreateSubBuffer, cl_mem, cl_mem_flags, cl_buffer_create_type, const void *, \
           cl_int *) \
    CUSTOM(cl_mem, clCreateImage, cl_context, cl_mem_flags, const cl_image_format *, \
           const cl_image_desc *, void *, cl_int *) \
    CUSTOM(cl_mem, clCreateImageWithProperties, cl_context, const cl_mem_properties *, \
           cl_mem_flags, const cl_image_format *, const cl_image_desc *, void *, cl_int *) \
    CUSTOM(cl_mem, clCreateImage2D, cl_context, cl_mem_flags, const cl_image_format *, size_t, \
           size_t, size_t, void *, cl_int *) \
    CUSTOM(cl_mem, clCreateImage3D, cl_context, cl_mem_flags, const cl_image_format *, size_t, \
           size_t, size_t, size_t, size_t, void *, cl_int *) \
    CUSTOM(cl_mem, clCreatePipe, cl_context, cl_mem_flags, cl_uint, cl_uint, \
           const cl_pipe_properties *, cl_int *) \
    CUSTOM(cl_int, clRetainMemObject, cl_mem) \
    CUSTOM(cl_int, clReleaseMemObject, cl_mem) \
    CUSTOM(void *, clSVMAlloc, cl_context, cl_svm_mem_flags, size_t, cl_uint) \
    CUSTOM(void, clSVMFree, cl_context, void *) \
    COUNTED(cl_int, clGetMemObjectInfo, cl_mem, cl_mem_info, QUERY) \
    COUNTED(cl_int, clGetImageInfo, cl_mem, cl_image_info, QUERY) \
    COUNTED(cl_int, clGetPipeInfo, cl_mem, cl_pipe_info, QUERY) \
    COUNTED(cl_int, clGetSupportedImageFormats, cl_context, cl_mem_flags, cl_mem_object_type, \
            cl_uint, cl_image_format *, cl_uint *) \
    COUNTED(cl_int, clSetMemObjectDestructorCallback, cl_mem, memory_callback *, void *) \
    COUNTED(cl_mem, clCreateFromGLBuffer, cl_context, cl_mem_flags, cl_GLuint, cl_int *) \
    COUNTED(cl_mem, clCreateFromGLRenderbuffer, cl_context, cl_mem_flags, cl_GLuint, cl_int *) \
    COUNTED(cl_mem, clCreateFromGLTexture, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, \
            cl_GLuint, cl_int *) \
    COUNTED(cl_mem, clCreateFromGLTexture2D, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, \
            cl_GLuint, cl_int *) \
    COUNTED(cl_mem, clCreateFromGLTexture3D, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, \
            cl_GLuint, cl_int *) \
    COUNTED(cl_mem, clCreateFromEGLImageKHR, cl_context, CLeglDisplayKHR, CLeglImageKHR, \
            cl_mem_flags, const cl_egl_image_properties_khr *, cl_int *) \
    COUNTED(cl_int, clGetGLObjectInfo, cl_mem, cl_gl_object_type *, cl_GLuint *) \
    COUNTED(cl_int, clGetGLTextureInfo, cl_mem, cl_gl_texture_info, QUERY) \
    COUNTED(cl_sampler, clCreateSampler, cl_context, cl_bool, cl_addressing_mode, cl_filter_mode, \
            cl_int *) \
    COUNTED(cl_sampler, clCreateSamplerWithProperties, cl_context, const cl_sampler_properties *, \
            cl_int *) \
    COUNTED(cl_int, clRetainSampler, cl_sampler) \
    COUNTED(cl_int, clReleaseSampler, cl_sampler) \
    COUNTED(cl_int, clGetSamplerInfo, cl_sampler, cl_sampler_info, QUERY)

#define PROGRAM_FUNCTIONS(COUNTED, CUSTOM) \
    CUSTOM(cl_program, clCreateProgramWithSource, cl_context, cl_uint, const char **, \
           const size_t *, cl_int *) \
    CUSTOM(cl_program, clCreateProgramWithBinary, cl_context, cl_uint, const cl_device_id *, \
           const size_t *, const unsigned char **, cl_int *, cl_int *) \
    CUSTOM(cl_program, clCreateProgramWithIL, cl_context, const void *, size_t, cl_int *) \
    CUSTOM(cl_program, clCreateProgramWithBuiltInKernels, cl_context, cl_uint, \
           const cl_device_id *, const char *, cl_int *) \
    CUSTOM(cl_int, clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *, \
           program_callback *, void *) \
    CUSTOM(cl_int, clCompileProgram, cl_program, cl_uint, const cl_device_id *, const char *, \
           cl_uint, const cl_program *, const char **, program_callback *, void *) \
    CUSTOM(cl_program, clLinkProgram, cl_context, cl_uint, const cl_device_id *, const char *, \
           cl_uint, const cl_program *, program_callback *, void *, cl_int *) \
    CUSTOM(cl_int, clRetainProgram, cl_program) \
    CUSTOM(cl_int, clReleaseProgram, cl_program) \
    COUNTED(cl_int, clGetProgramInfo, cl_program, cl_program_info, QUERY) \
    COUNTED(cl_int, clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info, QUERY) \
    COUNTED(cl_int, clSetProgramReleaseCallback, cl_program, program_callback *, void *) \
    COUNTED(cl_int, clSetProgramSpecializationConstant, cl_program, cl_uint, size_t, const void *) \
    CUSTOM(cl_kernel, clCreateKernel, cl_program, const char *, cl_int *) \
    CUSTOM(cl_int, clCreateKernelsInProgram, cl_program, cl_uint, cl_kernel *, cl_uint *) \
    CUSTOM(cl_kernel, clCloneKernel, cl_kernel, cl_int *) \
    CUSTOM(cl_int, clRetainKernel, cl_kernel) \
    CUSTOM(cl_int, clReleaseKernel, cl_kernel) \
    CUSTOM(cl_int, clSetKernelArg, cl_kernel, cl_uint, size_t, const void *) \
    CUSTOM(cl_int, clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *) \
    COUNTED(cl_int, clSetKernelExecInfo, cl_kernel, cl_kernel_exec_info, size_t, const void *) \
    COUNTED(cl_int, clGetKernelInfo, cl_kernel, cl_kernel_info, QUERY) \
    COUNTED(cl_int, clGetKernelArgInfo, cl_kernel, cl_uint, cl_kernel_arg_info, QUERY) \
    COUNTED(cl_int, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_kernel_work_group_info, \
            QUERY) \
    COUNTED(cl_int, clGetKernelSubGroupInfo, cl_kernel, cl_device_id, cl_kernel_sub_group_info, \
            size_t, const void *, QUERY) \
    COUNTED(cl_int, clGetKernelSubGroupInfoKHR, cl_kernel, cl_device_id, cl_kernel_sub_group_info, \
            size_t, const void *, QUERY)

#define RECTANGLE SIZES(origin1), SIZES(origin2), SIZES(region), (size_t, row_pitch1), \
    (size_t, slice_pitch1), (size_t, row_pitch2), (size_t, slice_pitch2)
#define SHARING(COMMAND, name) \
    COMMAND(name, OP_OTHER_COMMAND, false, (void)e, (cl_uint, count), (const cl_mem *, objects))

#define ENQUEUE_FUNCTIONS(CUSTOM, COMMAND) \
    CUSTOM(cl_int, clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, const size_t *, \
           const size_t *, const size_t *, WAIT_LIST) \
    CUSTOM(cl_int, clEnqueueTask, cl_command_queue, cl_kernel, WAIT_LIST) \
    COMMAND(clEnqueueNativeKernel, OP_KERNEL, false, runs_unnamed(e, "(native kernel)"), \
            (native_kernel *, function), (void *, arguments), (size_t, size), (cl_uint, count), \
            (const cl_mem *, objects), (const void **, places)) \
    COMMAND(clEnqueueReadBuffer, OP_READ, blocking, moves(e, buffer, NULL, size), \
            (cl_mem, buffer), (cl_bool, blocking), (size_t, offset), (size_t, size), (void *, to)) \
    COMMAND(clEnqueueWriteBuffer, OP_WRITE, blocking, moves(e, buffer, NULL, size), \
            (cl_mem, buffer), (cl_bool, blocking), (size_t, offset), (size_t, size), \
            (const void *, from)) \
    COMMAND(clEnqueueCopyBuffer, OP_COPY, false, moves(e, to, from, size), (cl_mem, from), \
            (cl_mem, to), (size_t, from_offset), (size_t, to_offset), (size_t, size)) \
    COMMAND(clEnqueueFillBuffer, OP_FILL, false, moves(e, buffer, NULL, size), (cl_mem, buffer), \
            (const void *, pattern), (size_t, pattern_size), (size_t, offset), (size_t, size)) \
    COMMAND(clEnqueueReadBufferRect, OP_READ, blocking, moves(e, buffer, NULL, volume(region)), \
            (cl_mem, buffer), (cl_bool, blocking), RECTANGLE, (void *, to)) \
    COMMAND(clEnqueueWriteBufferRect, OP_WRITE, blocking, moves(e, buffer, NULL, volume(region)), \
            (cl_mem, buffer), (cl_bool, blocking), RECTANGLE, (const void *, from)) \
    COMMAND(clEnqueueCopyBufferRect, OP_COPY, false, moves(e, to, from, volume(region)), \
            (cl_mem, from), (cl_mem, to), RECTANGLE) \
    COMMAND(clEnqueueReadImage, OP_READ, blocking, \
            moves(e, image, NULL, pixels(e, image, region)), (cl_mem, image), (cl_bool, blocking), \
            SIZES(origin), SIZES(region), (size_t, row_pitch), (size_t, slice_pitch), \
            (void *, to)) \
    COMMAND(clEnqueueWriteImage, OP_WRITE, blocking, \
            moves(e, image, NULL, pixels(e, image, region)), (cl_mem, image), (cl_bool, blocking), \
            SIZES(origin), SIZES(region), (size_t, row_pitch), (size_t, slice_pitch), \
            (const void *, from)) \
    COMMAND(clEnqueueFillImage, OP_FILL, false, moves(e, image, NULL, pixels(e, image, region)), \
            (cl_mem, image), (const void *, colour), SIZES(origin), SIZES(region)) \
    COMMAND(clEnqueueCopyImage, OP_COPY, false, moves(e, to, from, pixels(e, from, region)), \
            (cl_mem, from), (cl_mem, to), SIZES(from_origin), SIZES(to_origin), SIZES(region)) \
    COMMAND(clEnqueueCopyImageToBuffer, OP_COPY, false, \
            moves(e, to, from, pixels(e, from, region)), (cl_mem, from), (cl_mem, to), \
            SIZES(origin), SIZES(region), (size_t, offset)) \
    COMMAND(clEnqueueCopyBufferToImage, OP_COPY, false, moves(e, to, from, pixels(e, to, region)), \
            (cl_mem, from), (cl_mem, to), (size_t, offset), SIZES(origin), SIZES(region)) \
    CUSTOM(void *, clEnqueueMapBuffer, cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t, \
           size_t, WAIT_LIST, cl_int *) \
    CUSTOM(void *, clEnqueueMapImage, cl_command_queue, cl_mem, cl_bool, cl_map_flags, \
           const size_t *, const size_t *, size_t *, size_t *, WAIT_LIST, cl_int *) \
    COMMAND(clEnqueueUnmapMemObject, OP_UNMAP, false, \
            moves(e, object, NULL, buffers_take_map(object, mapped)), (cl_mem, object), \
            (void *, mapped)) \
    COMMAND(clEnqueueMigrateMemObjects, OP_MIGRATE, false, migrates(e, count, objects), \
            (cl_uint, count), (const cl_mem *, objects), (cl_mem_migration_flags, flags)) \
    COMMAND(clEnqueueSVMMemcpy, OP_COPY, blocking, moves_at(e, to, from, size), \
            (cl_bool, blocking), (void *, to), (const void *, from), (size_t, size)) \
    COMMAND(clEnqueueSVMMemFill, OP_FILL, false, moves_at(e, to, NULL, size), (void *, to), \
            (const void *, pattern), (size_t, pattern_size), (size_t, size)) \
    COMMAND(clEnqueueSVMMap, OP_MAP, blocking, maps_at(e, at, size), (cl_bool, blocking), \
            (cl_map_flags, flags), (void *, at), (size_t, size)) \
    COMMAND(clEnqueueSVMUnmap, OP_UNMAP, false, moves_at(e, at, NULL, buffers_take_map(NULL, at)), \
            (void *, at)) \
    COMMAND(clEnqueueSVMMigrateMem, OP_MIGRATE, false, migrates_at(e, count, addresses, sizes), \
            (cl_uint, count), (const void **, addresses), SIZES(sizes), \
            (cl_mem_migration_flags, flags)) \
    COMMAND(clEnqueueSVMFree, OP_OTHER_COMMAND, false, frees(callback ? 0 : count, addresses), \
            (cl_uint, count), (void **, addresses), (free_callback *, callback), (void *, data)) \
    SHARING(COMMAND, clEnqueueAcquireGLObjects) \
    SHARING(COMMAND, clEnqueueReleaseGLObjects) \
    SHARING(COMMAND, clEnqueueAcquireEGLObjectsKHR) \
    SHARING(COMMAND, clEnqueueReleaseEGLObjectsKHR) \
    COMMAND(clEnqueueMarkerWithWaitList, OP_MARKER, false, (void)e) \
    COMMAND(clEnqueueBarrierWithWaitList, OP_MARKER, false, (void)e) \
    CUSTOM(cl_int, clEnqueueMarker, cl_command_queue, cl_event *) \
    CUSTOM(cl_int, clEnqueueBarrier, cl_command_queue) \
    CUSTOM(cl_int, clEnqueueWaitForEvents, cl_command_queue, cl_uint, const cl_event *)

/* What the ICD loader exports and dispatches. */
#define CORE_FUNCTIONS(COUNTED, CUSTOM, COMMAND) \
    PLATFORM_FUNCTIONS(COUNTED, CUSTOM) QUEUE_FUNCTIONS(COUNTED, CUSTOM) \
    MEMORY_FUNCTIONS(COUNTED, CUSTOM) PROGRAM_FUNCTIONS(COUNTED, CUSTOM) \
    ENQUEUE_FUNCTIONS(CUSTOM, COMMAND)

/* What a program gets from clGetExtensionFunctionAddress*(). The functions that record into a
 * command buffer are left out: their signatures differ between revisions of the extension. */
#define EXTENSION_FUNCTIONS(COUNTED, CUSTOM, COMMAND) \
    CUSTOM(cl_command_queue, clCreateCommandQueueWithPropertiesKHR, cl_context, cl_device_id, \
           const cl_queue_properties *, cl_int *) \
    CUSTOM(void *, clCreateCommandBufferKHR, cl_uint, const cl_command_queue *, const cl_ulong *, \
           cl_int *) \
    COUNTED(cl_int, clFinalizeCommandBufferKHR, void *) \
    COUNTED(cl_int, clRetainCommandBufferKHR, void *) \
    COUNTED(cl_int, clReleaseCommandBufferKHR, void *) \
    CUSTOM(cl_int, clEnqueueCommandBufferKHR, cl_uint, cl_command_queue *, void *, WAIT_LIST) \
    CUSTOM(void *, clHostMemAllocINTEL, cl_context, const cl_ulong *, size_t, cl_uint, cl_int *) \
    CUSTOM(void *, clDeviceMemAllocINTEL, cl_context, cl_device_id, const cl_ulong *, size_t, \
           cl_uint, cl_int *) \
    CUSTOM(void *, clSharedMemAllocINTEL, cl_context, cl_device_id, const cl_ulong *, size_t, \
           cl_uint, cl_int *) \
    CUSTOM(cl_int, clMemFreeINTEL, cl_context, void *) \
    CUSTOM(cl_int, clMemBlockingFreeINTEL, cl_context, void *) \
    COUNTED(cl_int, clGetMemAllocInfoINTEL, cl_context, const void *, cl_uint, QUERY) \
    CUSTOM(cl_int, clSetKernelArgMemPointerINTEL, cl_kernel, cl_uint, const void *) \
    COMMAND(clEnqueueMemcpyINTEL, OP_COPY, blocking, moves_at(e, to, from, size), \
            (cl_bool, blocking), (void *, to), (const void *, from), (size_t, size)) \
    COMMAND(clEnqueueMemFillINTEL, OP_FILL, false, moves_at(e, to, NULL, size), (void *, to), \
            (const void *, pattern), (size_t, pattern_size), (size_t, size)) \
    COMMAND(clEnqueueMemsetINTEL, OP_FILL, false, moves_at(e, to, NULL, size), (void *, to), \
            (cl_int, value), (size_t, size)) \
    COMMAND(clEnqueueMigrateMemINTEL, OP_MIGRATE, false, moves_at(e, at, NULL, size), \
            (const void *, at), (size_t, size), (cl_mem_migration_flags, flags)) \
    COMMAND(clEnqueueMemAdviseINTEL, OP_OTHER_COMMAND, false, (void)e, (const void *, at), \
            (size_t, size), (cl_uint, advice))

#define ALL_FUNCTIONS(COUNTED, CUSTOM, COMMAND) \
    CORE_FUNCTIONS(COUNTED, CUSTOM, COMMAND) EXTENSION_FUNCTIONS(COUNTED, CUSTOM, COMMAND)
/* clang-format on */

#endif
