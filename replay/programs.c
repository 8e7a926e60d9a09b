#include "replay/programs.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"

#include <fcntl.h>
#include <unistd.h>

/* Or -1. It stays open. */
static int descriptor_of(const char *folder) {
    static GHashTable *descriptors;
    if (!descriptors) descriptors = g_hash_table_new(NULL, NULL);
    void *key = (void *)g_intern_string(folder);
    int fd = GPOINTER_TO_INT(g_hash_table_lookup(descriptors, key))
                 ?: open(folder, O_PATH | O_DIRECTORY);
    g_hash_table_insert(descriptors, key, GINT_TO_POINTER(fd));
    return fd;
}

/* Drivers split their options at spaces, some even within quotes. */
static void add_include_flag(GString *options, int folder) {
    if (folder >= 0) g_string_append_printf(options, "-I /proc/self/fd/%d ", folder);
}

static bool is_built(const struct replay_device *device, cl_program program, cl_int status,
                     GError **error) {
    size_t size = 0;
    if (status && program)
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = g_malloc0(size + 1);
    if (size) clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    bool is_good = *g_strchomp(log) ? fail(error, "it does not build:\n%s", log)
                                    : succeeds(status, "building it", error);
    g_free(log);
    return is_good;
}

/* `is_unit` only compiles it. */
static cl_program from_source(const struct replay_device *device, const struct capture *capture,
                              const char *file, const struct build *build, bool is_unit,
                              GError **error) {
    g_autofree char *path =
        g_strdup_printf("%s/%.*s.include", capture->folder, (int)strcspn(file, "."), file);
    int headers = descriptor_of(path), here = descriptor_of(".");
    g_autoptr(GString) flags = g_string_new("");
    if (build->folder) add_include_flag(flags, descriptor_of(build->folder));
    add_include_flag(flags, headers);
    if (!build->is_as_captured) g_string_append(flags, "-cl-kernel-arg-info ");
    const char *options = g_string_append(flags, build->options)->str;
    /* Drivers look in the current folder first, where the headers may have changed since. */
    bool has_moved = !build->folder && fchdir(headers) == 0;
    const char *source = build->source;
    cl_int status;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    if (program)
        status = is_unit
                     ? clCompileProgram(program, 1, &device->id, options, 0, NULL, NULL, NULL, NULL)
                     : clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (has_moved && fchdir(here) != 0) status = CL_OUT_OF_RESOURCES;
    return is_built(device, program, status, error) ? program : NULL;
}

static cl_program from_units(const struct replay_device *device, const struct capture *capture,
                             const struct build *build, GError **error) {
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    FOR_EACH_IN (const struct file, file, capture->files) {
        if (!file->options) continue;
        g_autofree char *source = g_strndup(file->bytes, file->size);
        struct build other = {.source = source, file->options};
        cl_program unit = from_source(device, capture, file->name,
                                      file == capture->program ? build : &other, true, error);
        if (!unit) return NULL;
        g_ptr_array_add(units, unit);
    }
    cl_int status;
    cl_program program = clLinkProgram(device->context, 1, &device->id, capture->options,
                                       units->len, (cl_program *)units->pdata, NULL, NULL, &status);
    return is_built(device, program, status, error) ? program : NULL;
}

static cl_program from_bytes(const struct replay_device *device, const struct capture *capture,
                             const struct build *build, GError **error) {
    const struct file *file = capture->program;
    const unsigned char *bytes = (const unsigned char *)file->bytes;
    bool is_il = capture->origin == ORIGIN_IL;
    char versions[1024] = "";
    clGetDeviceInfo(device->id, CL_DEVICE_IL_VERSION, sizeof versions - 1, versions, NULL);
    cl_int status = CL_INVALID_OPERATION;
    cl_program program = !is_il ? clCreateProgramWithBinary(device->context, 1, &device->id,
                                                            &file->size, &bytes, NULL, &status)
                         : *versions
                             ? clCreateProgramWithIL(device->context, bytes, file->size, &status)
                             : NULL;
    if (!program) {
        succeeds(status, "loading it", error);
        g_prefix_error(error, "the capture has only %s for %s, and ", is_il ? "IL" : "a binary",
                       capture->device);
        return NULL;
    }
    status = clBuildProgram(program, 1, &device->id, build->options, NULL, NULL);
    return is_built(device, program, status, error) ? program : NULL;
}

cl_kernel program_kernel(const struct replay_device *device, const struct capture *capture,
                         const struct build *build, GError **error) {
    cl_program program = !build->source ? from_bytes(device, capture, build, error)
                         : capture->origin == ORIGIN_LINKED
                             ? from_units(device, capture, build, error)
                             : from_source(device, capture, CAPTURE_SOURCE, build, false, error);
    if (!program) return NULL;
    cl_kernel kernel = clCreateKernel(program, capture->kernel, NULL);
    cl_uint count = 0;
    if (!kernel)
        fail(error, "it has no kernel called %s", capture->kernel);
    else if (clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) ||
             count != capture->arguments->len)
        fail(error, "it takes %u arguments, and the capture has %u", count,
             capture->arguments->len);
    else
        return kernel;
    return NULL;
}
