#include "analyzer/cli/command.h"

#include "analyzer/base/error.h"
#include "analyzer/base/target.h"
#include "analyzer/cli/arguments.h"
#include "analyzer/cli/registry.h"
#include "analyzer/read/inputs.h"
#include "analyzer/read/run.h"
#include "analyzer/symbols/symbols.h"

#include <locale.h>
#include <signal.h>
#include <sys/stat.h>

enum { MAX_WARNINGS = 10 };

static bool answers_what_if(const struct output *output, const struct options *options) {
    if (strcmp(output->name, "csv") == 0) return options->table;
    return (output->takes_table && !options->annotate) || strcmp(output->name, "json") == 0;
}

static const struct output *choose_output(const struct options *options, GError **error) {
    const struct output *output =
        options->show_kernel ? &output_show_kernel : output_named(options->format ?: "text", error);
    if (output && options->changes && !answers_what_if(output, options)) {
        fail(error,
             "--what-if: the answer comes as text, markdown or json, or with --table as csv");
        return NULL;
    }
    if (!output || !(options->table || options->annotate)) return output;
    if (options->table && options->annotate)
        fail(error, "--annotate: is a table of its own; leave out --table");
    else if (output->takes_table)
        return output;
    else
        fail(error, "--%s: %s has no single tables; text, markdown and csv do",
             options->table ? "table" : "annotate", output->name);
    return NULL;
}

/* `-o trace.bin` is an easy slip, since the launcher's -o does name a trace. */
static bool check_output_path(const struct options *options, GError **error) {
    const char *path = options->output_path;
    struct stat target, input;
    if (!path || stat(path, &target) < 0) return true;
    if (input_is_trace(path))
        return fail(error, "%s: is a trace; -o names the report to write", path);
    for (char **name = options->inputs; *name; name++)
        if (stat(*name, &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return fail(error, "%s: is an input; -o names the report to write", path);
    return true;
}

/* Returns what the output's own `write_runs` does. */
static int write_runs(const struct output *output, const struct options *options, GError **error) {
    struct target target;
    target_open(&target, options->output_path);
    int status = output->write_runs(options, target.out, error);
    return target_close(&target, status > 0, error) || status <= 0 ? status : -1;
}

static void print_warnings(const struct profile *profile, const struct options *options) {
    guint shown = options->all ? profile->warnings->len : MIN(profile->warnings->len, MAX_WARNINGS);
    for (guint i = 0; i < shown; i++) warning_print(profile->warnings->pdata[i]);
    if (shown < profile->warnings->len)
        fprintf(stderr, "clprof-report: %u more warnings; --all shows them\n",
                profile->warnings->len - shown);
}

static bool write_profile(const struct output *output, struct report *report, GError **error) {
    if (output->needs_traces && report->profile->from_json)
        return fail(error, "%s needs traces: a JSON profile holds only totals", output->name);
    if (output->opens_file) return output->write(report, error);
    struct target target;
    target_open(&target, report->options->output_path);
    report->out = target.out;
    return target_close(&target, output->write(report, error), error);
}

static bool print_version(GError **error) {
    struct target target;
    target_open(&target, NULL);
    fputs("clprof-report " CLPROF_VERSION "\n", target.out);
    return target_close(&target, true, error);
}

static bool write_report(struct options *options, GError **error) {
    if (options->version) return print_version(error);
    if (g_strcmp0(options->output_path, "-") == 0) g_clear_pointer(&options->output_path, g_free);
    const struct output *output = choose_output(options, error);
    if (!output || !check_output_path(options, error) || !symbols_start(options, error))
        return false;
    int status = output->write_runs ? write_runs(output, options, error) : 0;
    if (status) return status > 0;

    struct profile *profile = run_read(options->inputs, options, error);
    if (!profile) return false;
    bool written = write_profile(output, &(struct report){profile, options, NULL}, error);
    if (!options->brief || strcmp(output->name, "text") != 0) print_warnings(profile, options);
    profile_free(profile);
    return written;
}

static void end_by_signal(int number) {
    target_abandon(); /* NOLINT(bugprone-signal-handler): it only unlinks */
    signal(number, SIG_DFL);
    raise(number);
}

static void leave_no_scratch_file(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (signal(endings[i], end_by_signal) == SIG_IGN) signal(endings[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead */
}

int report_main(int argc, char **argv, struct cluster cluster) {
    /* For GLib's help text. Numbers keep the C locale, since programs read them. */
    setlocale(LC_CTYPE, "");
    leave_no_scratch_file();
    for (const struct subcommand *command = subcommands; argc > 1 && command->name; command++)
        if (strcmp(argv[1], command->name) == 0) return command->main(argv + 1);
    struct options options = {.cluster = cluster};
    GError *error = NULL;
    bool done = options_parse(&options, argv, &error) && write_report(&options, &error);
    options_clear(&options);
    return done ? STATUS_DONE : error_report(error);
}
