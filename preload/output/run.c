#include "preload/output/run.h"

#include "format/hash.h"
#include "format/identity.h"
#include "preload/base/definitions.h"
#include "preload/base/tracer.h"
#include "timers/clock.h"

#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct run run = {.rank = -1};

enum { MAX_ANCESTORS = 64 };

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_GROUP = 5, STAT_START = 22, STAT_IGNORED = 33 };

struct process {
    int pid, parent, group;
    uint64_t start_ticks, ignored_signals;
};

static FILE *open_proc(int pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

/* A file of /proc/PID as one string, with blanks for its NULs. Empty when it cannot be read. */
static void read_proc(int pid, const char *name, char *text, size_t capacity) {
    FILE *file = open_proc(pid, name);
    size_t size = file ? fread(text, 1, capacity - 1, file) : 0;
    if (file) fclose(file);
    while (size > 0 && !text[size - 1]) size--;
    for (size_t i = 0; i < size; i++)
        if (!text[i]) text[i] = ' ';
    text[size] = '\0';
}

/* All zero for one that cannot be seen, as without /proc. */
static struct process process_of(int pid) {
    char text[1024];
    read_proc(pid, "stat", text, sizeof text);
    struct process process = {0};
    const char *at = strrchr(text, ')'); /* ends the name, which can hold anything */
    for (int field = STAT_STATE; at && (at = strchr(at + 1, ' ')); field++) {
        uint64_t value = strtoull(at, NULL, 10);
        process.pid = pid;
        if (field == STAT_PARENT) process.parent = (int)value;
        if (field == STAT_GROUP) process.group = (int)value;
        if (field == STAT_START) process.start_ticks = value;
        if (field == STAT_IGNORED) process.ignored_signals = value;
    }
    return process;
}

static bool names_tracer(const char *entry, const char *prefix) {
    return strncmp(entry, prefix, strlen(prefix)) == 0 && strstr(entry, "libclprof.so");
}

/* The file holds the environment that the process was started with, whatever it has set since. */
static bool was_started_with_tracer(int pid) {
    FILE *file = open_proc(pid, "environ");
    if (!file) return false;
    bool was = false;
    char *entry = NULL;
    for (size_t capacity = 0; !was && getdelim(&entry, &capacity, '\0', file) > 0;)
        was = names_tracer(entry, "LD_PRELOAD=") || names_tracer(entry, "OPENCL_LAYERS=");
    free(entry);
    fclose(file);
    return was;
}

/* Only a shell with job control both ignores Ctrl-Z and puts its children in other groups. */
static bool is_job_of(const struct process *child, const struct process *parent) {
    return child->group != parent->group && (parent->ignored_signals >> (SIGTSTP - 1) & 1);
}

/* The first in the unbroken line of processes, down to this one, that were started with the tracer.
 * An interactive shell breaks the line, so each command typed into it is a run of its own. */
static struct process root_process(void) {
    struct process process = process_of(getpid());
    for (int i = 0; i < MAX_ANCESTORS && was_started_with_tracer(process.parent); i++) {
        struct process parent = process_of(process.parent);
        if (!parent.pid || is_job_of(&process, &parent)) break;
        process = parent;
    }
    return process;
}

/* MPICH's mpirun puts no name for the job in the environment, but gives the same address to its
 * proxy on every host. Returns false when no proxy is among the ancestors. */
static bool hydra_address(char *address, size_t capacity) {
    static const char flag[] = "--control-port ";
    for (int i = 0, pid = getppid(); i < MAX_ANCESTORS && pid > 1; i++) {
        read_proc(pid, "cmdline", address, capacity);
        const char *found = strstr(address, "hydra_pmi_proxy") ? strstr(address, flag) : NULL;
        if (found) {
            found += strlen(flag);
            size_t size = strcspn(found, " ");
            memmove(address, found, size);
            address[size] = '\0';
            return true;
        }
        pid = process_of(pid).parent;
    }
    return false;
}

/* Outside MPI, a run is the command that the user put under the tracer, with all that it starts. */
static void name_after_root_process(void) {
    struct process root = root_process();
    uint64_t hash = hash_bytes(root.start_ticks, run.host, strlen(run.host));
    snprintf(run.id, sizeof run.id, "%016" PRIx64,
             root.pid ? hash_word(hash, (uint64_t)root.pid) : run.process.process.nonce);
}

static void choose_id(char *scratch, size_t capacity) {
    const char *given = FIRST_SET("CLPROF_RUN_ID");
    const char *secret = FIRST_SET("OMPI_MCA_orte_precondition_transports");
    const char *space = FIRST_SET("PMIX_NAMESPACE"), *step = FIRST_SET("SLURM_STEP_ID");
    /* Each names one launch of several in a batch job. Flux's path is unique across its instances.
     */
    const char *launch = FIRST_SET("FLUX_JOB_ID_PATH", "FLUX_JOB_ID", "PALS_APID");
    if (given)
        snprintf(run.id, sizeof run.id, "%s", given);
    else if (run.rank < 0)
        name_after_root_process();
    else if (secret)
        snprintf(run.id, sizeof run.id, "ompi-%016" PRIx64, hash_bytes(0, secret, strlen(secret)));
    else if (space)
        snprintf(run.id, sizeof run.id, "pmix-%s", space);
    else if (hydra_address(scratch, capacity))
        snprintf(run.id, sizeof run.id, "hydra-%.120s", scratch);
    else if (launch)
        snprintf(run.id, sizeof run.id, "launch-%s", launch);
    else if (*run.job)
        snprintf(run.id, sizeof run.id, "job-%s.%.16s", run.job, step ? step : "0");
    else
        snprintf(run.id, sizeof run.id, "parent-%s-%d", run.host, getppid());
}

/* setenv() may free the array that another thread is reading, so this makes a new one beside it.
 * Returns the new one, if any. */
static char **export_variable(const char *name, const char *value) {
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
    /* Publishes the array to a getenv() on another thread, which reaches it through `environ`. */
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
    const char *job = FIRST_SET("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID",
                                "FLUX_ENCLOSING_ID", "FLUX_JOB_ID");
    const char *folder = FIRST_SET("CLPROF_RUN_FOLDER");
    gethostname(run.host, sizeof run.host - 1);
    snprintf(run.job, sizeof run.job, "%s", job ? job : "");
    snprintf(run.folder, sizeof run.folder, "%s", folder ? folder : tracer.start_folder);
    if (run.rank < 0) run.rank = rank_from_environment();

    uint64_t nonce = hash_bytes(clock_read_ns(CLOCK_REALTIME), run.host, strlen(run.host));
    run.process.process.nonce = nonce = hash_word(nonce, (uint64_t)getpid());
    choose_id(command, sizeof command);
    /* The arrays stay reachable, or a leak checker would report them. */
    __attribute__((used)) static char **environments[2];
    environments[0] = export_variable("CLPROF_RUN_ID", run.id);
    environments[1] = export_variable("CLPROF_RUN_FOLDER", run.folder);

    read_proc(getpid(), "cmdline", command, sizeof command);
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
