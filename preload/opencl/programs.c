#include "preload/opencl/programs.h"

#include "format/hash.h"

enum { MAX_LOGGED_DEVICES = 16 };

struct program {
    struct refcount refcount;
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

static void add(struct opencl_call *c, cl_program handle, struct program_record content,
                const char *options) {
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

/* The options are noted before the build, because its callback may already make kernels. */
uint32_t program_build_begin(struct opencl_call *c, cl_program handle, const char *options) {
    struct program *program = handles_find(HANDLE_PROGRAM, handle);
    c->call.site.program =
        define_program(program ? program->content : (struct program_record){0}, options);
    return program ? atomic_exchange(&program->id, c->call.site.program) : 0;
}

/* The program is looked up again, because a callback can have released it. */
void program_build_end(struct opencl_call *c, cl_program handle, uint32_t earlier_id,
                       cl_int status) {
    struct program *program = handles_find(HANDLE_PROGRAM, handle);
    bool compiled = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
                    status == CL_COMPILE_PROGRAM_FAILURE;
    if (program && !compiled) program->id = earlier_id;
    if (program && compiled) store_logs(c->next, handle, c->call.site.program);
}

/* An input's id stands for its content and its options. The first source is the one to show. */
void program_linked(struct opencl_call *c, cl_program handle, cl_uint count,
                    const cl_program *inputs, const char *options, bool has_callback) {
    struct program_record content = {.origin = PROGRAM_LINKED};
    for (cl_uint i = 0; i < count; i++) {
        const struct program *input = handles_find(HANDLE_PROGRAM, inputs[i]);
        content.content_hash = hash_word(content.content_hash, input ? input->id : 0);
        if (input && !content.source) content.source = input->content.source;
    }
    add(c, handle, content, options);
    if (!has_callback) store_logs(c->next, handle, c->call.site.program);
}
