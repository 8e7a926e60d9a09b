#include "preload/opencl/programs.h"

#include "format/hash.h"
#include "preload/definitions.h"
#include "preload/opencl/api.h"
#include "preload/opencl/devices.h"
#include "preload/opencl/handles.h"

#include <stdlib.h>

enum { MAX_LOGGED_DEVICES = 16 };

struct program {
    struct counted counted;
    struct program_record content; /* without id and options */
    _Atomic uint32_t id;
};

uint32_t program_id(cl_program program) {
    const struct program *known = handles_find(HANDLE_PROGRAM, program);
    return known ? known->id : 0;
}

static uint32_t define_program(struct program_record content, const char *options) {
    content.options = string_of(options);
    return define(&(struct record){.kind = RECORD_PROGRAM, .program = content});
}

static uint32_t add(cl_program handle, struct program_record content, const char *options) {
    uint32_t id = define_program(content, options);
    struct program *program = malloc(sizeof *program);
    if (!program) return id;
    *program = (struct program){.content = content, .id = id};
    handles_add(HANDLE_PROGRAM, handle, &program->counted);
    return id;
}

static size_t piece_size(const char **pieces, const size_t *sizes, cl_uint index) {
    return sizes && sizes[index] ? sizes[index] : strlen(pieces[index]);
}

static struct program_record from_source(cl_uint count, const char **pieces, const size_t *sizes) {
    struct program_record content = {.origin = PROGRAM_SOURCE};
    size_t size = 0;
    for (cl_uint i = 0; i < count; i++) size += piece_size(pieces, sizes, i);
    char *text = malloc(size + 1), *end = text;
    if (!text) return content;
    for (cl_uint i = 0; i < count; i++) end = mempcpy(end, pieces[i], piece_size(pieces, sizes, i));
    while (end > text && !end[-1]) end--; /* programs often count the terminator in */
    content.content_hash = hash_bytes(0, text, end - text);
    if (tracer.settings.sources) content.source = define_text(text, end - text);
    free(text);
    return content;
}

static struct program_record from_bytes(enum program_origin origin, const void *bytes,
                                        size_t size) {
    return (struct program_record){.origin = origin, .content_hash = hash_bytes(0, bytes, size)};
}

static void made(struct call *call, uint32_t id, cl_int status) {
    call->site.program = id;
    recorded_end(call, 0, status, 0);
}

/* `content` is evaluated only after success. */
#define PROGRAM_FROM(name, content, ...)                                                           \
    CREATOR(cl_program, name, OP_CREATE,                                                           \
            made(&call, object ? add(object, content, NULL) : 0, *status), (cl_context, context),  \
            __VA_ARGS__)

/* clang-format off */
PROGRAM_FROM(clCreateProgramWithSource, from_source(count, pieces, sizes), (cl_uint, count),
             (const char **, pieces), (const size_t *, sizes))
PROGRAM_FROM(clCreateProgramWithBinary, from_bytes(PROGRAM_BINARY, binaries[0], sizes[0]),
             (cl_uint, count), (const cl_device_id *, devices), (const size_t *, sizes),
             (const unsigned char **, binaries), (cl_int *, statuses))
PROGRAM_FROM(clCreateProgramWithIL, from_bytes(PROGRAM_IL, code, size), (const void *, code),
             (size_t, size))
PROGRAM_FROM(clCreateProgramWithBuiltInKernels, from_bytes(PROGRAM_BUILT_IN, names, strlen(names)),
             (cl_uint, count), (const cl_device_id *, devices), (const char *, names))
/* clang-format on */

static void store_logs(const struct opencl_route *route, cl_program program, uint32_t id) {
    cl_device_id devices[MAX_LOGGED_DEVICES];
    size_t bytes = 0;
    if (!tracer.settings.sources ||
        NEXT(route, clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &bytes))
        return;
    for (size_t i = 0; i < bytes / sizeof(cl_device_id) && i < MAX_LOGGED_DEVICES; i++) {
        char *log =
            QUERY_TEXT(route, clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BUILD_LOG);
        uint32_t text = log && log[strspn(log, " \t\r\n")] ? define_text(log, strlen(log)) : 0;
        free(log);
        if (text)
            define(&(struct record){.kind = RECORD_BUILD_LOG,
                                    .build_log = {0, id, device_define(route, devices[i]), text}});
    }
}

/* The options are noted before the build: its callback may already make kernels. Returns the id
 * that the program had. */
static uint32_t build_begin(struct call *call, cl_program handle, const char *options) {
    struct program *program = handles_find(HANDLE_PROGRAM, handle);
    call->site.program =
        define_program(program ? program->content : (struct program_record){0}, options);
    uint32_t earlier_id = program ? atomic_exchange(&program->id, call->site.program) : 0;
    call_forward_blocking(call);
    return earlier_id;
}

/* A callback can release the program, or run while the build is still going. */
static void build_end(struct call *call, const struct opencl_route *route, cl_program handle,
                      uint32_t earlier_id, cl_int status) {
    call_returned(call);
    struct program *program = handles_find(HANDLE_PROGRAM, handle);
    bool ran = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
               status == CL_COMPILE_PROGRAM_FAILURE;
    if (program && !ran) program->id = earlier_id;
    if (program && ran) store_logs(route, handle, call->site.program);
    recorded_end(call, 0, status, 0);
}

cl_int traced_clBuildProgram(const struct entry *entry, cl_program program, cl_uint count,
                             const cl_device_id *devices, const char *options,
                             program_callback *callback, void *data) {
    struct call call;
    bool traced = recorded_begin(&call, entry, FUNCTION_clBuildProgram, OP_BUILD);
    uint32_t earlier_id = traced ? build_begin(&call, program, options) : 0;
    cl_int status =
        NEXT(entry->route, clBuildProgram)(program, count, devices, options, callback, data);
    if (traced) build_end(&call, entry->route, program, earlier_id, status);
    return status;
}

cl_int traced_clCompileProgram(const struct entry *entry, cl_program program, cl_uint count,
                               const cl_device_id *devices, const char *options,
                               cl_uint header_count, const cl_program *headers,
                               const char **header_names, program_callback *callback, void *data) {
    struct call call;
    bool traced = recorded_begin(&call, entry, FUNCTION_clCompileProgram, OP_BUILD);
    uint32_t earlier_id = traced ? build_begin(&call, program, options) : 0;
    cl_int status = NEXT(entry->route, clCompileProgram)(
        program, count, devices, options, header_count, headers, header_names, callback, data);
    if (traced) build_end(&call, entry->route, program, earlier_id, status);
    return status;
}

/* An input's id stands for its content and its options. The first source is the one to show. */
static struct program_record from_inputs(cl_uint count, const cl_program *inputs) {
    struct program_record content = {.origin = PROGRAM_LINKED};
    for (cl_uint i = 0; i < count; i++) {
        const struct program *input = handles_find(HANDLE_PROGRAM, inputs[i]);
        content.content_hash = hash_word(content.content_hash, input ? input->id : 0);
        if (input && !content.source) content.source = input->content.source;
    }
    return content;
}

cl_program traced_clLinkProgram(const struct entry *entry, cl_context context, cl_uint count,
                                const cl_device_id *devices, const char *options,
                                cl_uint input_count, const cl_program *inputs,
                                program_callback *callback, void *data, cl_int *given) {
    struct call call;
    cl_int *status = STATUS_SLOT(given);
    bool traced = recorded_begin(&call, entry, FUNCTION_clLinkProgram, OP_BUILD);
    if (traced) call_forward_blocking(&call);
    cl_program program = NEXT(entry->route, clLinkProgram)(
        context, count, devices, options, input_count, inputs, callback, data, status);
    if (!traced) return program;
    call_returned(&call);
    if (program) call.site.program = add(program, from_inputs(input_count, inputs), options);
    if (program && !callback) store_logs(entry->route, program, call.site.program);
    recorded_end(&call, 0, *status, 0);
    return program;
}

RETAIN_AND_RELEASE(Program, cl_program, HANDLE_PROGRAM)
