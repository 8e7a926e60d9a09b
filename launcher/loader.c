#include "launcher/loader.h"

#include "launcher/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOADER_NAME "libOpenCL.so.1"
#define YES "\nclprof: yes\n"

enum { TIMEOUT_S = 10, MAX_OUTPUT = 1 << 20 };

/* What a child process prints while it calls the function. A crash or a hang only cuts that short.
 */
static char *output_of(void (*function)(const char *path), const char *path) {
    static char output[MAX_OUTPUT];
    int file = memfd_create("output", 0);
    pid_t child = file < 0 ? -1 : fork();
    if (child == 0) {
        dup2(file, STDOUT_FILENO);
        dup2(file, STDERR_FILENO);
        alarm(TIMEOUT_S);
        function(path);
        _exit(EXIT_SUCCESS);
    }
    if (child > 0) waitpid(child, NULL, 0);
    ssize_t size = pread(file, output, sizeof output - 1, 0);
    close(file);
    output[size < 0 ? 0 : size] = '\0';
    return output;
}

/* The dynamic loader knows best: it weighs the program's RPATH and RUNPATH, LD_LIBRARY_PATH and its
 * own cache. The preload makes it look even for a program that would use dlopen. */
static void list_libraries(const char *program) {
    Dl_info dynamic_loader;
    setenv("LD_PRELOAD", LOADER_NAME, true);
    setenv("LD_TRACE_LOADED_OBJECTS", "1", true);
    if (dladdr((void *)getauxval(AT_BASE), &dynamic_loader))
        execl(dynamic_loader.dli_fname, dynamic_loader.dli_fname, program, NULL);
}

/* A line reads "\tlibOpenCL.so.1 => /usr/lib/libOpenCL.so.1 (0x7f0000000000)". There is no arrow
 * when the file is in the current folder. */
static const char *find_loader(const char *program) {
    char path[PATH_MAX], *line = strstr(output_of(list_libraries, program), "\t" LOADER_NAME " ");
    if (!line) return NULL;
    *strchrnul(line, '\n') = '\0';
    char *address = strrchr(line, '('), *arrow = strstr(line, " => ");
    if (!address) return NULL;
    address[-1] = '\0';
    return realpath(arrow ? arrow + strlen(" => ") : LOADER_NAME, path) ? text_of("%s", path)
                                                                        : NULL;
}

/* One that lacks this name is not tried, as it may also be too old to leave its drivers out. */
static bool names_layers(const char *path) {
    static const char variable[] = "OPENCL_LAYERS";
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED) return false;
    bool found = memmem(bytes, size, variable, sizeof variable);
    munmap(bytes, size);
    return found;
}

static void *function_of(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_LAZY), *function = library ? dlsym(library, name) : NULL;
    if (!function) _exit(EXIT_FAILURE);
    return function;
}

/* This is the call at which a loader loads its drivers and layers. */
static uint32_t count_platforms(const char *loader) {
    int32_t (*get)(uint32_t, void *, uint32_t *) = function_of(loader, "clGetPlatformIDs");
    uint32_t count = 0;
    get(0, NULL, &count);
    return count;
}

static void try_layer(const char *loader) {
    const char *tracer = tree_path("lib/libclprof.so");
    setenv("OPENCL_LAYERS", tracer, true);
    setenv("OCL_ICD_VENDORS", tree_path("lib/clprof/libempty-driver.so"), true);
    unsetenv("OCL_ICD_FILENAMES");
    count_platforms(loader);
    bool (*is_loaded)(void) = function_of(tracer, "clprof_layer_is_loaded");
    if (is_loaded()) dprintf(STDOUT_FILENO, YES);
}

struct loader loader_of(struct program program) {
    /* A script gets what any program without search paths of its own would, such as this one. */
    if (program.kind != PROGRAM_DYNAMIC) program = program_find("/proc/self/exe");
    const char *path = program.path ? find_loader(program.path) : NULL;
    bool loads_layer = path && names_layers(path) && strstr(output_of(try_layer, path), YES);
    return (struct loader){path, loads_layer};
}

static void try_drivers(const char *loader) {
    if (count_platforms(loader) == 0) dprintf(STDOUT_FILENO, YES);
}

bool loader_finds_no_platform(const struct loader *loader) {
    return strstr(output_of(try_drivers, loader->path), YES);
}
