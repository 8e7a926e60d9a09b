#include "analyzer/compare/flags.h"

#include "analyzer/base/error.h"
#include "analyzer/json/read.h"

#include <errno.h>
#include <string.h>

struct parser {
    struct compare_flags *flags;
    struct settings typed; /* its threshold is negative until a flag sets it */
};

static gboolean take_format(const char *flag G_GNUC_UNUSED, const char *value, void *data,
                            GError **error) {
    static const struct {
        const char *name;
        printer *print;
    } formats[] = {{"text", comparison_print_text},
                   {"markdown", comparison_print_markdown},
                   {"json", comparison_print_json},
                   {"html", comparison_print_html}};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(value, formats[i].name) != 0) continue;
        ((struct parser *)data)->flags->print = formats[i].print;
        return TRUE;
    }
    return fail(error, "--format %s: compare writes text, markdown, json or html", value);
}

static gboolean take_rule(const char *flag, const char *value, void *data, GError **error) {
    if ((strcmp(flag, "--ignore") == 0 ? settings_ignore
         : strcmp(flag, "--fail-on") == 0
             ? settings_fail_on
             : settings_threshold)(&((struct parser *)data)->typed, value, error))
        return TRUE;
    g_prefix_error(error, "%s: ", flag);
    return FALSE;
}

/* Flags come after the file, wherever they stand, so that they win. */
static bool gather_settings(struct settings *settings, const char *path, struct settings *typed,
                            GError **error) {
    if (path) {
        g_autofree char *text = text_read(path, error);
        if (!text) return false;
        if (!settings_parse(settings, text, error)) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
    }
    if (typed->threshold >= 0) settings->threshold = typed->threshold;
    settings->fail_on |= typed->fail_on;
    gsize count = 0;
    g_autofree struct rule *rules = g_array_steal(typed->rules, &count);
    g_array_append_vals(settings->rules, rules, count);
    return true;
}

bool compare_flags_parse(struct compare_flags *flags, GOptionContext *context,
                         const GOptionEntry *more, char **argv, GError **error) {
    g_autofree char *path = NULL;
    const GOptionEntry entries[] = {
        {"threshold", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_rule,
         "The least change that counts (default 5)", "[PATTERN=]PERCENT"},
        {"ignore", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_rule,
         "Leave out these kernels or regions", "PATTERN"},
        {"fail-on", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_rule,
         "mean_time, first_time, transfer_time, build_time or all", "FIGURE"},
        {"settings", 0, 0, G_OPTION_ARG_FILENAME, &path, "A file of such rules", "FILE"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &flags->strict, "Fail if the result is inconclusive",
         NULL},
        {"format", 'f', 0, G_OPTION_ARG_CALLBACK, take_format,
         "text (default), markdown, json or html", "FORMAT"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &flags->all, "Also show what stayed the same", NULL},
        G_OPTION_ENTRY_NULL,
    };
    *flags = (struct compare_flags){.print = comparison_print_text};
    struct parser parser = {.flags = flags};
    settings_init(&flags->settings);
    settings_init(&parser.typed);
    parser.typed.threshold = -1;
    GOptionGroup *group = g_option_group_new("compare", "", "", &parser, NULL);
    g_option_group_add_entries(group, entries);
    g_option_group_add_entries(group, more);
    g_option_context_set_main_group(context, group);
    g_auto(GStrv) arguments = g_strdupv(argv);
    bool is_good = g_option_context_parse_strv(context, &arguments, error) &&
                   gather_settings(&flags->settings, path, &parser.typed, error);
    settings_clear(&parser.typed);
    return is_good;
}

int compare_conclude(const struct compare_flags *flags, const struct comparison *comparison,
                     GError **error) {
    flags->print(comparison, flags->all, stdout);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail(error, "standard output: %s", g_strerror(errno));
        return STATUS_UNUSABLE;
    }
    return comparison->verdicts[VERDICT_REGRESSED] || (flags->strict && comparison->open)
               ? STATUS_REGRESSED
               : STATUS_DONE;
}
