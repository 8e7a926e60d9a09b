/* Contexts and samplers. */
#include "tests/sim/sim.h"

typedef void (*notify_function)(const char *, const void *, size_t, void *);

static cl_context create(const cl_context_properties *list, cl_uint count,
                         const cl_device_id *devices, notify_function notify, void *data,
                         cl_int *status) {
    if (!count || count > MAX_DEVICES || !devices) return refuse(status, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        if (!is(devices[i], KIND_DEVICE)) return refuse(status, CL_INVALID_DEVICE);
    cl_context context = object_new(KIND_CONTEXT, sizeof *context, status);
    context->device_count = count;
    memcpy(context->devices, devices, count * sizeof(cl_device_id));
    return context;
}

static cl_context create_from_type(const cl_context_properties *list, cl_device_type type,
                                   notify_function notify, void *data, cl_int *status) {
    cl_platform_id platform;
    dispatch.clGetPlatformIDs(1, &platform, NULL);
    for (size_t i = 0; list && list[i]; i += 2)
        if (list[i] == CL_CONTEXT_PLATFORM) platform = (cl_platform_id)list[i + 1];
    cl_device_id devices[MAX_DEVICES];
    cl_uint count;
    cl_int error = dispatch.clGetDeviceIDs(platform, type, MAX_DEVICES, devices, &count);
    return error ? refuse(status, error) : create(list, count, devices, notify, data, status);
}

static cl_int retain(cl_context context) {
    return object_retain(context, KIND_CONTEXT, CL_INVALID_CONTEXT);
}

void context_release(cl_context context) {
    if (object_release(&context->object)) object_free(&context->object);
}

static cl_int release(cl_context context) {
    if (!is(context, KIND_CONTEXT)) return CL_INVALID_CONTEXT;
    clock_sleep(settings.release_ns);
    context_release(context);
    return CL_SUCCESS;
}

static cl_int get_info(cl_context context, cl_context_info name, QUERY) {
    if (!is(context, KIND_CONTEXT)) return CL_INVALID_CONTEXT;
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return ANSWER(cl_uint, context->object.references);
    case CL_CONTEXT_NUM_DEVICES: return ANSWER(cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return ANSWER_BYTES(context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES: return ANSWER_BYTES(NULL, 0);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int set_destructor(cl_context context, void (*function)(cl_context, void *), void *data) {
    if (!is(context, KIND_CONTEXT)) return CL_INVALID_CONTEXT;
    if (!function) return CL_INVALID_VALUE;
    object_add_destructor(&context->object, (void (*)(void))function, data);
    return CL_SUCCESS;
}

static cl_sampler create_sampler_with(cl_context context, const cl_sampler_properties *list,
                                      cl_int *status) {
    if (!is(context, KIND_CONTEXT)) return refuse(status, CL_INVALID_CONTEXT);
    return object_new(KIND_SAMPLER, sizeof(struct object), status);
}

static cl_sampler create_sampler(cl_context context, cl_bool normalized,
                                 cl_addressing_mode addressing, cl_filter_mode filter,
                                 cl_int *status) {
    return create_sampler_with(context, NULL, status);
}

static cl_int retain_sampler(cl_sampler sampler) {
    return object_retain(sampler, KIND_SAMPLER, CL_INVALID_SAMPLER);
}

static cl_int release_sampler(cl_sampler sampler) {
    if (!is(sampler, KIND_SAMPLER)) return CL_INVALID_SAMPLER;
    if (object_release((struct object *)sampler)) object_free((struct object *)sampler);
    return CL_SUCCESS;
}

static cl_int get_sampler_info(cl_sampler sampler, cl_sampler_info name, QUERY) {
    if (!is(sampler, KIND_SAMPLER)) return CL_INVALID_SAMPLER;
    if (name != CL_SAMPLER_REFERENCE_COUNT) return CL_INVALID_VALUE;
    return ANSWER(cl_uint, ((struct object *)sampler)->references);
}

void context_install(void) {
    dispatch.clCreateContext = create;
    dispatch.clCreateContextFromType = create_from_type;
    dispatch.clRetainContext = retain;
    dispatch.clReleaseContext = release;
    dispatch.clGetContextInfo = get_info;
    dispatch.clSetContextDestructorCallback = set_destructor;
    dispatch.clCreateSampler = create_sampler;
    dispatch.clCreateSamplerWithProperties = create_sampler_with;
    dispatch.clRetainSampler = retain_sampler;
    dispatch.clReleaseSampler = release_sampler;
    dispatch.clGetSamplerInfo = get_sampler_info;
}
