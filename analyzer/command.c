/* From the command line to a written report. */
#include "analyzer/command.h"

#include "analyzer/extension.h"
#include "analyzer/symbols/symbols.h"
#include "analyzer/text/text.h"

#include <errno.h>
#include <locale.h>
#include <sys/stat.h>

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

/* `-o trace.bin` is an easy slip, since the launcher's -o does name a trace. */
static bool check_target(const struct options *options, GError **error) {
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

static FILE *open_target(const char *path, GError **error) {
    FILE *out = path ? fopen(path, "we") : stdout;
    if (!out) fail(error, "%s: %s", path, g_strerror(errno));
    return out;
}

static bool close_target(FILE *out, const char *path, GError **error) {
    bool written = fflush(out) == 0 && !ferror(out);
    if (path && fclose(out) != 0) written = false;
    return written || fail(error, "%s: %s", path ?: "standard output", g_strerror(errno));
}

/* Collected in memory, so that the target is untouched unless there is something to write. */
static int write_runs(const struct output *output, const struct options *options, GError **error) {
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (!memory) g_error("out of memory");
    int status = output->write_runs(options, memory, error);
    fclose(memory);
    if (status <= 0) return status;
    FILE *out = open_target(options->output_path, error);
    if (!out) return -1;
    fwrite(text, 1, size, out);
    return close_target(out, options->output_path, error) ? 1 : -1;
}

static void print_warnings(const struct profile *profile, const struct options *options) {
    guint shown = options->all ? profile->warnings->len : MIN(profile->warnings->len, MAX_WARNINGS);
    for (guint i = 0; i < shown; i++) warning_print(profile->warnings->pdata[i]);
    if (shown < profile->warnings->len)
        fprintf(stderr, "clprof-report: %u more warnings; --all shows them\n",
                profile->warnings->len - shown);
}

static bool write_profile(const struct output *output, struct report *report, GError **error) {
    const char *path = report->options->output_path;
    if (output->needs_traces && report->profile->from_json)
        return fail(error, "%s needs traces: a JSON profile holds only totals", output->name);
    if (output->opens_file) return output->write(report, error);
    report->out = open_target(path, error);
    if (!report->out) return false;
    bool written = output->write(report, error);
    return close_target(report->out, path, written ? error : NULL) && written;
}

static bool run(struct options *options, reduce_function *reduce, GError **error) {
    if (options->version) {
        puts("clprof-report " CLPROF_VERSION);
        return close_target(stdout, NULL, error);
    }
    if (g_strcmp0(options->output_path, "-") == 0) g_clear_pointer(&options->output_path, g_free);
    const struct output *output = choose_output(options, error);
    if (!output || !check_target(options, error) || !symbols_start(options, error)) return false;
    int status = output->write_runs ? write_runs(output, options, error) : 0;
    if (status) return status > 0;

    struct profile *profile = profile_read(options->inputs, options, reduce, error);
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
        return compare_main(argc - 1, argv + 1);
    }
    GError *error = NULL;
    bool done = options_parse(&options, argv, &error) && run(&options, reduce, &error);
    options_clear(&options);
    return done ? STATUS_DONE : error_report(error);
}
