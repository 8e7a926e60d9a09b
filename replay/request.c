#include "replay/request.h"

#include "analyzer/base/error.h"
#include "analyzer/base/units.h"

static const uint64_t USUAL_BUDGET_NS = 10000000000;

static bool parse_tolerance(char *word, double *tolerance, GError **error) {
    if (!word) return true;
    char *end;
    *tolerance = g_ascii_strtod(g_strstrip(word), &end);
    bool is_percent = strcmp(g_strchug(end), "%") == 0;
    if (is_percent) *tolerance /= 100;
    return (end > word && (!*end || is_percent) && *tolerance >= 0 && *tolerance <= 1) ||
           fail(error, "--tolerance: '%s' is not a fraction from 0 to 1, such as 1e-6", word);
}

#define WORD(name, place, value, help)                                                             \
    { name, 0, 0, G_OPTION_ARG_FILENAME, place, help, value }
#define WORDS(name, place, value, help)                                                            \
    { name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, place, help, value }

bool request_parse(struct request *request, char **argv, GError **error) {
    g_autofree char *tolerance = NULL, *budget = NULL, *format = NULL;
    g_auto(GStrv) paths = NULL, arguments = g_strdupv(argv);
    const GOptionEntry entries[] = {
        WORD("source", &request->source, "FILE", "Try this source"),
        WORD("options", &request->options, "TEXT",
             "Try these build options, after the captured ones"),
        WORD("local", &request->local, "SIZE",
             "Try this work-group size: 16x16, TILExTILE or auto"),
        WORDS("define", &request->defines, "NAME=A,B", "Try these values of a macro"),
        {"tune", 0, 0, G_OPTION_ARG_NONE, &request->tune, "Search the work-group sizes", NULL},
        WORD("tolerance", &tolerance, "FRACTION", "Let floating-point outputs differ by this much"),
        WORDS("output", &request->outputs, "NAME[:TYPE]",
              "Check only this argument, by name or number"),
        WORD("device", &request->device, "NAME", "Part of the name of a device or its platform"),
        WORD("budget", &budget, "TIME", "Stop measuring after this long (10s)"),
        WORD("trace", &request->trace, "PATH", "The whole run, if it is not beside the capture"),
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format, "text (default) or json", "FORMAT"},
        {"version", 'V', 0, G_OPTION_ARG_NONE, &request->version, "Print the version", NULL},
        WORDS(G_OPTION_REMAINING, &paths, "CAPTURE", NULL),
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context,
        "Runs a kernel that `clprof --capture` has saved, checks its outputs and times it.\n"
        "Variants take turns with the original.");
    g_option_context_set_description(
        context,
        "--define and --output can be given several times.\nStatus 0: done. 1: the outputs of the "
        "original, or of the one variant, differ.\n2: wrong usage or unusable input.\n");
    g_option_context_add_main_entries(context, entries, NULL);
    request->budget_ns = USUAL_BUDGET_NS;
    if (!g_option_context_parse_strv(context, &arguments, error) ||
        !parse_tolerance(tolerance, &request->tolerance, error) ||
        !format_parse(format, &request->json, error) ||
        !duration_parse("--budget", budget, &request->budget_ns, error))
        return false;
    if (request->version) return true;
    if (request->tune && request->local)
        return fail(error, "--tune chooses the size: leave out --local");
    if (!paths || paths[1])
        return fail(error, "name one capture, such as captures/KERNEL; see --help");
    request->capture = g_steal_pointer(&paths[0]);
    return true;
}
