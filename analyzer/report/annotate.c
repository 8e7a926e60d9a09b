#include "analyzer/report/annotate.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/explain/explain.h"
#include "analyzer/host/host.h"
#include "analyzer/report/line_figures.h"
#include "analyzer/report/listing.h"
#include "analyzer/source/host_source.h"

#include <sys/stat.h>

enum { WHOLE_LINES = 1000, CONTEXT_LINES = 10, NAMED_FILES = 10 };

/* ---- Which file ---- */

static bool is_same_file(const char *file, const char *name) {
    struct stat a, b;
    return g_str_equal(file, name) || (stat(name, &a) == 0 && stat(file, &b) == 0 &&
                                       a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

static bool ends_with(const char *file, const char *name) {
    g_autofree char *whole = g_strconcat("/", file, NULL);
    g_autofree char *end = g_canonicalize_filename(name, "/");
    return g_str_has_suffix(whole, end);
}

static bool ends_with_in_any_case(const char *file, const char *name) {
    g_autofree char *a = g_ascii_strdown(file, -1), *b = g_ascii_strdown(name, -1);
    return ends_with(a, b);
}

static bool is_namesake(const char *file, const char *name) {
    return ends_with_in_any_case(file, base_name(name));
}

static GPtrArray *files_that(bool (*fit)(const char *file, const char *name), GHashTable *files,
                             const char *name) {
    GPtrArray *found = g_ptr_array_new();
    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(files, NULL);
    for (const char **file = all; *file; file++)
        if (!fit || fit(*file, name)) g_ptr_array_add(found, (void *)*file);
    g_ptr_array_sort(found, text_order);
    return found;
}

static const char *files_text(const GPtrArray *files, bool with_folders) {
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < MIN(files->len, NAMED_FILES); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               with_folders ? (const char *)files->pdata[i]
                                            : base_name(files->pdata[i]));
    if (files->len > NAMED_FILES)
        g_string_append_printf(text, " and %s more", COUNT(files->len - NAMED_FILES));
    return intern_text(text->str);
}

static const char *choose_file(GHashTable *files, const char *name, GError **error) {
    bool (*const fits[])(const char *, const char *) = {is_same_file, ends_with,
                                                        ends_with_in_any_case};
    for (size_t i = 0; i < G_N_ELEMENTS(fits); i++) {
        g_autoptr(GPtrArray) found = files_that(fits[i], files, name);
        if (found->len == 1 || g_ptr_array_find(found, intern_text(name), NULL))
            return found->len == 1 ? found->pdata[0] : intern_text(name);
        if (!found->len) continue;
        fail(error, "--annotate: '%s' fits %s; give more of the path", name,
             files_text(found, true));
        return NULL;
    }
    g_autoptr(GPtrArray) namesakes = files_that(is_namesake, files, name);
    g_autoptr(GPtrArray) all = files_that(NULL, files, name);
    if (all->len)
        fail(error, "--annotate: no call in this report comes from '%s'; some come from %s", name,
             files_text(namesakes->len ? namesakes : all, namesakes->len));
    else
        fail(error, "--annotate: no call in this report has a source line; build with -g, and keep "
                    "the binary that was traced");
    return NULL;
}

/* ---- Its table ---- */

static void note_reading(struct table *table, const struct report *report, bool has_figures) {
    table_note(table, has_figures
                          ? "A line includes the calls below it. Idle time is that which its "
                            "commands ended. Processes, queues and threads are summed."
                          : "No command or wait comes from this file.");
    if (has_figures && host_rows(report->profile, HOST_PROGRAM)->len)
        table_note(
            table,
            "Running and blocked time are outside traced calls, and estimated from samples.");
    if (options_filtered(report->options))
        table_note(table, "Only what passes the filters counts.");
    const struct explanation *explanation = explanation_of(report->profile);
    if (!explanation) return table_note(table, "This profile has no idle time or waits.");
    g_autoptr(GPtrArray) caveats = explanation_caveats(explanation);
    FOR_EACH (const char, caveat, caveats) table_note(table, "%s", caveat);
}

struct table *annotate_table(const struct report *report, GError **error) {
    const struct options *options = report->options;
    /* It may be copied from a report, with its line. */
    g_auto(GStrv) words = g_regex_split_simple(":\\d+\\s*$", options->annotate, G_REGEX_RAW, 0);
    const char *name = words[0] ? g_strstrip(words[0]) : "";
    g_autoptr(GHashTable) files = line_figures_by_file(report->profile);
    const char *file = choose_file(files, name, error), *problem;
    if (!file) return NULL;

    g_autofree char *path =
        options->no_source ? NULL
                           : host_source_find(file, options) ?: host_source_find(name, options);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct listing listing = {.file = file,
                              .path = path,
                              .figures = g_hash_table_lookup(files, file),
                              .lines = lines,
                              .context = CONTEXT_LINES,
                              .whole_up_to = options->all ? UINT32_MAX : WHOLE_LINES};
    FOR_EACH_VALUE (const struct line_figures, line, listing.figures)
        if (line_has_figures(line)) g_array_append_val(lines, line->frame->line);
    struct table *table = listing_table(report, &listing, &problem);
    if (!path && !options->no_source) {
        problem = intern_printf("%s is missing or empty. --sysroot can point to a copy.", file);
        table_note(table, "%s", problem);
    }
    if (problem) warning_print(problem);
    note_reading(table, report, lines->len);
    return table;
}
