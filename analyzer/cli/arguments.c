#include "analyzer/cli/arguments.h"

#include "analyzer/base/error.h"
#include "analyzer/base/units.h"
#include "analyzer/cli/registry.h"
#include "format/codec.h"

#include <math.h>

enum { MAX_JOBS = 1024, MAX_FACTOR = 1000 };

/* Values that are parsed after the command line has been split. */
struct words {
    char *sort, *time, *from, *to;
    char **what_if;
    int top, jobs;
};

void options_clear(struct options *options) {
    char **lists[] = {options->inputs,          options->hidden,          options->filters.kernels,
                      options->filters.buffers, options->filters.devices, options->filters.threads};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) g_strfreev(lists[i]);
    g_clear_pointer(&options->filters.labelled, g_hash_table_unref);
    g_clear_pointer(&options->changes, g_array_unref);
    g_free(options->format);
    g_free(options->output_path);
    g_free(options->sysroot);
    g_free(options->show_kernel);
    g_free(options->annotate);
    g_free(options->table);
    g_free(options->iteration);
    *options = (struct options){0};
}

/* Returns the word's place among the choices, 0 for no word, or -1. */
static int parse_choice(const char *flag, char *word, const char *choices, GError **error) {
    if (!word) return 0;
    g_auto(GStrv) names = g_strsplit(choices, ", ", -1);
    for (int i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(names[i], g_strstrip(word)) == 0) return i;
    fail(error, "%s: '%s' is not one of %s", flag, word, choices);
    return -1;
}

static void change_clear(void *change) {
    g_free(((struct change *)change)->patterns[0]);
}

static bool parse_change(GArray *changes, const char *word, GError **error) {
    g_autofree char *copy = g_strdup(word);
    char *pattern = strchr(copy, ':'), *factor = pattern ? strrchr(pattern, '=') : NULL, *end;
    if (!factor) return fail(error, "--what-if: '%s' is not like kernel:flux=0.5", word);
    *pattern++ = *factor++ = '\0';
    int kind = parse_choice("--what-if", copy, "kernel, transfer, host, region, wait", error);
    if (kind < 0) return false;
    double value = g_ascii_strtod(g_strstrip(factor), &end);
    if (end == factor || *end || !(value >= 0 && value <= MAX_FACTOR))
        return fail(error, "--what-if: '%s' is not a factor from 0 to %d, such as 0.5", factor,
                    MAX_FACTOR);
    if (kind == CHANGE_WAIT && value != 0)
        return fail(error, "--what-if: a wait can only be removed, with =0");
    g_autofree char *text = g_strdup_printf("%s:%s=%s", copy, g_strstrip(pattern), factor);
    struct change change = {kind, {g_strdup(pattern)}, value, intern_string(string_of(text))};
    g_array_append_val(changes, change);
    return true;
}

static bool parse_changes(struct options *options, char **words, GError **error) {
    if (!words) return true;
    options->changes = g_array_new(false, false, sizeof(struct change));
    g_array_set_clear_func(options->changes, change_clear);
    for (; *words; words++)
        if (!parse_change(options->changes, *words, error)) return false;
    return true;
}

static bool parse_words(struct options *options, struct words *words, GError **error) {
    struct filters *filters = &options->filters;
    int sort = parse_choice("--sort", words->sort, "total, count, mean, max, name", error);
    int time =
        sort < 0 ? -1 : parse_choice("--time", words->time, "device, idle, wait, mpi, host", error);
    if (time < 0 || !duration_parse("--from", words->from, &filters->from_ns, error) ||
        !duration_parse("--to", words->to, &filters->to_ns, error) ||
        !parse_changes(options, words->what_if, error))
        return false;
    if (words->to && filters->to_ns <= filters->from_ns)
        return fail(error, "--to: %s is not after the start of the window", words->to);
    if (words->top < 1 && words->top != G_MININT) return fail(error, "--top: give 1 or more");
    if (words->jobs < 0 || words->jobs > MAX_JOBS)
        return fail(error, "--jobs: give a number from 1 to %d", MAX_JOBS);
    options->sort = sort;
    options->time = time;
    options->top = MAX(words->top, 0);
    options->jobs = words->jobs;
    if (!options->inputs) options->inputs = g_strdupv((char *[]){"trace.bin", NULL});
    return true;
}

static char *describe_formats(void) {
    GString *text = g_string_new("Formats:\n");
    for (const struct output *const *output = outputs; *output; output++)
        g_string_append_printf(text, "  %-18s %s\n", (*output)->name, (*output)->summary);
    g_string_append(text, "\nSubcommands, each with its own --help:\n");
    for (const struct subcommand *command = subcommands; command->name; command++)
        g_string_append_printf(text, "  %-18s %s\n", command->name, command->summary);
    g_string_append(
        text, "\nA CHANGE is kernel:, transfer:, host:, region: or wait:, then PATTERN=FACTOR."
              "\nA PATTERN may hold * and ?. Filters, --hide and --what-if can be given several "
              "times.\nStatus: 0 done, 1 compare found a regression, 2 wrong usage or "
              "unusable input.\n");
    return g_string_free(text, FALSE);
}

/* File name arguments come through as bytes; others would be refused outside the locale. */
#define TEXT_OPTION(name, letter, into, what, help)                                                \
    { name, letter, 0, G_OPTION_ARG_FILENAME, into, help, what }
#define LIST_OPTION(name, into, what, help)                                                        \
    { name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)(into), help, what }
#define NUMBER_OPTION(name, letter, into, help)                                                    \
    { name, letter, 0, G_OPTION_ARG_INT, into, help, "N" }
#define FLAG_OPTION(name, into, help)                                                              \
    { name, 0, 0, G_OPTION_ARG_NONE, into, help, NULL }

bool options_parse(struct options *options, char **argv, GError **error) {
    struct filters *filters = &options->filters;
    struct words words = {.top = G_MININT};
    const GOptionEntry entries[] = {
        TEXT_OPTION("format", 'f', &options->format, "FORMAT", "One of those below; default text"),
        TEXT_OPTION("output", 'o', &options->output_path, "PATH", "Write there, not to stdout"),
        LIST_OPTION("kernel", &filters->kernels, "PATTERN", "Only these kernels, by name or label"),
        LIST_OPTION("buffer", &filters->buffers, "PATTERN",
                    "Only these buffers, by name or FILE:LINE"),
        LIST_OPTION("device", &filters->devices, "NAME",
                    "Only this device: its number or part of its name"),
        LIST_OPTION("thread", &filters->threads, "PATTERN", "Only these threads, by name or id"),
        TEXT_OPTION("from", 0, &words.from, "TIME",
                    "Only what was enqueued from then on, such as 2s"),
        TEXT_OPTION("to", 0, &words.to, "TIME", "Only what was enqueued before then"),
        LIST_OPTION("hide", &options->hidden, "PATTERN",
                    "Leave out frames of this module, file or function"),
        TEXT_OPTION("sort", 0, &words.sort, "KEY", "total (default), count, mean, max or name"),
        TEXT_OPTION("table", 0, &options->table, "NAME",
                    "Only this table, as text, markdown or csv"),
        NUMBER_OPTION("top", 0, &words.top, "Rows in each table"),
        FLAG_OPTION("all", &options->all, "Cut no table, and show the frames inside libraries"),
        FLAG_OPTION("brief", &options->brief, "Only the first screen"),
        TEXT_OPTION("iteration", 0, &options->iteration, "PATTERN",
                    "The FILE:LINE, function, kernel or region that marks one"),
        LIST_OPTION("what-if", &words.what_if, "CHANGE",
                    "Predict the wall time with, say, kernel:flux=0.5"),
        FLAG_OPTION("bottom-up", &options->bottom_up, "Show the callers of each kernel"),
        TEXT_OPTION("show-kernel", 0, &options->show_kernel, "NAME",
                    "Print its source and build log"),
        TEXT_OPTION("annotate", 0, &options->annotate, "FILE",
                    "List a host source file with figures by line"),
        FLAG_OPTION("no-source", &options->no_source, "Leave host and kernel source out of a page"),
        TEXT_OPTION("time", 0, &words.time, "KIND",
                    "For folded: device (default), idle, wait, mpi or host"),
        TEXT_OPTION("sysroot", 0, &options->sysroot, "DIR",
                    "Look there for binaries, debug files, sources"),
        FLAG_OPTION("debuginfod", &options->debuginfod, "Fetch debug files from DEBUGINFOD_URLS"),
        NUMBER_OPTION("jobs", 'j', &words.jobs, "Threads that read traces; default one per core"),
        FLAG_OPTION("version", &options->version, "Print the version"),
        LIST_OPTION(G_OPTION_REMAINING, &options->inputs, "[TRACE|PROFILE.json|DIR...]", NULL),
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autofree char *formats = describe_formats();
    g_option_context_set_summary(
        context, "Shows where the time of a traced program went. Reads trace.bin by default.");
    g_option_context_set_description(context, formats);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) arguments = g_strdupv(argv);
    g_autoptr(GError) wrong = NULL;
    bool parsed = g_option_context_parse_strv(context, &arguments, &wrong)
                      ? parse_words(options, &words, error)
                      : fail(error, "%s; see --help", wrong->message);
    g_strfreev(words.what_if);
    g_free(words.sort);
    g_free(words.time);
    g_free(words.from);
    g_free(words.to);
    return parsed;
}
