/* clprof: runs a program under the tracer, then reports on it. */
#include "format/identity.h"
#include "launcher/child.h"
#include "launcher/early.h"
#include "launcher/environment.h"
#include "launcher/options.h"
#include "launcher/traces.h"

#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct run {
    struct options options;
    struct program program;
    struct loader loader;
    const char *pattern; /* of the traces */
    const char *folder;  /* theirs, if it was there before the run */
    int status;          /* from waitpid() */
};

/* As it was before the tracer was added, for the report and for trying the drivers. */
static char **own_environment;

/* ---- Why a run left no trace. ---- */

/* A cause that is certain, with its remedy, or NULL. */
static const char *known_cause(const struct run *run) {
    const char *name = run->options.command[0];
    if (run->folder && access(run->folder, F_OK) != 0)
        return text_of("%s has been removed. Choose another place with -o.", run->folder);
    if (run->program.is_privileged)
        return text_of(
            "%s is setuid or setgid, so LD_PRELOAD is ignored. Try a copy without that bit.", name);
    if (run->program.kind == PROGRAM_STATIC)
        return text_of("%s is statically linked, so nothing can be preloaded. Link it dynamically.",
                       name);
    if (run->program.kind == PROGRAM_FOREIGN)
        return text_of("%s is for another processor or word size. Build clprof for that one.",
                       name);
    return NULL;
}

static void list_possible_causes(const struct run *run) {
    say("A trace starts at the first OpenCL context, region or MPI call. Possible causes:");
    if (WIFSIGNALED(run->status))
        say("- It ended by a signal (%s), perhaps before it got that far.",
            strsignal(WTERMSIG(run->status)));
    else if (WEXITSTATUS(run->status))
        say("- It ended with status %d, perhaps before it got that far.", WEXITSTATUS(run->status));
    if (run->options.settings.rank_ranges)
        say("- CLPROF_RANKS may name none of its ranks. Try without it.");
    if (!run->loader.path)
        say("- No libOpenCL.so.1 was found. Install an OpenCL driver, or set LD_LIBRARY_PATH.");
    else if (loader_finds_no_platform(&run->loader))
        say("- %s finds no OpenCL platform. Install a driver, or check OCL_ICD_VENDORS.",
            run->loader.path);
    else
        say("- It may want another kind of device (see clinfo -l), or an option to use OpenCL.");
    if (run->loader.path && !run->loader.loads_layer)
        say("- %s does not load clprof as a layer. Opened by its full path or through DT_RPATH, "
            "it hides the calls: try ocl-icd's or Khronos's.",
            run->loader.path);
    else
        say("- It may open a driver itself, or a libOpenCL of its own that has no layers.");
    say("- sudo, env -i, ssh and containers drop the tracer. Put clprof after them.");
    say("- The trace may have been removed, or a line above says why it was not written.");
    say("- A process on another host or in the background may write its trace elsewhere, or "
        "later.");
}

static void explain_missing_trace(const struct run *run) {
    environ = own_environment;
    struct stat output;
    if (stat(run->pattern, &output) == 0 && !S_ISREG(output.st_mode)) {
        say("no report: %s is not a regular file", run->pattern);
        return;
    }
    say("nothing was recorded.");
    const char *cause = known_cause(run);
    if (cause)
        say("%s", cause);
    else
        list_possible_causes(run);
}

/* ---- Running. ---- */

/* Runs the program once, and returns its traces. */
static struct strings record(struct run *run, const char *pattern) {
    const char *run_id = environment_new_run();
    setenv("CLPROF_OUTPUT", pattern, true);
    traces_check_folder(pattern);
    const char *folder = dirname(text_of("%s", pattern));
    run->folder = access(folder, F_OK) == 0 ? folder : NULL;
    run->pattern = pattern;
    bool samples = early_prepare(&run->options.settings);
    run->status = child_run(environment_forward(run->options.command, &run->program), STDOUT_FILENO,
                            samples ? early_start : NULL);
    early_stop();
    struct strings traces = traces_find(pattern, run_id);
    if (!traces.count) explain_missing_trace(run);
    return traces;
}

static void report(const struct options *options, const struct strings *traces) {
    static struct strings command;
    strings_add(&command, tree_path("bin/clprof-report"));
    strings_add(&command, options->all ? "--all" : "--brief");
    strings_add(&command, "--");
    for (size_t i = 0; i < traces->count; i++) strings_add(&command, traces->items[i]);
    environ = own_environment;
    if (access(command.items[0], X_OK) != 0)
        say("there is no report without %s", command.items[0]);
    else
        child_run(command.items, STDERR_FILENO, NULL);
}

static void run_once(struct run *run) {
    struct strings traces = record(run, traces_pattern(run->options.settings.output));
    if (!traces.count) return;
    signal(SIGPIPE, SIG_IGN); /* a closed stderr must not replace the program's status */
    if (!run->options.no_report) report(&run->options, &traces);
    if (traces.count == 1)
        say("wrote %s", traces.items[0]);
    else
        say("wrote %zu traces, %s to %s", traces.count, traces.items[0],
            traces.items[traces.count - 1]);
    if (!run->options.no_report && !run->options.all)
        say("for all tables and the call tree: clprof-report %s", traces_for_shell(&traces));
    free(traces.items);
}

static void run_repeatedly(struct run *run) {
    const char *folder = run->options.settings.output;
    unsigned runs = run->options.runs;
    traces_prepare_runs(folder);
    for (unsigned number = 1; number <= runs; number++) {
        say("run %u of %u", number, runs);
        struct strings traces = record(run, traces_pattern_of_run(folder, number));
        free(traces.items);
        if (traces.count && !run->status) continue;
        /* An empty run makes `compare` refuse the set, which would pass for a shorter one. */
        traces_pattern_of_run(folder, number + 1);
        say("stopped at run %u, which %s", number, run->status ? "failed" : "recorded nothing");
        if (!run->status) exit(STATUS_USAGE);
        return;
    }
    say("wrote %u run%s to %s; next: clprof-report compare BASE %s", runs, runs == 1 ? "" : "s",
        folder, folder);
}

/* The rank that mpirun or srun has started this launcher as, or -1. */
static int own_rank(void) {
    /* Slurm numbers an interactive shell as task 0 too. An mpirun started there still counts. */
    bool is_shell =
        FIRST_SET("SLURM_PTY_PORT") && !FIRST_SET("OMPI_COMM_WORLD_RANK", "MPI_LOCALRANKID");
    return is_shell ? -1 : rank_from_environment();
}

/* The ranks find their common run id themselves, and none knows when the others have finished. */
__attribute__((noreturn)) static void run_as_rank(const struct options *options, int rank) {
    if (options->runs) fail(STATUS_USAGE, "with --runs, put clprof before mpirun");
    const char *pattern = traces_pattern(options->settings.output);
    if (settings_select_rank(&options->settings, (uint32_t)rank)) traces_check_folder(pattern);
    setenv("CLPROF_OUTPUT", pattern, true);
    if (rank == 0 && !options->no_report)
        say("each rank writes a trace; afterwards run clprof-report on their folder");
    child_exec(options->command);
}

/* The start of a command for a program that needs libraries that the launcher does not, and that
 * starts a launcher for each of its runs. */
static struct strings helper_command(const char *path, const struct options *options) {
    struct strings command = {0};
    strings_add(&command, tree_path(path));
    strings_add(&command, text_of("--launcher=%s", tree_path("bin/clprof")));
    for (size_t i = 0; i < options->passed_on.count; i++)
        strings_add(&command, options->passed_on.items[i]);
    return command;
}

__attribute__((noreturn)) static void run_gate(const struct options *options) {
    const char *folder = options->settings.output;
    if (own_rank() >= 0) fail(STATUS_USAGE, "with --against, put clprof before mpirun");
    traces_prepare_runs(text_of("%s/base", folder));
    traces_prepare_runs(text_of("%s/new", folder));
    struct strings command = helper_command("lib/clprof/clprof-gate", options);
    strings_add(&command, text_of("--folder=%s", folder));
    if (options->all) strings_add(&command, "--all");
    strings_add(&command, "--");
    for (char **word = options->command; *word; word++) strings_add(&command, *word);
    child_exec(command.items);
}

__attribute__((noreturn)) static void run_doctor(const struct options *options) {
    const char *selftest = tree_path("lib/clprof/clprof-selftest");
    struct loader loader = loader_of(program_find(selftest));
    struct strings command = helper_command("lib/clprof/clprof-doctor", options);
    strings_add(&command, text_of("--selftest=%s", selftest));
    if (loader.path) strings_add(&command, text_of("--loader=%s", loader.path));
    if (loader.loads_layer) strings_add(&command, "--loads-layer");
    child_exec(command.items);
}

int main(int argc, char **argv) {
    static struct run run;
    static struct strings inherited;
    for (char **entry = environ; *entry; entry++) strings_add(&inherited, *entry);
    own_environment = inherited.items;
    options_read(argc, argv, &run.options);
    if (run.options.doctor) run_doctor(&run.options);
    if (run.options.passed_on.count) run_gate(&run.options);

    run.program = program_find(run.options.command[0]);
    run.loader = loader_of(run.program);
    environment_add_tracer(&run.loader);

    int rank = own_rank();
    if (rank >= 0) run_as_rank(&run.options, rank);
    if (run.options.runs)
        run_repeatedly(&run);
    else
        run_once(&run);
    child_exit_like(run.status);
}
