/* Programs. A binary and an intermediate language are both just the source. */
#include "tests/sim/sim.h"

#include <pthread.h>

typedef void (*notify_function)(cl_program, void *);

static void append(char **text, const char *more, size_t length) {
    size_t used = *text ? strlen(*text) : 0;
    char *longer = allocate(used + length + 1);
    if (*text) memcpy(longer, *text, used);
    memcpy(longer + used, more, length);
    free(*text);
    *text = longer;
}

static cl_program from_source(cl_context context, cl_uint count, const char **parts,
                              const size_t *lengths, cl_int *status) {
    if (!is(context, KIND_CONTEXT)) return refuse(status, CL_INVALID_CONTEXT);
    if (!count || !parts) return refuse(status, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        if (!parts[i]) return refuse(status, CL_INVALID_VALUE);
    cl_program program = object_new(KIND_PROGRAM, sizeof *program, status);
    context->object.references++;
    program->context = context;
    program->status = CL_BUILD_NONE;
    program->options = allocate(1);
    for (cl_uint i = 0; i < count; i++)
        append(&program->source, parts[i], lengths && lengths[i] ? lengths[i] : strlen(parts[i]));
    return program;
}

static cl_program from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                              const size_t *lengths, const unsigned char **binaries,
                              cl_int *statuses, cl_int *status) {
    for (cl_uint i = 0; statuses && i < count; i++) statuses[i] = CL_SUCCESS;
    return from_source(context, 1, (const char **)binaries, lengths, status);
}

static cl_program from_il(cl_context context, const void *il, size_t length, cl_int *status) {
    return from_source(context, 1, (const char *[]){il}, &length, status);
}

struct build {
    cl_program program;
    notify_function notify;
    void *data;
};

/* A source with an #error line fails to build; that or a #warning line is the log. */
static cl_int finish_build(struct build build) {
    cl_program program = build.program;
    clock_sleep(settings.build_ns);
    bool fails = strstr(program->source, "#error");
    program->definitions = fails ? NULL : definitions_parse(program->source, program->options);
    program->status = fails ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    if (build.notify) build.notify(program, build.data);
    return fails ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static void *build_on_thread(void *data) {
    struct build *build = data;
    finish_build(*build);
    program_release(build->program);
    free(build);
    return NULL;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, notify_function notify, void *data) {
    if (!is(program, KIND_PROGRAM)) return CL_INVALID_PROGRAM;
    if (program->kernels) return CL_INVALID_OPERATION;
    program->options[0] = '\0';
    if (options) append(&program->options, options, strlen(options));
    struct build build = {program, notify, data};
    if (!notify || !settings.builds_on_thread) return finish_build(build);
    program->object.references++;
    pthread_t thread;
    void *copy = memcpy(allocate(sizeof build), &build, sizeof build);
    if (pthread_create(&thread, NULL, build_on_thread, copy) || pthread_detach(thread)) abort();
    return CL_SUCCESS;
}

static cl_program from_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                const char *name, cl_int *status) {
    const char *parts[] = {"kernel void ", name, "(global int *x) {}"};
    cl_program program = from_source(context, 3, parts, NULL, status);
    if (program) build(program, count, devices, NULL, NULL, NULL);
    return program;
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **header_names, notify_function notify, void *data) {
    cl_int status = build(program, count, devices, options, notify, data);
    return status == CL_BUILD_PROGRAM_FAILURE ? CL_COMPILE_PROGRAM_FAILURE : status;
}

static cl_program link_programs(cl_context context, cl_uint count, const cl_device_id *devices,
                                const char *options, cl_uint input_count, const cl_program *inputs,
                                notify_function notify, void *data, cl_int *status) {
    if (!input_count || !inputs) return refuse(status, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < input_count; i++)
        if (!is(inputs[i], KIND_PROGRAM)) return refuse(status, CL_INVALID_PROGRAM);
    cl_program program = from_source(context, 1, (const char *[]){""}, NULL, status);
    if (!program) return NULL;
    for (cl_uint i = 0; i < input_count; i++)
        append(&program->source, inputs[i]->source, strlen(inputs[i]->source));
    build(program, count, devices, options, notify, data);
    return program;
}

static cl_int retain(cl_program program) {
    return object_retain(program, KIND_PROGRAM, CL_INVALID_PROGRAM);
}

void program_release(cl_program program) {
    if (!object_release(&program->object)) return;
    free(program->source);
    free(program->options);
    context_release(program->context);
    object_free(&program->object);
}

static cl_int release(cl_program program) {
    if (!is(program, KIND_PROGRAM)) return CL_INVALID_PROGRAM;
    program_release(program);
    return CL_SUCCESS;
}

static cl_int get_kernel_info(cl_program program, cl_program_info name, QUERY) {
    if (program->status != CL_BUILD_SUCCESS) return CL_INVALID_PROGRAM_EXECUTABLE;
    char *names = allocate(1);
    size_t count = 0;
    for (struct definition *kernel = program->definitions; kernel;
         kernel = kernel->next_in_program) {
        if (count++) append(&names, ";", 1);
        append(&names, kernel->name, strlen(kernel->name));
    }
    cl_int status = name == CL_PROGRAM_NUM_KERNELS ? ANSWER(size_t, count) : ANSWER_TEXT(names);
    free(names);
    return status;
}

static cl_int get_binaries(cl_program program, cl_program_info name, QUERY) {
    size_t count = program->context->device_count, size = strlen(program->source);
    if (value && capacity < count * sizeof(size_t)) return CL_INVALID_VALUE;
    for (size_t i = 0; value && i < count; i++) {
        if (name == CL_PROGRAM_BINARY_SIZES)
            ((size_t *)value)[i] = size;
        else if (((void **)value)[i])
            memcpy(((void **)value)[i], program->source, size);
    }
    if (size_out) *size_out = count * sizeof(size_t);
    return CL_SUCCESS;
}

static cl_int get_info(cl_program program, cl_program_info name, QUERY) {
    if (!is(program, KIND_PROGRAM)) return CL_INVALID_PROGRAM;
    cl_context context = program->context;
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return ANSWER(cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT: return ANSWER(cl_context, context);
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(cl_uint, context->device_count);
    case CL_PROGRAM_DEVICES:
        return ANSWER_BYTES(context->devices, context->device_count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE: return ANSWER_TEXT(program->source);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES: return get_binaries(program, name, capacity, value, size_out);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES: return get_kernel_info(program, name, capacity, value, size_out);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_log(cl_program program, QUERY) {
    const char *line = strstr(program->source, "#error");
    if (!line) line = strstr(program->source, "#warning");
    char *log = allocate(1);
    if (line && program->status != CL_BUILD_NONE) append(&log, line + 1, strcspn(line + 1, "\n"));
    cl_int status = ANSWER_TEXT(log);
    free(log);
    return status;
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             QUERY) {
    if (!is(program, KIND_PROGRAM)) return CL_INVALID_PROGRAM;
    if (!is(device, KIND_DEVICE)) return CL_INVALID_DEVICE;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return ANSWER(cl_build_status, program->status);
    case CL_PROGRAM_BUILD_OPTIONS: return ANSWER_TEXT(program->options);
    case CL_PROGRAM_BUILD_LOG: return get_log(program, capacity, value, size_out);
    case CL_PROGRAM_BINARY_TYPE: return ANSWER(cl_uint, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int set_release_callback(cl_program program, notify_function notify, void *data) {
    return CL_INVALID_OPERATION;
}

static cl_int set_constant(cl_program program, cl_uint id, size_t size, const void *constant) {
    return CL_INVALID_SPEC_ID;
}

void program_install(void) {
    dispatch.clCreateProgramWithSource = from_source;
    dispatch.clCreateProgramWithBinary = from_binary;
    dispatch.clCreateProgramWithIL = from_il;
    dispatch.clCreateProgramWithBuiltInKernels = from_built_in;
    dispatch.clBuildProgram = build;
    dispatch.clCompileProgram = compile;
    dispatch.clLinkProgram = link_programs;
    dispatch.clRetainProgram = retain;
    dispatch.clReleaseProgram = release;
    dispatch.clGetProgramInfo = get_info;
    dispatch.clGetProgramBuildInfo = get_build_info;
    dispatch.clSetProgramReleaseCallback = set_release_callback;
    dispatch.clSetProgramSpecializationConstant = set_constant;
}
