#include "preload/capture/recipes.h"

#include "format/capture.h"
#include "preload/capture/headers.h"
#include "preload/capture/variables.h"

struct recipe {
    struct files files; /* each unit's source, followed by its headers */
    char *link_options; /* NULL unless it was linked */
};

/* The constants are not in the IL, but they are in the binary. */
static atomic_bool any_specialized;

void recipe_note_specialization(void) {
    any_specialized = true;
}

static void recipe_free(struct recipe *recipe) {
    if (!recipe) return;
    files_clear(&recipe->files);
    free(recipe->link_options);
    free(recipe);
}

void recipe_forget(cl_program program) {
    recipe_free(handles_set(HANDLE_RECIPE, program, NULL));
}

static void keep(cl_program program, struct recipe *recipe) {
    recipe_free(handles_set(HANDLE_RECIPE, program, recipe));
    if (recipe && recipe->files.lacks_memory) recipe_forget(program);
}

static struct file *add_text(struct files *files, char *name, const char *text,
                             const char *options) {
    struct file *file = files_add(files, name, strdup(text), strlen(text));
    if (file && options && !(file->options = strdup(options))) files->lacks_memory = true;
    return file;
}

static size_t size_of(const struct dispatch *next, cl_program program, cl_program_info name) {
    size_t size = 0;
    return NEXT(next, clGetProgramInfo)(program, name, 0, NULL, &size) == CL_SUCCESS ? size : 0;
}

void recipe_note_build(const struct dispatch *next, cl_program program, const char *options,
                       cl_uint count, const cl_program *headers, const char **names) {
    DISABLE_CANCELLATION;
    OWNED char *source = QUERY_TEXT(next, clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    struct recipe *recipe = source && *source ? calloc(1, sizeof *recipe) : NULL;
    struct files embedded = {0};
    for (cl_uint i = 0; recipe && i < count; i++) {
        OWNED char *text = QUERY_TEXT(next, clGetProgramInfo, headers[i], CL_PROGRAM_SOURCE);
        add_text(&embedded, strdup(names[i]), text ?: "", NULL);
    }
    if (recipe) add_text(&recipe->files, strdup(""), source, options ?: "");
    if (recipe && !recipe->files.lacks_memory) headers_gather(&recipe->files, &embedded);
    files_clear(&embedded);
    keep(program, recipe);
}

void recipe_note_link(cl_program program, const char *options, cl_uint count,
                      const cl_program *inputs) {
    for (cl_uint i = 0; i < count; i++)
        if (!handles_find(HANDLE_RECIPE, inputs[i])) return;
    struct recipe *recipe = calloc(1, sizeof *recipe);
    if (!recipe) return;
    recipe->files.lacks_memory = !(recipe->link_options = strdup(options ?: ""));
    for (cl_uint i = 0; i < count; i++) {
        const struct recipe *input = handles_find(HANDLE_RECIPE, inputs[i]);
        for (const struct file *file = input->files.first; file; file = file->next)
            add_text(&recipe->files, strdup(file->name), file->bytes, file->options);
    }
    keep(program, recipe);
}

/* Of a linked program: the first source in which the name stands before a parenthesis and then,
 * with no semicolon between, a brace. */
static const struct file *defining_source(const struct recipe *recipe, const char *name) {
    for (const struct file *file = recipe->files.first; file; file = file->next) {
        for (const char *at = file->bytes; file->options && (at = strstr(at, name));) {
            at += strlen(name);
            if (at[strspn(at, " \t\r\n")] == '(' && at[strcspn(at, ";{")] == '{') return file;
        }
    }
    return recipe->files.first;
}

static void add_sources(struct capture *capture, const struct recipe *recipe) {
    const struct file *main = defining_source(recipe, capture->name);
    capture->origin = recipe->link_options ? "linked" : "source";
    capture->options = strdup(recipe->link_options ?: "");
    unsigned others = 0, unit = 0;
    const char *options = "";
    for (const struct file *file = recipe->files.first; file; file = file->next) {
        OWNED char *variable = variable_in(file->bytes, options = file->options ?: options);
        if (variable)
            refuse(capture,
                   "its program has the program-scope variable %s, which the host cannot read",
                   variable);
        if (file->options) unit = file == main ? 0 : ++others;
        char *name = file->options ? (unit ? text_of("unit%u.cl", unit) : strdup(CAPTURE_SOURCE))
                     : unit        ? text_of("unit%u.include/%s", unit, file->name)
                                   : text_of("kernel.include/%s", file->name);
        add_text(&capture->files, name, file->bytes, file->options);
    }
}

static bool add_il(struct capture *capture, cl_program program) {
    size_t size = any_specialized ? 0 : size_of(capture->next, program, CL_PROGRAM_IL);
    if (size <= 1) return false;
    struct file *file = files_add(&capture->files, strdup("kernel.spv"), malloc(size), size);
    capture->origin = "il";
    if (file &&
        NEXT(capture->next, clGetProgramInfo)(program, CL_PROGRAM_IL, size, file->bytes, NULL))
        refuse(capture, "the driver does not give its IL");
    return true;
}

/* Drivers disagree on whether a device may be left out, so the binaries of all are fetched. */
static void add_binary(struct capture *capture, cl_program program) {
    const struct dispatch *next = capture->next;
    size_t count = size_of(next, program, CL_PROGRAM_DEVICES) / sizeof(cl_device_id), own = 0;
    cl_device_id devices[count + 1];
    size_t sizes[count + 1];
    char *binaries[count + 1];
    memset(binaries, 0, sizeof binaries);
    bool given = count &&
                 !NEXT(next, clGetProgramInfo)(program, CL_PROGRAM_DEVICES,
                                               count * sizeof(cl_device_id), devices, NULL) &&
                 !NEXT(next, clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES,
                                               count * sizeof *sizes, sizes, NULL);
    for (size_t i = 0; given && i < count; i++) {
        given = (binaries[i] = malloc(sizes[i] + 1));
        if (devices[i] == capture->device) own = i;
    }
    capture->origin = "binary";
    if (given && sizes[own] &&
        !NEXT(next, clGetProgramInfo)(program, CL_PROGRAM_BINARIES, count * sizeof *binaries,
                                      binaries, NULL)) {
        files_add(&capture->files, strdup("kernel.binary"), binaries[own], sizes[own]);
        binaries[own] = NULL;
    } else {
        refuse(capture, "it has no source, IL or binary, as a built-in kernel has none");
    }
    for (size_t i = 0; i < count; i++) free(binaries[i]);
}

bool recipe_capture(struct capture *capture) {
    const struct dispatch *next = capture->next;
    cl_program program =
        QUERY_VALUE(cl_program, next, clGetKernelInfo, capture->kernel, CL_KERNEL_PROGRAM);
    if (QUERY_VALUE(size_t, next, clGetProgramBuildInfo, program, capture->device,
                    CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE))
        return refuse(capture,
                      "its program has program-scope variables, which the host cannot read");
    const struct recipe *recipe = handles_find(HANDLE_RECIPE, program);
    if (recipe) {
        add_sources(capture, recipe);
    } else {
        capture->options = QUERY_TEXT(next, clGetProgramBuildInfo, program, capture->device,
                                      CL_PROGRAM_BUILD_OPTIONS);
        if (!add_il(capture, program)) add_binary(capture, program);
    }
    return !*capture->refusal;
}
