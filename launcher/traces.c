#include "launcher/traces.h"

#include "format/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define GLOB_SPECIALS "*?[\\"

static char *escaped(const char *text, const char *specials, char escape) {
    char *result = text_of("%s%s", text, text), *out = result;
    for (; *text; *out++ = *text++)
        if (strchr(specials, *text)) *out++ = escape;
    *out = '\0';
    return result;
}

/* Ends with a slash. It is remembered, since the program may remove it. */
static const char *current_folder(void) {
    static char folder[PATH_MAX];
    if (!*folder && !getcwd(folder, sizeof folder))
        fail(STATUS_USAGE, "current folder: %s", strerror(errno));
    return text_of("%s%s", folder, folder[1] ? "/" : "");
}

static const char *absolute(const char *pattern) {
    return *pattern == '/' ? pattern
                           : text_of("%s%s", escaped(current_folder(), "%", '%'), pattern);
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void make_folders(const char *path) {
    char *partial = text_of("%s/", path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!is_folder(partial) && mkdir(partial, 0777) != 0 && !is_folder(partial))
            fail(STATUS_USAGE, "cannot make the folder %s: %s", partial, strerror(errno));
        *slash = '/';
    }
}

void traces_check_folder(const char *pattern) {
    struct stat status;
    char *folder = dirname(text_of("%s", pattern));
    bool may_be_stream = lstat(pattern, &status) == 0 && !S_ISREG(status.st_mode);
    if (may_be_stream || strchr(folder, '%')) return;
    while (access(folder, F_OK) != 0) folder = dirname(folder);
    if (access(text_of("%s/", folder), W_OK | X_OK) != 0)
        fail(STATUS_USAGE, "cannot write %s: %s: %s. Choose another place with -o.", pattern,
             folder, strerror(errno));
}

const char *traces_pattern(const char *output) {
    bool has_slash = output[strlen(output) - 1] == '/';
    if (has_slash && !strchr(output, '%')) make_folders(output);
    if (has_slash || is_folder(output))
        output = text_of("%s%strace.bin", output, has_slash ? "" : "/");
    return absolute(output);
}

/* Matches every name that the tracer may derive from the pattern, and more: it adds ranks and pids
 * before the extension. */
static const char *glob_of(const char *pattern) {
    char *wild = escaped(pattern, GLOB_SPECIALS, '\\'), *out = wild;
    for (const char *in = wild; *in; in++) *out++ = *in == '%' && *++in != '%' ? '*' : *in;
    *out = '\0';
    const char *name = strrchr(wild, '/') + 1;
    return text_of("%.*s*", (int)(name - wild + strcspn(name + 1, ".") + 1), wild);
}

static bool is_trace_of(const char *path, const char *run_id) {
    static uint8_t start[IDENTITY_START_SIZE];
    struct stat status;
    /* Reading a pipe would take bytes from its real reader. */
    if (fnmatch("*.old", path, 0) == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    ssize_t size = read(file, start, sizeof start);
    close(file);
    return size > 0 && trace_is_of_run(start, (size_t)size, run_id);
}

struct strings traces_find(const char *pattern, const char *run_id) {
    struct strings traces = {0};
    glob_t found;
    if (glob(glob_of(pattern), 0, NULL, &found) != 0) return traces;
    const char *here = current_folder();
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        if (!is_trace_of(path, run_id)) continue;
        bool is_below = strncmp(path, here, strlen(here)) == 0 && !strchr("-/", path[strlen(here)]);
        strings_add(&traces, text_of("%s", path + (is_below ? strlen(here) : 0)));
    }
    globfree(&found);
    return traces;
}

static void for_each(const char *folder, const char *names, void (*action)(const char *path)) {
    glob_t found;
    if (glob(text_of("%s/%s", escaped(folder, GLOB_SPECIALS, '\\'), names), 0, NULL, &found))
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) action(found.gl_pathv[i]);
    globfree(&found);
}

static void remove_trace(const char *path) {
    unlink(path);
}

/* Of the run before the last only traces are removed: any other file there makes this fail. */
static void back_up(const char *run) {
    const char *old = text_of("%s.old", run);
    for_each(old, "trace*.bin", remove_trace);
    if (rename(run, old) != 0)
        fail(STATUS_USAGE, "cannot rename %s to %s: %s", run, old, strerror(errno));
}

/* Otherwise five new runs would be compared together with the last five of ten old ones. */
void traces_prepare_runs(const char *folder) {
    if (strchr(folder, '%'))
        fail(STATUS_USAGE, "with --runs and --against, -o names a folder, without %%");
    make_folders(folder);
    for_each(folder, "run-[0-9][0-9][0-9]", back_up);
}

const char *traces_pattern_of_run(const char *folder, unsigned run) {
    return traces_pattern(text_of("%s/run-%03u/", folder, run));
}

static const char *for_shell(const char *text) {
    return escaped(text, GLOB_SPECIALS " \t!\"#$&'();<=>]^`{|}~", '\\');
}

/* What the names start and end with, around a star. */
static const char *common_pattern(const struct strings *traces) {
    const char *first = traces->items[0], *end = first + strlen(first);
    size_t head = end - first, tail = head, shortest = head;
    for (size_t i = 1; i < traces->count; i++) {
        const char *other = traces->items[i];
        size_t length = strlen(other);
        shortest = MIN(shortest, length);
        while (strncmp(first, other, head) != 0) head--;
        while (tail > length || strcmp(end - tail, other + length - tail) != 0) tail--;
    }
    return text_of("%s*%s", for_shell(text_of("%.*s", (int)head, first)),
                   for_shell(end - MIN(tail, shortest - head)));
}

const char *traces_for_shell(const struct strings *traces) {
    glob_t found = {0};
    const char *words = common_pattern(traces);
    if (traces->count == 1 || glob(words, 0, NULL, &found) || found.gl_pathc != traces->count) {
        words = for_shell(traces->items[0]);
        for (size_t i = 1; i < traces->count; i++)
            words = text_of("%s %s", words, for_shell(traces->items[i]));
    }
    globfree(&found);
    return text_of("%s%s", *words == '-' ? "-- " : "", words);
}
