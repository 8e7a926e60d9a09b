#include "preload/output/naming.h"

#include "format/identity.h"
#include "preload/base/tracer.h"
#include "preload/output/run.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { MAX_TRIES = 1000 };

static size_t folder_size_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Where the extension starts, or the end. */
static size_t extension_at(const char *path) {
    const char *file = path + folder_size_of(path), *dot = strrchr(file, '.');
    return dot && dot != file ? (size_t)(dot - path) : strlen(path);
}

static bool insert(char path[PATH_MAX], size_t at, const char *text) {
    size_t size = strlen(path), added = strlen(text);
    if (size + added >= PATH_MAX - sizeof ".old") return false;
    memmove(path + at + added, path + at, size - at + 1);
    memcpy(path + at, text, added); /* NOLINT(bugprone-not-null-terminated-result) */
    return true;
}

static bool append(char path[PATH_MAX], const char *text) {
    return insert(path, strlen(path), text);
}

static bool expand(struct trace_name *name, const char *pattern) {
    char pid[16], rank[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    snprintf(rank, sizeof rank, "%d", run.rank < 0 ? 0 : run.rank);
    for (const char *at = pattern; *at; at++) {
        char plain[] = {*at, '\0'};
        const char *text = plain;
        switch (*at == '%' ? *++at | 0x20 : 0) {
        case 'p':
            text = pid;
            name->has_pid = true;
            break;
        case 'r':
            text = rank;
            name->rank_at = strlen(name->path);
            name->rank_end = name->rank_at + strlen(rank);
            break;
        case 'h': text = run.host; break;
        case 'j': text = *run.job ? run.job : "nojob"; break;
        default: break;
        }
        if (!append(name->path, text)) return false;
    }
    return true;
}

/* A descriptor's name, such as /dev/stdout, is a stream even while it leads to a regular file. */
static bool is_stream(const char *path) {
    struct stat file;
    char target[sizeof "/proc/"] = "";
    if (stat(path, &file) != 0 || S_ISDIR(file.st_mode)) return false;
    if (!S_ISREG(file.st_mode)) return true;
    return readlink(path, target, sizeof target - 1) > 0 &&
           (strcmp(target, "/proc/") == 0 || fnmatch("*/fd/[0-9]*", path, 0) == 0);
}

int naming_choose(struct trace_name *name) {
    const char *pattern = tracer.settings.output;
    *name = (struct trace_name){0};
    bool fits = *pattern == '/' || !*run.folder ||
                (append(name->path, run.folder) && append(name->path, "/"));
    fits = fits && expand(name, pattern);
    /* A stream gets no rank in its name. */
    if (fits && (name->is_stream = is_stream(name->path))) return 0;

    struct stat file;
    bool has_slash = pattern[strlen(pattern) - 1] == '/';
    if (has_slash || (stat(name->path, &file) == 0 && S_ISDIR(file.st_mode)))
        fits = fits && append(name->path, has_slash ? "trace.bin" : "/trace.bin");
    name->folder_size = folder_size_of(name->path);

    if (!name->rank_end) {
        char rank[16] = "";
        if (run.rank >= 0 && !name->has_pid) snprintf(rank, sizeof rank, ".%d", run.rank);
        name->rank_at = extension_at(name->path);
        name->rank_end = name->rank_at + strlen(rank);
        fits = fits && insert(name->path, name->rank_at, rank);
    }
    name->is_stream = is_stream(name->path);
    return fits ? 0 : -ENAMETOOLONG;
}

/* Each process does this for itself, since a folder may be local to its host. */
void naming_make_folders(char *path) {
    char *last = strrchr(path, '/');
    if (!last || last == path) return;
    *last = '\0';
    bool is_there = access(path, F_OK) == 0;
    *last = '/';
    for (char *slash = path; !is_there && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

/* Fails with EEXIST rather than replace a file. NFS lacks RENAME_NOREPLACE, and some file systems
 * lack hard links too. */
static int move_to_free_name(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return 0;
    if (errno != EINVAL && errno != ENOSYS) return -errno;
    if (link(from, to) == 0) {
        unlink(from);
        return 0;
    }
    if (access(to, F_OK) == 0) return -EEXIST;
    return rename(from, to) == 0 ? 0 : -errno;
}

enum owner { OWNER_NONE, OWNER_EARLIER_RUN, OWNER_CURRENT };

/* A trace gets its name only once it is locked and has its first chunk. */
static enum owner owner_of(int fd) {
    static uint8_t start[IDENTITY_START_SIZE];
    if (flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) return OWNER_CURRENT;
    ssize_t size = read(fd, start, sizeof start);
    if (size < 0 || trace_header_read(start, (size_t)size) < 0) return OWNER_NONE;
    return trace_is_of_run(start, (size_t)size, run.id) ? OWNER_CURRENT : OWNER_EARLIER_RUN;
}

static bool is_at(const struct stat *file, const char *path) {
    struct stat now;
    return stat(path, &now) == 0 && is_same_file(&now, file);
}

/* Renames the file to NAME.old, unless it belongs to a live process or to this run. Returns whether
 * the name is worth another try. */
static bool back_up(const char *path, bool traces_only) {
    char old[PATH_MAX + sizeof ".old"];
    snprintf(old, sizeof old, "%s.old", path);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return errno == ENOENT && faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) != 0;
    struct stat file;
    enum owner owner =
        fstat(fd, &file) == 0 && S_ISREG(file.st_mode) ? owner_of(fd) : OWNER_CURRENT;
    bool freed = owner == OWNER_EARLIER_RUN || (owner == OWNER_NONE && !traces_only);
    if (freed && is_at(&file, path)) {
        freed = rename(path, old) == 0 || errno == ENOENT;
        /* Another process renamed the file first, and this was its new trace. */
        if (freed && !is_at(&file, old)) move_to_free_name(old, path);
    }
    close(fd);
    return freed;
}

/* Whether the file is named like `name`, with other numbers for a rank or a pid. */
static bool is_sibling(const struct trace_name *name, const char *file) {
    const char *prefix = name->path + name->folder_size, *suffix = name->path + name->rank_end;
    size_t prefix_size = name->rank_at - name->folder_size, size = strlen(file);
    if (size < prefix_size + strlen(suffix) || strncmp(file, prefix, prefix_size) != 0)
        return false;
    size_t middle = size - prefix_size - strlen(suffix);
    /* trace.7.bin goes with trace.bin, and trace7.bin does not. */
    bool needs_dot = name->path[name->rank_at] == '.' || !name->path[name->rank_at];
    return strcmp(file + prefix_size + middle, suffix) == 0 &&
           strspn(file + prefix_size, ".0123456789") >= middle &&
           (middle == 0 || !needs_dot || file[prefix_size] == '.');
}

static void back_up_siblings(const struct trace_name *name) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%.*s.", (int)name->folder_size, name->path);
    DIR *folder = opendir(path);
    if (!folder) return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (!is_sibling(name, entry->d_name)) continue;
        snprintf(path, sizeof path, "%.*s%s", (int)name->folder_size, name->path, entry->d_name);
        back_up(path, true);
    }
    closedir(folder);
}

/* One rank renames old traces for all, since thousands reading a folder would swamp a server. */
static bool is_in_charge_of_folder(const struct trace_name *name) {
    uint32_t first = tracer.settings.rank_ranges ? tracer.settings.ranks[0].first : 0;
    return !name->has_pid && name->rank_at >= name->folder_size &&
           (run.rank < 0 || (uint32_t)run.rank == first);
}

int naming_claim(const struct trace_name *name, char path[PATH_MAX]) {
    for (int choice = 0, tries = 0; tries < MAX_TRIES; tries++) {
        char wanted[PATH_MAX], numbers[32] = "";
        memcpy(wanted, name->path, sizeof wanted);
        if (choice == 1) snprintf(numbers, sizeof numbers, ".%d", getpid());
        if (choice > 1) snprintf(numbers, sizeof numbers, ".%d.%d", getpid(), choice);
        if (!insert(wanted, extension_at(wanted), numbers)) return -ENAMETOOLONG;

        int error = strcmp(path, wanted) == 0 ? 0 : move_to_free_name(path, wanted);
        if (error == -EEXIST) {
            if (!back_up(wanted, false)) choice++;
            continue;
        }
        if (error) return error;
        memcpy(path, wanted, sizeof wanted);
        if (choice == 0 && is_in_charge_of_folder(name)) back_up_siblings(name);
        return 0;
    }
    return -EEXIST;
}
