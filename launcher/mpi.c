#include "launcher/mpi.h"

#include "format/identity.h"
#include "launcher/environment.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int mpi_own_rank(void) {
    /* Slurm numbers an interactive shell as task 0 too. An mpirun started there still counts. */
    bool is_shell =
        FIRST_SET("SLURM_PTY_PORT") && !FIRST_SET("OMPI_COMM_WORLD_RANK", "MPI_LOCALRANKID");
    return is_shell ? -1 : rank_from_environment();
}

/* Up to version 4 its mpirun is a link to orterun; since then a program beside ompi_info. */
static bool is_open_mpi(const char *path) {
    const char *name = strrchr(path, '/') + 1;
    if (strcmp(name, "orterun") == 0) return true;
    return strcmp(name, "mpirun") == 0 &&
           access(text_of("%s/ompi_info", dirname(text_of("%s", path))), X_OK) == 0;
}

/* Open MPI refuses -x beside this other way of naming variables. */
static bool has_variable_list(char **command) {
    for (; *command; command++)
        if (strcmp(*command, "mca_base_env_list") == 0) return true;
    return getenv("OMPI_MCA_mca_base_env_list");
}

/* MPICH and Slurm hand the whole environment to other hosts. Open MPI hands on what -x names, for
 * each of the programs that colons separate. */
char **mpi_command(char **command, const struct program *program) {
    if (!program->path || !is_open_mpi(program->path) || has_variable_list(command)) return command;
    static struct words longer;
    struct words names = environment_names();
    longer.count = 0;
    for (char **word = command; *word; word++) {
        words_add(&longer, *word);
        for (size_t i = 0; i < names.count && (word == command || strcmp(*word, ":") == 0); i++) {
            words_add(&longer, "-x");
            words_add(&longer, names.items[i]);
        }
    }
    free(names.items);
    return longer.items;
}
