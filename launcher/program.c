#include "launcher/program.h"

#include "launcher/text.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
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

const char *tree_path(const char *relative) {
    const char *self = program_find("/proc/self/exe").path;
    if (!self) fail(STATUS_USAGE, "cannot tell where it is installed: /proc is not mounted");
    const char *root = dirname(dirname(text_of("%s", self)));
    return text_of("%s/%s", strcmp(root, "/") == 0 ? "" : root, relative);
}
