#include "preload/output/run.h"

#include "format/hash.h"
#include "format/identity.h"
#include "preload/definitions.h"
#include "preload/output/ancestry.h"
#include "preload/tracer.h"
#include "timers/clock.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct run run = {.rank = -1};

/* Outside MPI, a run is the command that the user put under the tracer, with all that it starts. */
static void name_after_founder(void) {
    struct founder founder = ancestry_founder();
    uint64_t hash = hash_bytes(founder.start_ticks, run.host, strlen(run.host));
    snprintf(run.id, sizeof run.id, "%016" PRIx64,
             founder.pid ? hash_word(hash, (uint64_t)founder.pid) : run.process.process.nonce);
}

static void choose_id(char *scratch, size_t room) {
    const char *given = FIRST_SET("CLPROF_RUN_ID");
    const char *secret = FIRST_SET("OMPI_MCA_orte_precondition_transports");
    const char *space = FIRST_SET("PMIX_NAMESPACE"), *step = FIRST_SET("SLURM_STEP_ID");
    if (given)
        snprintf(run.id, sizeof run.id, "%s", given);
    else if (run.rank < 0)
        name_after_founder();
    else if (secret)
        snprintf(run.id, sizeof run.id, "ompi-%016" PRIx64, hash_bytes(0, secret, strlen(secret)));
    else if (space)
        snprintf(run.id, sizeof run.id, "pmix-%s", space);
    else if (ancestry_hydra_address(scratch, room))
        snprintf(run.id, sizeof run.id, "hydra-%.120s", scratch);
    else if (*run.job)
        snprintf(run.id, sizeof run.id, "job-%s.%.16s", run.job, step ? step : "0");
    else
        snprintf(run.id, sizeof run.id, "parent-%s-%d", run.host, getppid());
}

/* setenv() may free the array that another thread is reading; a new one beside it harms nobody.
 * Returns the new one, if any. */
static char **pass_on(const char *name, const char *value) {
    if (getenv(name)) return NULL;
    size_t count = 0;
    char **old = environ;
    while (old && old[count]) count++;
    char **grown = calloc(count + 2, sizeof *grown);
    if (!grown || asprintf(&grown[count], "%s=%s", name, value) < 0) {
        free(grown);
        return NULL;
    }
    if (count) memcpy(grown, old, count * sizeof *grown);
    __atomic_store_n(&environ, grown, __ATOMIC_RELEASE);
    return grown;
}

static uint32_t cpu_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (uint32_t)CPU_COUNT(&allowed);
    return (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
}

void run_begin(void) {
    static char command[4096];
    const char *job = FIRST_SET("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID");
    const char *folder = FIRST_SET("CLPROF_RUN_FOLDER");
    gethostname(run.host, sizeof run.host - 1);
    snprintf(run.job, sizeof run.job, "%s", job ? job : "");
    snprintf(run.folder, sizeof run.folder, "%s", folder ? folder : tracer.start_folder);
    if (run.rank < 0) run.rank = rank_from_environment();

    uint64_t nonce = hash_bytes(clock_read_ns(CLOCK_REALTIME), run.host, strlen(run.host));
    run.process.process.nonce = nonce = hash_word(nonce, (uint64_t)getpid());
    choose_id(command, sizeof command);
    /* Kept, or a checker of leaks would report them. */
    __attribute__((used)) static char **environments[2];
    environments[0] = pass_on("CLPROF_RUN_ID", run.id);
    environments[1] = pass_on("CLPROF_RUN_FOLDER", run.folder);

    ancestry_read(getpid(), "cmdline", command, sizeof command);
    run.process =
        (struct record){.kind = RECORD_PROCESS,
                        .process = {.nonce = nonce,
                                    .pid = (uint32_t)getpid(),
                                    .parent_pid = (uint32_t)getppid(),
                                    .start_ns = tracer.start_ns,
                                    .start_unix_ns = tracer.start_unix_ns,
                                    .host = string_of(run.host),
                                    .command = string_of(command),
                                    .run_id = string_of(run.id),
                                    .tracer_version = string_of(CLPROF_VERSION),
                                    .stack_depth = tracer.settings.stack_depth,
                                    .host_only = !tracer.settings.device,
                                    .overhead_permille = tracer.settings.overhead_permille,
                                    .cpu_count = cpu_count(),
                                    .window = string_of(tracer.settings.window.text)}};
    definitions_add(&run.process);
}
