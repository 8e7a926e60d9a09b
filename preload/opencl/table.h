/* Every OpenCL function that the tracer knows, and what it does for each. rows.h explains the kinds
 * of row. The hooks that the rows name become calls only in wrappers.c. */
#pragma once

#include "preload/opencl/dispatch.h"
#include "preload/opencl/events.h"
#include "preload/opencl/rows.h"

typedef void error_callback(const char *, const void *, size_t, void *);
typedef void context_callback(cl_context, void *);
typedef void memory_callback(cl_mem, void *);
typedef void program_callback(cl_program, void *);
typedef void free_callback(cl_command_queue, cl_uint, void **, void *);
typedef void native_kernel(void *);

/* clang-format off */
#define QUERY size_t, void *, size_t *
#define ANSWER (size_t, capacity), (void *, value), (size_t *, size_out)
#define CONTEXT (cl_context, context)
#define DEVICE (cl_device_id, device)
#define DEVICES (cl_uint, device_count), (const cl_device_id *, devices)
#define PROPERTIES (const cl_ulong *, properties)
#define CALLBACK(type) (type *, callback), (void *, data)
#define EVENT_LIST (cl_uint, count), (const cl_event *, events)
#define SIZES(name) (const size_t *, name)

/* A retain counts even in a call that is not traced, or the tracer's object could go too early. */
#define RETAIN(name, type, count) \
    ROW(cl_int, name, OP_COUNTED, count, REAL(handle), result, , (type, handle))

#define GET_EXTENSION(function, platform, ...) \
    WRAPPED(void *, function, OP_COUNTED, , CL_SUCCESS, \
            result = wrap_extension(c, platform, name, result), __VA_ARGS__)

#define PLATFORM_FUNCTIONS \
    COUNTED(cl_int, clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *) \
    COUNTED(cl_int, clGetPlatformInfo, cl_platform_id, cl_platform_info, QUERY) \
    COUNTED(cl_int, clUnloadPlatformCompiler, cl_platform_id) \
    COUNTED(cl_int, clUnloadCompiler) \
    GET_EXTENSION(clGetExtensionFunctionAddress, NULL, (const char *, name)) \
    GET_EXTENSION(clGetExtensionFunctionAddressForPlatform, platform, (cl_platform_id, platform), \
                  (const char *, name)) \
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
    CREATOR(cl_context, clCreateContext, OP_CREATE, , (const cl_context_properties *, properties), \
            DEVICES, CALLBACK(error_callback)) \
    CREATOR(cl_context, clCreateContextFromType, OP_CREATE, , \
            (const cl_context_properties *, properties), (cl_device_type, device_type), \
            CALLBACK(error_callback)) \
    COUNTED(cl_int, clRetainContext, cl_context) \
    CALL(clReleaseContext, OP_DESTROY, read_context(context), , CONTEXT) \
    COUNTED(cl_int, clGetContextInfo, cl_context, cl_context_info, QUERY) \
    COUNTED(cl_int, clSetContextDestructorCallback, cl_context, context_callback *, void *) \
    COUNTED(cl_int, clGetGLContextInfoKHR, const cl_context_properties *, cl_gl_context_info, QUERY)

/* `field` is the parameter that has the properties, and its place in a struct queue_request. */
#define CREATE_QUEUE(name, type, field, is_list) \
    ROW(cl_command_queue, name, OP_CREATE, \
        NEED_ERRCODE; \
        struct queue_request request = ((struct queue_request){context, device, is_list, \
                                                               .field = field}); \
        if (traced) profiling_force(&request), \
        profiling_create_queue(c, &request, errcode), *errcode, \
        profiling_queue_created(c, &request, result), CONTEXT, DEVICE, (type, field), ERRCODE)

/* These order a queue's work but can have no event, so they are recorded as host calls. */
#define QUEUE_CALL(name, op, after, ...) \
    CALL(name, op, , c->queue_id = queue_id(queues_find(queue)); after, \
         QUEUE __VA_OPT__(,) __VA_ARGS__)

#define QUEUE_FUNCTIONS \
    CREATE_QUEUE(clCreateCommandQueue, cl_command_queue_properties, flags, false) \
    CREATE_QUEUE(clCreateCommandQueueWithProperties, const cl_queue_properties *, list, true) \
    RETAIN(clRetainCommandQueue, cl_command_queue, queue_retain(queues_find(handle))) \
    CALL(clReleaseCommandQueue, OP_DESTROY, queue_release_begin(c, queue), queue_release_end(c), \
         QUEUE) \
    ROW(cl_int, clGetCommandQueueInfo, OP_COUNTED, , \
        profiling_get_queue_info(c->next, queue, name, capacity, value, size_out), result, , \
        QUEUE, (cl_command_queue_info, name), ANSWER) \
    ROW(cl_int, clSetCommandQueueProperty, OP_COUNTED, , \
        profiling_set_queue_property(c->next, queue, flags, enable, old), result, , QUEUE, \
        (cl_command_queue_properties, flags), (cl_bool, enable), \
        (cl_command_queue_properties *, old)) \
    COUNTED(cl_int, clSetDefaultDeviceCommandQueue, cl_context, cl_device_id, cl_command_queue) \
    QUEUE_CALL(clFlush, OP_FLUSH, ) \
    QUEUE_CALL(clEnqueueBarrier, OP_OTHER_CALL, ) \
    QUEUE_CALL(clEnqueueWaitForEvents, OP_OTHER_CALL, \
               if (!status) events_record_list(&c->call, count, events), EVENT_LIST) \
    CALL(clFinish, OP_WAIT, finish_begin(c, queue), finish_end(c), QUEUE) \
    CALL(clWaitForEvents, OP_WAIT, wait_begin(count, events), wait_end(c, status, count, events), \
         EVENT_LIST) \
    CALL(clGetEventInfo, OP_COUNTED, \
         if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) watch_begin(event), \
         if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) \
             poll_end(c, &function, event, status, value), \
         (cl_event, event), (cl_event_info, name), ANSWER) \
    /* This is decided first, since the driver would fill in the program's variable. */ \
    ROW(cl_int, clGetEventProfilingInfo, OP_COUNTED, \
        bool hidden = profiling_hides_stamps(c->next, event), \
        hidden ? CL_PROFILING_INFO_NOT_AVAILABLE : REAL(event, name, capacity, value, size_out), \
        result, , (cl_event, event), (cl_profiling_info, name), ANSWER) \
    COUNTED(cl_int, clRetainEvent, cl_event) \
    CALL(clReleaseEvent, OP_COUNTED, watch_releasing_event(c->next, event), , (cl_event, event)) \
    ROW(cl_int, clSetEventCallback, OP_COUNTED, , \
        events_set_callback(c, traced, event, when, callback, data), result, , (cl_event, event), \
        (cl_int, when), CALLBACK(event_callback)) \
    WRAPPED(cl_event, clCreateUserEvent, OP_COUNTED, , !result, \
            if (result) events_name_user_event(result), CONTEXT, ERRCODE) \
    CALL(clSetUserEventStatus, OP_COUNTED, events_record_set(&c->call, event), , \
         (cl_event, event), (cl_int, outcome)) \
    COUNTED(cl_event, clCreateEventFromGLsyncKHR, cl_context, cl_GLsync, cl_int *) \
    COUNTED(cl_event, clCreateEventFromEGLSyncKHR, cl_context, CLeglSyncKHR, CLeglDisplayKHR, \
            cl_int *)

#define FLAGS (cl_mem_flags, flags)
#define FORMAT (const cl_image_format *, format)
#define SIZE (size_t, size)
#define HOST (void *, host)
#define CREATE_MEMORY(name, after, ...) CREATOR(cl_mem, name, OP_ALLOCATE, after, __VA_ARGS__)
#define CREATE_BUFFER(name, ...) \
    CREATE_MEMORY(name, buffer_created(c, result, BUFFER_PLAIN, size), __VA_ARGS__, FLAGS, SIZE, \
                  HOST)
/* It gives no reason for a failure. */
#define SVM_ALLOCATE(name) \
    WRAPPED(void *, name, OP_ALLOCATE, , result ? 0 : CL_MEM_OBJECT_ALLOCATION_FAILURE, \
            if (result) buffer_created(c, result, BUFFER_SVM, size), CONTEXT, \
            (cl_svm_mem_flags, flags), SIZE, (cl_uint, alignment))
#define SVM_FREE(name) \
    ROW(void, name, OP_FREE, if (traced) buffer_releasing(c, address), \
        (REAL(context, address), CL_SUCCESS), result, , CONTEXT, (void *, address))

#define MEMORY_FUNCTIONS \
    CREATE_BUFFER(clCreateBuffer, CONTEXT) \
    CREATE_BUFFER(clCreateBufferWithProperties, CONTEXT, PROPERTIES) \
    CREATE_MEMORY(clCreateSubBuffer, sub_buffer_created(c, result, parent, region), \
                  (cl_mem, parent), FLAGS, (cl_buffer_create_type, kind), (const void *, region)) \
    CREATE_MEMORY(clCreateImage, image_created(c, result, shape), CONTEXT, FLAGS, FORMAT, \
                  (const cl_image_desc *, shape), HOST) \
    CREATE_MEMORY(clCreateImageWithProperties, image_created(c, result, shape), CONTEXT, \
                  PROPERTIES, FLAGS, FORMAT, (const cl_image_desc *, shape), HOST) \
    CREATE_MEMORY(clCreateImage2D, image_created(c, result, NULL), CONTEXT, FLAGS, FORMAT, \
                  (size_t, width), (size_t, height), (size_t, row_pitch), HOST) \
    CREATE_MEMORY(clCreateImage3D, image_created(c, result, NULL), CONTEXT, FLAGS, FORMAT, \
                  (size_t, width), (size_t, height), (size_t, depth), (size_t, row_pitch), \
                  (size_t, slice_pitch), HOST) \
    CREATE_MEMORY(clCreatePipe, pipe_created(c, result), CONTEXT, FLAGS, (cl_uint, packet_size), \
                  (cl_uint, packets), (const cl_pipe_properties *, properties)) \
    CALL(clRetainMemObject, OP_COUNTED, , if (!status) buffers_retain(memory), (cl_mem, memory)) \
    CALL(clReleaseMemObject, OP_FREE, buffer_releasing(c, memory), , (cl_mem, memory)) \
    SVM_ALLOCATE(clSVMAlloc) \
    SVM_FREE(clSVMFree) \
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
    CREATOR(cl_sampler, clCreateSampler, OP_COUNTED, CAPTURE(sampler_made, result), CONTEXT, \
            (cl_bool, normalized), (cl_addressing_mode, addressing), (cl_filter_mode, filter)) \
    CREATOR(cl_sampler, clCreateSamplerWithProperties, OP_COUNTED, CAPTURE(sampler_made, result), \
            CONTEXT, PROPERTIES) \
    RETAIN(clRetainSampler, cl_sampler, handles_retain(HANDLE_SAMPLER, handle)) \
    CALL(clReleaseSampler, OP_COUNTED, handles_release(HANDLE_SAMPLER, sampler), , \
         (cl_sampler, sampler)) \
    COUNTED(cl_int, clGetSamplerInfo, cl_sampler, cl_sampler_info, QUERY)

#define PROGRAM (cl_program, program)
#define OPTIONS (const char *, options)
#define KERNEL (cl_kernel, kernel)
#define CREATE_PROGRAM(name, after, ...) \
    CREATOR(cl_program, name, OP_CREATE, after, CONTEXT, __VA_ARGS__)
#define BUILD(name, header_count, headers, names, ...) \
    ROW(cl_int, name, OP_BUILD, \
        struct build build = {0}; \
        if (traced) build = program_build_begin(c, program, options, callback), \
        REAL(ARGUMENTS(__VA_ARGS__)), result, \
        if (!status) \
            CAPTURE(program_built, c->next, program, options, header_count, headers, names); \
        program_build_end(c, program, build, status), __VA_ARGS__)
/* A link that fails can still return a program, which has the log. */
#define LINK(...) \
    ROW(cl_program, clLinkProgram, OP_BUILD, \
        NEED_ERRCODE; struct link link = {0}; \
        if (traced) link = program_link_begin(count, inputs), \
        REAL(ARGUMENTS(__VA_ARGS__)), *errcode, \
        if (result) program_link_end(c, result, &link, options, callback); \
        if (!status && !callback) CAPTURE(program_linked, result, options, count, inputs), \
        __VA_ARGS__)
#define SET_ADDRESS(name, copier) \
    CALL(name, OP_COUNTED, , \
         if (!status) kernel_set_argument(kernel, index, sizeof address, &address, #copier), \
         KERNEL, (cl_uint, index), (const void *, address))

#define PROGRAM_FUNCTIONS \
    CREATE_PROGRAM(clCreateProgramWithSource, \
                   program_from_source(c, result, count, pieces, sizes), (cl_uint, count), \
                   (const char **, pieces), SIZES(sizes)) \
    CREATE_PROGRAM(clCreateProgramWithBinary, \
                   program_from_bytes(c, result, PROGRAM_BINARY, binaries[0], sizes[0]), DEVICES, \
                   SIZES(sizes), (const unsigned char **, binaries), (cl_int *, statuses)) \
    CREATE_PROGRAM(clCreateProgramWithIL, program_from_bytes(c, result, PROGRAM_IL, code, size), \
                   (const void *, code), SIZE) \
    CREATE_PROGRAM(clCreateProgramWithBuiltInKernels, \
                   program_from_bytes(c, result, PROGRAM_BUILT_IN, names, strlen(names)), DEVICES, \
                   (const char *, names)) \
    BUILD(clBuildProgram, 0, NULL, NULL, PROGRAM, DEVICES, OPTIONS, CALLBACK(program_callback)) \
    BUILD(clCompileProgram, count, headers, names, PROGRAM, DEVICES, OPTIONS, (cl_uint, count), \
          (const cl_program *, headers), (const char **, names), CALLBACK(program_callback)) \
    LINK(CONTEXT, DEVICES, OPTIONS, (cl_uint, count), (const cl_program *, inputs), \
         CALLBACK(program_callback), ERRCODE) \
    RETAIN(clRetainProgram, cl_program, handles_retain(HANDLE_PROGRAM, handle)) \
    CALL(clReleaseProgram, OP_COUNTED, program_releasing(program), , PROGRAM) \
    COUNTED(cl_int, clGetProgramInfo, cl_program, cl_program_info, QUERY) \
    COUNTED(cl_int, clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info, QUERY) \
    COUNTED(cl_int, clSetProgramReleaseCallback, cl_program, program_callback *, void *) \
    CALL(clSetProgramSpecializationConstant, OP_COUNTED, , \
         if (!status) CAPTURE(program_specialized), PROGRAM, (cl_uint, id), SIZE, \
         (const void *, value)) \
    CREATOR(cl_kernel, clCreateKernel, OP_COUNTED, kernel_add_named(result, program, name), \
            PROGRAM, (const char *, name)) \
    ROW(cl_int, clCreateKernelsInProgram, OP_COUNTED, \
        cl_uint own_count = 0; if (kernels && !count) count = &own_count, \
        REAL(program, capacity, kernels, count), result, \
        for (cl_uint i = 0; !status && kernels && i < MIN(*count, capacity); i++) \
            kernel_add(c, kernels[i]), \
        PROGRAM, (cl_uint, capacity), (cl_kernel *, kernels), (cl_uint *, count)) \
    CREATOR(cl_kernel, clCloneKernel, OP_COUNTED, kernel_add_clone(c, result, kernel), KERNEL) \
    RETAIN(clRetainKernel, cl_kernel, handles_retain(HANDLE_KERNEL, handle)) \
    CALL(clReleaseKernel, OP_COUNTED, handles_release(HANDLE_KERNEL, kernel), , KERNEL) \
    CALL(clSetKernelArg, OP_COUNTED, , \
         if (!status) kernel_set_argument(kernel, index, size, value, NULL), KERNEL, \
         (cl_uint, index), SIZE, (const void *, value)) \
    SET_ADDRESS(clSetKernelArgSVMPointer, clEnqueueSVMMemcpy) \
    CALL(clSetKernelExecInfo, OP_COUNTED, , \
         if (!status) CAPTURE(exec_info_set, kernel, name, size), KERNEL, \
         (cl_kernel_exec_info, name), SIZE, (const void *, value)) \
    COUNTED(cl_int, clGetKernelInfo, cl_kernel, cl_kernel_info, QUERY) \
    COUNTED(cl_int, clGetKernelArgInfo, cl_kernel, cl_uint, cl_kernel_arg_info, QUERY) \
    COUNTED(cl_int, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_kernel_work_group_info, \
            QUERY) \
    COUNTED(cl_int, clGetKernelSubGroupInfo, cl_kernel, cl_device_id, cl_kernel_sub_group_info, \
            size_t, const void *, QUERY) \
    COUNTED(cl_int, clGetKernelSubGroupInfoKHR, cl_kernel, cl_device_id, cl_kernel_sub_group_info, \
            size_t, const void *, QUERY)

#define BLOCKING (cl_bool, blocking)
#define MAY_BLOCK c->call.site.blocking = blocking != CL_FALSE
#define AT (void *, at)
#define OFFSET (size_t, offset)
#define PATTERN (const void *, pattern), (size_t, pattern_size)
#define REGION SIZES(origin), SIZES(region)
#define PITCHES (size_t, row_pitch), (size_t, slice_pitch)
#define RECTANGLE SIZES(first_origin), REGION, (size_t, first_row_pitch), \
    (size_t, first_slice_pitch), PITCHES
#define OBJECT (cl_mem, object)
#define PIXELS(image) image_bytes(c, image, region)
#define LAUNCH(name, range, ...) \
    COMMAND(name, OP_KERNEL, launch_begin(c, kernel, range, event); \
            launch_capture(c, kernel, range, &wait_count, &waits, &event), \
            launch_accepted(c, kernel, range), __VA_ARGS__)
#define READ_OR_WRITE(name, op, bytes, ...) \
    COMMAND(name, op, MAY_BLOCK; touches(c, object, NULL), moves(c, bytes), OBJECT, BLOCKING, \
            __VA_ARGS__)
#define COPY(name, bytes, ...) \
    COMMAND(name, OP_COPY, touches(c, to, from), moves(c, bytes), (cl_mem, from), (cl_mem, to), \
            __VA_ARGS__)
#define ON_OBJECT(name, op, bytes, ...) \
    COMMAND(name, op, touches(c, object, NULL), moves(c, bytes), OBJECT, __VA_ARGS__)
#define MAP(name, bytes, ...) \
    ENQUEUE(void *, name, OP_MAP, queue, NEED_ERRCODE; MAY_BLOCK; touches(c, object, NULL), \
            *errcode, mapped(c, object, result, flags, bytes), QUEUE, OBJECT, BLOCKING, \
            (cl_map_flags, flags), __VA_ARGS__, EVENTS, ERRCODE)
#define MIGRATE(name) \
    COMMAND(name, OP_MIGRATE, , migrated(c, count, objects, flags), (cl_uint, count), \
            (const cl_mem *, objects), (cl_mem_migration_flags, flags))
#define SHARING(name) \
    COMMAND(name, OP_OTHER_COMMAND, , , (cl_uint, count), (const cl_mem *, objects))
#define SVM_COPY(name) \
    COMMAND(name, OP_COPY, MAY_BLOCK; svm_touches(c, to, from), moves(c, size), BLOCKING, \
            (void *, to), (const void *, from), SIZE)
#define SVM_FILL(name, ...) \
    COMMAND(name, OP_FILL, svm_touches(c, at, NULL), moves(c, size), AT, __VA_ARGS__, SIZE)
#define SVM_MAP(name) \
    COMMAND(name, OP_MAP, MAY_BLOCK; svm_touches(c, at, NULL), mapped(c, NULL, at, flags, size), \
            BLOCKING, (cl_map_flags, flags), AT, SIZE)
#define SVM_UNMAP(name) \
    COMMAND(name, OP_UNMAP, svm_touches(c, at, NULL), moves(c, buffers_take_map(NULL, at)), AT)
/* With a callback, it is the program that frees them. */
#define SVM_ENQUEUE_FREE(name) \
    COMMAND(name, OP_OTHER_COMMAND, , \
            for (cl_uint i = 0; !callback && i < count; i++) buffers_release(addresses[i]), \
            (cl_uint, count), (void **, addresses), CALLBACK(free_callback))

#define ENQUEUE_FUNCTIONS \
    LAUNCH(clEnqueueNDRangeKernel, ((struct ndrange){dimensions, global, local, offset}), KERNEL, \
           (cl_uint, dimensions), SIZES(offset), SIZES(global), SIZES(local)) \
    LAUNCH(clEnqueueTask, ((struct ndrange){1, &(size_t){1}, &(size_t){1}, NULL}), KERNEL) \
    COMMAND(clEnqueueNativeKernel, OP_KERNEL, , \
            c->call.site.kernel = kernel_define(NULL, "(native kernel)"), (native_kernel *, code), \
            (void *, arguments), SIZE, (cl_uint, count), (const cl_mem *, objects), \
            (const void **, places)) \
    READ_OR_WRITE(clEnqueueReadBuffer, OP_READ, size, OFFSET, SIZE, (void *, to)) \
    READ_OR_WRITE(clEnqueueWriteBuffer, OP_WRITE, size, OFFSET, SIZE, (const void *, from)) \
    COPY(clEnqueueCopyBuffer, size, (size_t, from_offset), OFFSET, SIZE) \
    ON_OBJECT(clEnqueueFillBuffer, OP_FILL, size, PATTERN, OFFSET, SIZE) \
    READ_OR_WRITE(clEnqueueReadBufferRect, OP_READ, rect_bytes(region), RECTANGLE, (void *, to)) \
    READ_OR_WRITE(clEnqueueWriteBufferRect, OP_WRITE, rect_bytes(region), RECTANGLE, \
                  (const void *, from)) \
    COPY(clEnqueueCopyBufferRect, rect_bytes(region), RECTANGLE) \
    READ_OR_WRITE(clEnqueueReadImage, OP_READ, PIXELS(object), REGION, PITCHES, (void *, to)) \
    READ_OR_WRITE(clEnqueueWriteImage, OP_WRITE, PIXELS(object), REGION, PITCHES, \
                  (const void *, from)) \
    ON_OBJECT(clEnqueueFillImage, OP_FILL, PIXELS(object), (const void *, colour), REGION) \
    COPY(clEnqueueCopyImage, PIXELS(from), SIZES(from_origin), REGION) \
    COPY(clEnqueueCopyImageToBuffer, PIXELS(from), REGION, OFFSET) \
    COPY(clEnqueueCopyBufferToImage, PIXELS(to), OFFSET, REGION) \
    MAP(clEnqueueMapBuffer, size, OFFSET, SIZE) \
    MAP(clEnqueueMapImage, PIXELS(object), REGION, (size_t *, row_pitch), (size_t *, slice_pitch)) \
    ON_OBJECT(clEnqueueUnmapMemObject, OP_UNMAP, buffers_take_map(object, at), AT) \
    MIGRATE(clEnqueueMigrateMemObjects) \
    SVM_COPY(clEnqueueSVMMemcpy) \
    SVM_FILL(clEnqueueSVMMemFill, PATTERN) \
    SVM_MAP(clEnqueueSVMMap) \
    SVM_UNMAP(clEnqueueSVMUnmap) \
    COMMAND(clEnqueueSVMMigrateMem, OP_MIGRATE, , svm_migrated(c, count, addresses, sizes, flags), \
            (cl_uint, count), (const void **, addresses), SIZES(sizes), \
            (cl_mem_migration_flags, flags)) \
    SVM_ENQUEUE_FREE(clEnqueueSVMFree) \
    SHARING(clEnqueueAcquireGLObjects) \
    SHARING(clEnqueueReleaseGLObjects) \
    SHARING(clEnqueueAcquireEGLObjectsKHR) \
    SHARING(clEnqueueReleaseEGLObjectsKHR) \
    COMMAND(clEnqueueMarkerWithWaitList, OP_MARKER, , ) \
    COMMAND(clEnqueueBarrierWithWaitList, OP_MARKER, , ) \
    /* Without an event it must fail, as it would have (OpenCL API 5.12). */ \
    ENQUEUE_ALONE(cl_int, clEnqueueMarker, OP_MARKER, queue, \
                  if (!event) c->command.record.state = COMMAND_UNTIMED, result, , QUEUE, \
                  (cl_event *, event))

/* What the ICD loader exports and dispatches. */
#define CORE_FUNCTIONS \
    PLATFORM_FUNCTIONS QUEUE_FUNCTIONS MEMORY_FUNCTIONS PROGRAM_FUNCTIONS ENQUEUE_FUNCTIONS

#define COMMANDS (void *, commands)
#define TARGETS (cl_uint, count), (const cl_command_queue *, targets)

/* Of the functions that record into a buffer, only that for kernels is wrapped. */
#define COMMAND_BUFFER_FUNCTIONS \
    CREATOR(void *, clCreateCommandBufferKHR, OP_COUNTED, \
            command_buffer_created(result, count ? targets[0] : NULL, NULL), TARGETS, PROPERTIES) \
    CREATOR(void *, clRemapCommandBufferKHR, OP_COUNTED, \
            command_buffer_created(result, count ? targets[0] : NULL, commands), COMMANDS, \
            (cl_bool, automatic), TARGETS, (cl_uint, handle_count), (void *const *, handles), \
            (void **, new_handles)) \
    CALL(clCommandNDRangeKernelKHR, OP_COUNTED, , \
         if (!status) command_buffer_add(c, commands, kernel), COMMANDS, QUEUE, PROPERTIES, \
         KERNEL, (cl_uint, dimensions), SIZES(offset), SIZES(global), SIZES(local), \
         (cl_uint, point_count), (const cl_uint *, points), (cl_uint *, point), (void **, handle)) \
    COUNTED(cl_int, clFinalizeCommandBufferKHR, void *) \
    RETAIN(clRetainCommandBufferKHR, void *, handles_retain(HANDLE_COMMAND_BUFFER, handle)) \
    CALL(clReleaseCommandBufferKHR, OP_COUNTED, command_buffer_releasing(commands), , COMMANDS) \
    /* A command buffer goes to the queue that it was made for, unless this names another. */ \
    ENQUEUE(cl_int, clEnqueueCommandBufferKHR, OP_KERNEL, \
            count && targets ? targets[0] : command_buffer_queue(commands), , result, \
            c->call.site.kernel = command_buffer_kernel(commands), TARGETS, COMMANDS, EVENTS)

#define USM_ALLOCATE(name, after, ...) \
    CREATOR(void *, name, OP_ALLOCATE, after, __VA_ARGS__, PROPERTIES, SIZE, (cl_uint, alignment))
#define USM_ALLOCATE_FOR_DEVICE(name) \
    USM_ALLOCATE(name, buffer_created(c, result, BUFFER_USM, size), CONTEXT, DEVICE)
#define FREE(name, ...) CALL(name, OP_FREE, buffer_releasing(c, at), , __VA_ARGS__, AT)

#define MEMORY_EXTENSION_FUNCTIONS \
    CREATE_BUFFER(clCreateBufferWithPropertiesINTEL, CONTEXT, PROPERTIES) \
    MIGRATE(clEnqueueMigrateMemObjectEXT) \
    USM_ALLOCATE(clHostMemAllocINTEL, host_usm_created(c, result, size), CONTEXT) \
    USM_ALLOCATE_FOR_DEVICE(clDeviceMemAllocINTEL) \
    USM_ALLOCATE_FOR_DEVICE(clSharedMemAllocINTEL) \
    FREE(clMemFreeINTEL, CONTEXT) \
    FREE(clMemBlockingFreeINTEL, CONTEXT) \
    COUNTED(cl_int, clGetMemAllocInfoINTEL, cl_context, const void *, cl_uint, QUERY) \
    SET_ADDRESS(clSetKernelArgMemPointerINTEL, clEnqueueMemcpyINTEL) \
    SVM_COPY(clEnqueueMemcpyINTEL) \
    SVM_FILL(clEnqueueMemFillINTEL, PATTERN) \
    SVM_FILL(clEnqueueMemsetINTEL, (cl_int, value)) \
    COMMAND(clEnqueueMigrateMemINTEL, OP_MIGRATE, , \
            if (size) svm_migrated(c, 1, &at, &size, flags), (const void *, at), SIZE, \
            (cl_mem_migration_flags, flags)) \
    COMMAND(clEnqueueMemAdviseINTEL, OP_OTHER_COMMAND, , , (const void *, at), SIZE, \
            (cl_uint, advice)) \
    CREATOR(void *, clSVMAllocWithPropertiesKHR, OP_ALLOCATE, \
            typed_svm_created(c, result, context, svm_type, size), CONTEXT, PROPERTIES, \
            (cl_uint, svm_type), SIZE) \
    FREE(clSVMFreeWithPropertiesKHR, CONTEXT, PROPERTIES, (cl_bitfield, flags)) \
    SVM_ALLOCATE(clSVMAllocARM) \
    SVM_FREE(clSVMFreeARM) \
    SET_ADDRESS(clSetKernelArgSVMPointerARM, clEnqueueSVMMemcpyARM) \
    SVM_COPY(clEnqueueSVMMemcpyARM) \
    SVM_FILL(clEnqueueSVMMemFillARM, PATTERN) \
    SVM_MAP(clEnqueueSVMMapARM) \
    SVM_UNMAP(clEnqueueSVMUnmapARM) \
    SVM_ENQUEUE_FREE(clEnqueueSVMFreeARM)

/* Like a marker, it only orders the device's work. */
#define SEMAPHORES(name) \
    COMMAND(name, OP_MARKER, , , (cl_uint, count), (void *const *, semaphores), \
            (const cl_ulong *, payloads))

/* What a program gets from clGetExtensionFunctionAddress*(). revisions.c has those that are wrapped
 * only in some revisions of their extension. */
#define EXTENSION_FUNCTIONS \
    CREATE_QUEUE(clCreateCommandQueueWithPropertiesKHR, const cl_queue_properties *, list, true) \
    COMMAND_BUFFER_FUNCTIONS \
    MEMORY_EXTENSION_FUNCTIONS \
    SEMAPHORES(clEnqueueWaitSemaphoresKHR) \
    SEMAPHORES(clEnqueueSignalSemaphoresKHR) \
    SHARING(clEnqueueAcquireExternalMemObjectsKHR) \
    SHARING(clEnqueueReleaseExternalMemObjectsKHR) \
    SHARING(clEnqueueAcquireVA_APIMediaSurfacesINTEL) \
    SHARING(clEnqueueReleaseVA_APIMediaSurfacesINTEL)
/* clang-format on */
