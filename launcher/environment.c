#include "launcher/environment.h"

#include "launcher/text.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum place { FIRST, LAST };

static struct strings extended; /* the list variables that have an item of ours */

/* Adds no empty item, which in a search path would mean the current folder. */
static void add_to_list(const char *variable, const char *item, enum place place) {
    const char *list = getenv(variable) ?: "";
    strings_add(&extended, variable);
    if (strstr(text_of(":%s:", list), text_of(":%s:", item))) return;
    if (*list) item = place == FIRST ? text_of("%s:%s", item, list) : text_of("%s:%s", list, item);
    setenv(variable, item, true);
}

static void add_preload(const char *tracer) {
    if (strchr(tracer, ' ')) { /* LD_PRELOAD is split at spaces too, a search path is not */
        add_to_list("LD_LIBRARY_PATH", tree_path("lib"), FIRST);
        tracer = strrchr(tracer, '/') + 1;
    }
    /* It goes first, because a preloaded implementation such as Oclgrind's passes no call on. */
    add_to_list("LD_PRELOAD", tracer, FIRST);
    /* AddressSanitizer refuses to start behind a preload. The tracer makes this the default, but a
     * program that has default options of its own overrides the tracer's. */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", FIRST);
}

/* A loader that does not load the layer lets a program that uses dlopen and dlsym pass the tracer
 * by. */
static void add_shim(const struct loader *loader) {
    const char *shim = tree_path("lib/clprof/libOpenCL.so.1");
    bool is_in_place =
        getenv("CLPROF_LOADER") && loader->path && strstr(loader->path, "/clprof/libOpenCL");
    if (!loader->path || loader->loads_layer || is_in_place || access(shim, R_OK) != 0) return;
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
    add_shim(loader);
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

/* The variables that a program on another host needs in order to be traced. */
static struct strings variable_names(void) {
    struct strings names = {0};
    for (size_t i = 0; i < extended.count; i++) strings_add(&names, extended.items[i]);
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "CLPROF_", strlen("CLPROF_")) == 0)
            strings_add(&names, text_of("%.*s", (int)strcspn(*entry, "="), *entry));
    return names;
}

/* Up to version 4 its mpirun is a link to orterun, and since then a program beside ompi_info. */
static bool is_open_mpi(const char *path) {
    const char *name = strrchr(path, '/') + 1;
    if (strcmp(name, "orterun") == 0) return true;
    return strcmp(name, "mpirun") == 0 &&
           access(text_of("%s/ompi_info", dirname(text_of("%s", path))), X_OK) == 0;
}

/* Open MPI refuses -x beside this other list of variables. */
static bool has_variable_list(char **command) {
    for (; *command; command++)
        if (strcmp(*command, "mca_base_env_list") == 0) return true;
    return getenv("OMPI_MCA_mca_base_env_list");
}

/* MPICH and Slurm hand the whole environment to other hosts. Open MPI hands on what -x names, for
 * each of the programs that colons separate. */
char **environment_forward(char **command, const struct program *program) {
    if (!program->path || !is_open_mpi(program->path) || has_variable_list(command)) return command;
    static struct strings longer;
    struct strings names = variable_names();
    longer.count = 0;
    for (char **word = command; *word; word++) {
        strings_add(&longer, *word);
        for (size_t i = 0; i < names.count && (word == command || strcmp(*word, ":") == 0); i++) {
            strings_add(&longer, "-x");
            strings_add(&longer, names.items[i]);
        }
    }
    free(names.items);
    return longer.items;
}
