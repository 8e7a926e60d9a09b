#include "launcher/environment.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum place { FIRST, LAST };

static struct words extended; /* the list variables that have an item of ours */

const char *tree_path(const char *relative) {
    const char *self = program_find("/proc/self/exe").path;
    if (!self) fail(STATUS_USAGE, "cannot tell where it is installed: /proc is not mounted");
    const char *root = dirname(dirname(text_of("%s", self)));
    return text_of("%s/%s", strcmp(root, "/") == 0 ? "" : root, relative);
}

/* Adds no empty item, which in a search path would mean the current folder. */
static void add_to_list(const char *variable, const char *item, enum place place) {
    const char *list = getenv(variable) ?: "";
    words_add(&extended, variable);
    if (strstr(text_of(":%s:", list), text_of(":%s:", item))) return;
    if (*list) item = place == FIRST ? text_of("%s:%s", item, list) : text_of("%s:%s", list, item);
    setenv(variable, item, true);
}

static void add_preload(const char *tracer) {
    if (strchr(tracer, ' ')) { /* LD_PRELOAD is split at spaces too, a search path is not */
        add_to_list("LD_LIBRARY_PATH", tree_path("lib"), FIRST);
        tracer = strrchr(tracer, '/') + 1;
    }
    /* First, because a preloaded implementation such as Oclgrind's passes no call on. */
    add_to_list("LD_PRELOAD", tracer, FIRST);
    /* AddressSanitizer refuses to start behind a preload. The tracer makes this the default, but a
     * program that has default options of its own overrides the tracer's. */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", FIRST);
}

/* A loader without layers lets a program that uses dlopen and dlsym pass the tracer by. */
static void add_stand_in(const struct loader *loader) {
    const char *stand_in = tree_path("lib/clprof/libOpenCL.so.1");
    bool is_in_place =
        getenv("CLPROF_LOADER") && loader->path && strstr(loader->path, "/clprof/libOpenCL");
    if (!loader->path || loader->has_layers || is_in_place || access(stand_in, R_OK) != 0) return;
    setenv("CLPROF_LOADER", loader->path, true);
    add_to_list("LD_LIBRARY_PATH", tree_path("lib/clprof"), FIRST);
}

void environment_add_tracer(const struct loader *loader) {
    const char *tracer = tree_path("lib/libclprof.so"), *python = tree_path("lib/clprof/python");
    if (access(tracer, R_OK) != 0) fail(STATUS_USAGE, "%s: %s", tracer, strerror(errno));
    if (strpbrk(tracer, ":;"))
        fail(STATUS_USAGE, "%s cannot be preloaded from a path with : or ; in it", tracer);
    add_preload(tracer);
    /* The tracer does this itself, but too late for a constructor that runs before its own. */
    add_to_list("OPENCL_LAYERS", tracer, LAST);
    add_stand_in(loader);
    if (access(python, R_OK) == 0) add_to_list("PYTHONPATH", python, LAST);
}

const char *environment_new_run(void) {
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        fail(STATUS_USAGE, "getentropy: %s", strerror(errno));
    const char *id = text_of("%016" PRIx64, random);
    setenv("CLPROF_RUN_ID", id, true);
    return id;
}

struct words environment_names(void) {
    struct words names = {0};
    for (size_t i = 0; i < extended.count; i++) words_add(&names, extended.items[i]);
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "CLPROF_", strlen("CLPROF_")) == 0)
            words_add(&names, text_of("%.*s", (int)strcspn(*entry, "="), *entry));
    return names;
}
