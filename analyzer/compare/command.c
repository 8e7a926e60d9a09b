#include "analyzer/compare/command.h"

#include "analyzer/base/error.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/compare/flags.h"
#include "analyzer/compare/load.h"
#include "analyzer/symbols/symbols.h"

static bool parse_arguments(struct compare_flags *flags, char ***paths, char **argv,
                            GError **error) {
    const GOptionEntry entries[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, paths, NULL, "BASE NEW"},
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
    if (!compare_flags_parse(flags, context, entries, argv, error)) return false;
    guint count = *paths ? g_strv_length(*paths) : 0;
    if (count == SIDES) return true;
    fail(error, "compare takes two paths, BASE and NEW, and got %u; see compare --help", count);
    return false;
}

static int compare(struct compare_flags *flags, char **paths, GError **error) {
    struct run_set *sides[SIDES] = {NULL, NULL};
    for (enum side side = BASE; side < SIDES && !*error; side++)
        sides[side] = load_run_set((char *[]){paths[side], NULL}, &(struct options){0}, error);

    struct comparison *comparison = NULL;
    if (!*error) {
        comparison = comparison_new(sides, &flags->settings, NULL, error);
        g_prefix_error(error, "%s and %s: ", paths[BASE], paths[NEW]);
    }
    int status = comparison ? compare_conclude(flags, comparison, error) : STATUS_UNUSABLE;
    comparison_free(comparison);
    for (enum side side = BASE; side < SIDES; side++) run_set_free(sides[side]);
    return status;
}

int compare_main(char **argv) {
    struct compare_flags flags;
    g_auto(GStrv) paths = NULL;
    GError *error = NULL;
    symbols_start(&(struct options){0}, NULL);
    int status = parse_arguments(&flags, &paths, argv, &error) ? compare(&flags, paths, &error)
                                                               : STATUS_UNUSABLE;
    settings_clear(&flags.settings);
    return error ? error_report(error) : status;
}
