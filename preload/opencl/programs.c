#include "preload/opencl/programs.h"

#include "format/hash.h"
#include "preload/opencl/capture_hooks.h"

enum { MAX_LOGGED_DEVICES = 16 };

struct program {
    struct refcount refcount;
    struct program_record content; /* without id and options */
    _Atomic uint32_t id;
};

static _Atomic uint32_t unknown_releases; /* of programs that the tracer has not seen made */

uint32_t program_id(cl_program program) {
    const struct program *known = handles_find(HANDLE_PROGRAM, program);
    return known ? known->id : 0;
}

static uint32_t define_program(struct program_record content, const char *options) {
    content.options = string_of(options);
    return define(&(struct record){.kind = RECORD_PROGRAM, .program = content});
}

static void add(struct opencl_call *c, cl_program handle, struct program_record content,
                const char *options) {
    CAPTURE(program_made, handle);
    c->call.site.program = define_program(content, options);
    struct program *program = malloc(sizeof *program);
    if (!program) return;
    *program = (struct program){.content = content, .id = c->call.site.program};
    handles_add(HANDLE_PROGRAM, handle, &program->refcount);
}

static size_t piece_size(const char **pieces, const size_t *sizes, cl_uint index) {
    return sizes && sizes[index] ? sizes[index] : strlen(pieces[index]);
}

static struct program_record source_content(cl_uint count, const char **pieces,
                                            const size_t *sizes) {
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

void program_from_source(struct opencl_call *c, cl_program handle, cl_uint count,
                         const char **pieces, const size_t *sizes) {
    add(c, handle, source_content(count, pieces, sizes), NULL);
}

void program_from_bytes(struct opencl_call *c, cl_program handle, enum program_origin origin,
                        const void *bytes, size_t size) {
    struct program_record content = {.origin = origin, .content_hash = hash_bytes(0, bytes, size)};
    add(c, handle, content, NULL);
}

static void store_logs(const struct dispatch *next, cl_program program, uint32_t id) {
    cl_device_id devices[MAX_LOGGED_DEVICES];
    size_t bytes = 0;
    if (!tracer.settings.sources ||
        NEXT(next, clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &bytes))
        return;
    for (size_t i = 0; i < bytes / sizeof(cl_device_id) && i < MAX_LOGGED_DEVICES; i++) {
        char *log =
            QUERY_TEXT(next, clGetProgramBuildInfo, program, devices[i], CL_PROGRAM_BUILD_LOG);
        uint32_t text = log && log[strspn(log, " \t\r\n")] ? define_text(log, strlen(log)) : 0;
        free(log);
        if (text)
            define(
                &(struct record){.kind = RECORD_BUILD_LOG,
                                 .build_log = {0, id, device_define(next, devices[i]).id, text}});
    }
}

/* The options are noted before the build, because its callback may already make kernels. That may
 * also release the program, on any thread, so the tracer then takes a reference of its own. */
struct build program_build_begin(struct opencl_call *c, cl_program handle, const char *options,
                                 bool has_callback) {
    struct program *program = handles_find(HANDLE_PROGRAM, handle);
    c->call.site.program =
        define_program(program ? program->content : (struct program_record){0}, options);
    if (!program || (has_callback && NEXT(c->next, clRetainProgram)(handle) != CL_SUCCESS))
        return (struct build){0};
    if (has_callback) handles_retain(HANDLE_PROGRAM, handle);
    return (struct build){program, atomic_exchange(&program->id, c->call.site.program),
                          has_callback};
}

void program_build_end(struct opencl_call *c, cl_program handle, struct build build,
                       cl_int status) {
    bool compiled = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
                    status == CL_COMPILE_PROGRAM_FAILURE;
    if (build.program && !compiled) build.program->id = build.earlier_id;
    if (build.program && compiled) store_logs(c->next, handle, c->call.site.program);
    if (!build.is_retained) return;
    handles_release(HANDLE_PROGRAM, handle);
    set_in_tracer(false); /* the last release can call back too */
    NEXT(c->next, clReleaseProgram)(handle);
    set_in_tracer(true);
}

void program_releasing(cl_program handle) {
    if (!handles_find(HANDLE_PROGRAM, handle)) unknown_releases++;
    handles_release(HANDLE_PROGRAM, handle);
}

/* An input's id stands for its content and its options. The first source is the one to show. */
struct link program_link_begin(cl_uint count, const cl_program *inputs) {
    struct program_record content = {.origin = PROGRAM_LINKED};
    for (cl_uint i = 0; inputs && i < count; i++) {
        const struct program *input = handles_find(HANDLE_PROGRAM, inputs[i]);
        content.content_hash = hash_word(content.content_hash, input ? input->id : 0);
        if (input && !content.input) content.input = input->id;
        if (input && !content.source) content.source = input->content.source;
    }
    return (struct link){content, unknown_releases};
}

/* A callback gets the new program before the tracer does. If it has released that, the handle may
 * by now be another's. */
void program_link_end(struct opencl_call *c, cl_program handle, const struct link *link,
                      const char *options, bool has_callback) {
    if (has_callback && link->unknown_releases != unknown_releases)
        c->call.site.program = define_program(link->content, options);
    else
        add(c, handle, link->content, options);
    if (!has_callback) store_logs(c->next, handle, c->call.site.program);
}
