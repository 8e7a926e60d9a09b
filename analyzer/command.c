/* From the command line to a written report. */
#include "analyzer/command.h"

#include "analyzer/extension.h"
#include "analyzer/read/run.h"
#include "analyzer/symbols/symbols.h"
#include "analyzer/target.h"

#include <locale.h>

enum { MAX_WARNINGS = 10 };

static const struct output *choose_output(const struct options *options, GError **error) {
    static const struct output source = {"--show-kernel", .needs_traces = true,
                                         .write = show_kernel};
    if (options->show_kernel) return &source;
    g_autofree char *wanted = g_strstrip(g_strdup(options->format ?: "text"));
    g_autoptr(GString) names = g_string_new("");
    for (const struct output *const *output = all_outputs(); *output; output++) {
        if (g_ascii_strcasecmp((*output)->name, wanted) == 0) return *output;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*output)->name);
    }
    fail(error, "--format: '%s' is not one of %s", wanted, names->str);
    return NULL;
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

static bool run(struct options *options, reduce_function *reduce, GError **error) {
    if (options->version) return print_version(error);
    if (g_strcmp0(options->output_path, "-") == 0) g_clear_pointer(&options->output_path, g_free);
    const struct output *output = choose_output(options, error);
    if (!output || !target_check(options, error) || !symbols_start(options, error)) return false;
    int status = output->write_runs ? write_runs(output, options, error) : 0;
    if (status) return status > 0;

    struct profile *profile = run_read(options->inputs, options, reduce, error);
    if (!profile) return false;
    bool written = write_profile(output, &(struct report){profile, options, NULL}, error);
    print_warnings(profile, options);
    profile_free(profile);
    return written;
}

int report_main(int argc, char **argv, reduce_function *reduce) {
    /* For GLib's help text. Numbers keep the C locale, since programs read them. */
    setlocale(LC_CTYPE, "");
    struct options options = {0};
    if (argc > 1 && strcmp(argv[1], "compare") == 0) {
        symbols_start(&options, NULL);
        return compare_main(argv + 1);
    }
    GError *error = NULL;
    bool done = options_parse(&options, argv, &error) && run(&options, reduce, &error);
    options_clear(&options);
    return done ? STATUS_DONE : error_report(error);
}
