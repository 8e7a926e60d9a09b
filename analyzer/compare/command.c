#include "analyzer/compare/command.h"

#include "analyzer/base/error.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/compare/load.h"
#include "analyzer/compare/print.h"
#include "analyzer/json/read.h"
#include "analyzer/symbols/symbols.h"

#include <errno.h>
#include <string.h>

struct request {
    char **paths;
    char *settings_path;
    printer *print;
    gboolean all;
    struct settings flags; /* its threshold is negative until a flag sets it */
};

static gboolean take_format(const char *flag G_GNUC_UNUSED, const char *value, void *data,
                            GError **error) {
    struct request *request = data;
    if (g_ascii_strcasecmp(value, "text") == 0)
        request->print = comparison_print_text;
    else if (g_ascii_strcasecmp(value, "markdown") == 0)
        request->print = comparison_print_markdown;
    else if (g_ascii_strcasecmp(value, "json") == 0)
        request->print = comparison_print_json;
    else
        return fail(error, "--format %s: compare writes text, markdown or json", value);
    return TRUE;
}

static gboolean take_rule(const char *flag, const char *value, void *data, GError **error) {
    struct settings *flags = &((struct request *)data)->flags;
    if (strcmp(flag, "--ignore") == 0 ? settings_ignore(flags, value, error)
                                      : settings_threshold(flags, value, error))
        return TRUE;
    g_prefix_error(error, "%s: ", flag);
    return FALSE;
}

static bool parse_arguments(struct request *request, char **argv, GError **error) {
    const GOptionEntry entries[] = {
        {"threshold", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_rule,
         "The least change that counts (default 5)", "[PATTERN=]PERCENT"},
        {"ignore", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_rule,
         "Leave out these kernels or regions", "PATTERN"},
        {"settings", 0, 0, G_OPTION_ARG_FILENAME, &request->settings_path,
         "A file of thresholds and ignores", "FILE"},
        {"format", 'f', 0, G_OPTION_ARG_CALLBACK, take_format, "text (default), markdown or json",
         "FORMAT"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &request->all, "Also show what stayed the same", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->paths, NULL, "BASE NEW"},
        G_OPTION_ENTRY_NULL,
    };
    g_set_prgname("clprof-report compare");
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context,
        "Tells whether NEW is slower than BASE. Each is a folder from `clprof --runs`, its\n"
        "baseline from `clprof-report --format json`, or one run: a trace, a folder of\n"
        "traces or a JSON profile.");
    g_option_context_set_description(
        context, "Status 0: no regression. 1: a regression. 2: wrong usage or unusable input.\n");
    GOptionGroup *group = g_option_group_new("compare", "", "", request, NULL);
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    g_auto(GStrv) arguments = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &arguments, error)) return false;
    guint count = request->paths ? g_strv_length(request->paths) : 0;
    if (count == SIDES) return true;
    fail(error, "compare takes two paths, BASE and NEW, and got %u; see compare --help", count);
    return false;
}

/* Flags come after the file, wherever they stand, so that they win. */
static bool gather_settings(struct request *request, struct settings *settings, GError **error) {
    if (request->settings_path) {
        g_autofree char *text = text_read(request->settings_path, error);
        if (!text) return false;
        if (!settings_parse(settings, text, error)) {
            g_prefix_error(error, "%s: ", request->settings_path);
            return false;
        }
    }
    if (request->flags.threshold >= 0) settings->threshold = request->flags.threshold;
    gsize count = 0;
    g_autofree struct rule *rules = g_array_steal(request->flags.rules, &count);
    g_array_append_vals(settings->rules, rules, count);
    return true;
}

static bool write_result(const struct request *request, const struct comparison *comparison,
                         GError **error) {
    request->print(comparison, request->all, stdout);
    if (fflush(stdout) == 0 && !ferror(stdout)) return true;
    return fail(error, "standard output: %s", g_strerror(errno));
}

static int compare(const struct request *request, struct settings *settings, GError **error) {
    const struct options options = {.without_model = true};
    struct run_set *sides[SIDES] = {NULL, NULL};
    for (enum side side = BASE; side < SIDES && !*error; side++)
        sides[side] = load_run_set((char *[]){request->paths[side], NULL}, &options, error);

    struct comparison *comparison = NULL;
    if (!*error) {
        comparison = comparison_new(sides, settings, error);
        g_prefix_error(error, "%s and %s: ", request->paths[BASE], request->paths[NEW]);
    }
    int status = STATUS_UNUSABLE;
    if (comparison && write_result(request, comparison, error))
        status = comparison->verdicts[VERDICT_REGRESSED] > 0 ? STATUS_REGRESSED : STATUS_DONE;
    comparison_free(comparison);
    for (enum side side = BASE; side < SIDES; side++) run_set_free(sides[side]);
    return status;
}

int compare_main(char **argv) {
    struct request request = {.print = comparison_print_text};
    struct settings settings;
    settings_init(&settings);
    settings_init(&request.flags);
    request.flags.threshold = -1;

    symbols_start(&(struct options){0}, NULL);
    GError *error = NULL;
    int status = STATUS_UNUSABLE;
    if (parse_arguments(&request, argv, &error) && gather_settings(&request, &settings, &error))
        status = compare(&request, &settings, &error);

    settings_clear(&settings);
    settings_clear(&request.flags);
    g_strfreev(request.paths);
    g_free(request.settings_path);
    return error ? error_report(error) : status;
}
