/* clprof: runs a program under the tracer, then reports on it. */
#include "launcher/child.h"
#include "launcher/environment.h"
#include "launcher/mpi.h"
#include "launcher/nothing.h"
#include "launcher/traces.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* As it was before the tracer was added, for the report. */
static char **own_environment;

/* Runs the program once, and returns its traces. */
static struct words record(struct attempt *attempt, const char *pattern) {
    const char *run_id = environment_new_run();
    setenv("CLPROF_OUTPUT", pattern, true);
    attempt->pattern = pattern;
    attempt->status =
        child_run(mpi_command(attempt->options->command, &attempt->program), STDOUT_FILENO);
    struct words traces = traces_find(pattern, run_id);
    if (!traces.count) nothing_explain(attempt);
    return traces;
}

static void report(const struct words *traces) {
    static struct words command;
    words_add(&command, tree_path("bin/clprof-report"));
    for (size_t i = 0; i < traces->count; i++) words_add(&command, traces->items[i]);
    environ = own_environment;
    if (access(command.items[0], X_OK) != 0)
        say("there is no report without %s", command.items[0]);
    else
        child_run(command.items, STDERR_FILENO);
}

static void run_once(struct attempt *attempt) {
    struct words traces = record(attempt, traces_pattern(attempt->options->settings.output));
    if (!traces.count) return;
    signal(SIGPIPE, SIG_IGN); /* a closed stderr must not replace the program's status */
    if (!attempt->options->no_report) report(&traces);
    if (traces.count == 1)
        say("wrote %s", traces.items[0]);
    else
        say("wrote %zu traces, %s to %s", traces.count, traces.items[0],
            traces.items[traces.count - 1]);
    free(traces.items);
}

static void run_repeatedly(struct attempt *attempt) {
    const char *folder = attempt->options->settings.output;
    unsigned runs = attempt->options->runs;
    traces_prepare_runs(folder);
    for (unsigned run = 1; run <= runs; run++) {
        say("run %u of %u", run, runs);
        struct words traces = record(attempt, traces_pattern_of_run(folder, run));
        free(traces.items);
        if (traces.count && !attempt->status) continue;
        /* An empty run makes `compare` refuse the set, which would pass for a shorter one. */
        traces_pattern_of_run(folder, run + 1);
        say("stopped at run %u, which %s", run, attempt->status ? "failed" : "recorded nothing");
        return;
    }
    say("wrote %u run%s to %s; next: clprof-report compare BASE %s", runs, runs == 1 ? "" : "s",
        folder, folder);
}

/* The ranks find their common run id themselves, and none knows when the others have finished. */
__attribute__((noreturn)) static void run_as_rank(const struct options *options, int rank) {
    if (options->runs) fail(STATUS_USAGE, "with --runs, put clprof before mpirun");
    setenv("CLPROF_OUTPUT", traces_pattern(options->settings.output), true);
    if (rank == 0 && !options->no_report)
        say("each rank writes a trace; afterwards run clprof-report on their folder");
    child_become(options->command);
}

int main(int argc, char **argv) {
    static struct options options;
    static struct words inherited;
    for (char **entry = environ; *entry; entry++) words_add(&inherited, *entry);
    own_environment = inherited.items;
    options_read(argc, argv, &options);

    struct attempt attempt = {.options = &options, .program = program_find(options.command[0])};
    attempt.loader = loader_find(&attempt.program);
    environment_add_tracer(&attempt.loader);

    int rank = mpi_own_rank();
    if (rank >= 0) run_as_rank(&options, rank);
    if (options.runs)
        run_repeatedly(&attempt);
    else
        run_once(&attempt);
    child_end_like(attempt.status);
}
