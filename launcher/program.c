#include "launcher/program.h"

#include "launcher/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start; /* the launcher's own header, from the linker */

static bool is_runnable(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static const char *search(const char *name) {
    if (strchr(name, '/')) return is_runnable(name) ? name : NULL;
    char *folders = text_of("%s", getenv("PATH") ?: "/bin:/usr/bin");
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = text_of("%s/%s", *folder ? folder : ".", name);
        if (is_runnable(path)) return path;
    }
    return NULL;
}

static enum program_kind kind_of(int file) {
    ElfW(Ehdr) header;
    if (read(file, &header, sizeof header) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return PROGRAM_OTHER;
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return PROGRAM_FOREIGN;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment) return PROGRAM_OTHER;
        if (segment.p_type == PT_INTERP) return PROGRAM_DYNAMIC;
    }
    return PROGRAM_STATIC;
}

struct program program_find(const char *name) {
    struct program program = {0};
    struct stat status;
    char path[PATH_MAX];
    const char *found = search(name);
    if (!found || !realpath(found, path) || stat(path, &status) != 0) return program;
    program.path = text_of("%s", path);
    program.is_privileged = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                            (status.st_mode & S_ISGID && status.st_gid != getgid());
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return program;
    program.kind = kind_of(file);
    close(file);
    return program;
}

/* ---- Its ICD loader. ---- */

#define LOADER_NAME "libOpenCL.so.1"

/* The dynamic loader knows best: it weighs the program's RPATH and RUNPATH, LD_LIBRARY_PATH and its
 * own cache. The preload makes it look even for a program that would use dlopen. */
__attribute__((noreturn)) static void list_libraries(const char *program, int output) {
    Dl_info dynamic_loader;
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setenv("LD_PRELOAD", LOADER_NAME, true);
    setenv("LD_TRACE_LOADED_OBJECTS", "1", true);
    if (dladdr((void *)getauxval(AT_BASE), &dynamic_loader))
        execl(dynamic_loader.dli_fname, dynamic_loader.dli_fname, program, NULL);
    _exit(STATUS_NOT_FOUND);
}

/* A line reads "\tlibOpenCL.so.1 => /usr/lib/libOpenCL.so.1 (0x7f0000000000)". There is no arrow
 * when the file is in the current folder. */
static const char *path_in(char *line) {
    char path[PATH_MAX];
    char *address = strrchr(line, '('), *arrow = strstr(line, " => ");
    if (strstr(line, "\t" LOADER_NAME " ") != line || !address) return NULL;
    address[-1] = '\0';
    return realpath(arrow ? arrow + strlen(" => ") : LOADER_NAME, path) ? text_of("%s", path)
                                                                        : NULL;
}

static const char *find_loader(const char *program) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return NULL;
    pid_t child = fork();
    if (child == 0) list_libraries(program, ends[1]);
    close(ends[1]);
    const char *path = NULL;
    char line[PATH_MAX + 64];
    FILE *list = fdopen(ends[0], "r");
    while (list && !path && fgets(line, sizeof line, list)) path = path_in(line);
    if (list) fclose(list);
    if (child > 0) waitpid(child, NULL, 0);
    return path;
}

/* A loader has no query for this, but one with layers must hold the name of their variable. */
static bool has_layers(const char *path) {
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

struct loader program_loader(struct program program) {
    /* A script gets what any program without search paths of its own would, such as this one. */
    if (program.kind != PROGRAM_DYNAMIC) program = program_find("/proc/self/exe");
    const char *path = program.path ? find_loader(program.path) : NULL;
    return (struct loader){path, path && has_layers(path)};
}
