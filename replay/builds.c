#include "replay/builds.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/json/read.h"
#include "analyzer/model/model.h"

/* A build on its way, with its --local as typed. */
struct draft {
    struct build build;
    const char *local;
};

static const char *replace(const char *text, const char *pattern, const char *by) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *result = g_regex_replace_literal(regex, text, -1, 0, by, 0, NULL);
    return g_intern_string(result);
}

static bool contains(const char *text, size_t size, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    return g_regex_match_full(regex, text, (gssize)size, 0, 0, NULL, NULL);
}

static void add_label(struct build *build, const char *part) {
    build->label =
        intern_printf("%s%s%s", build->label, *build->label ? ", " : "", intern_text(part));
}

/* A macro that is defined twice is a warning, and with -Werror an error. */
static void add_options(struct build *build, const char *options) {
    g_autoptr(GRegex) regex = g_regex_new("(?<!\\S)-D\\s*(\\w+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, options, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        build->options =
            replace(build->options,
                    intern_printf("(?<!\\S)-D\\s*%s(=(\"[^\"]*\"|\\S)*)?(?!\\S)", name), "");
    }
    g_autofree char *joined = g_strconcat(build->options, " ", options, NULL);
    build->options = g_intern_string(joined);
}

/* With its continued lines, and up to a comment that goes on. */
static const char *definition_of(const char *name) {
    return intern_printf(
        "^[ \\t]*#[ \\t]*define[ \\t]+%s(?![\\w(])(\\\\\\r?\\n|/\\*.*?\\*/|(?!/\\*)[^\\r\\n])*",
        name);
}

/* A search of a macro that has no effect would crown noise. */
static bool check_macro(const struct capture *capture, const struct build *build, const char *name,
                        GError **error) {
    if (!build->source)
        return fail(error, "--define: the capture has no source; give one with --source");
    const char *use = intern_printf("\\b%s\\b", name);
    const char *guard = intern_printf("(ifndef|defined)[ \\t(]+%s\\b", name);
    bool is_used = contains(build->source, strlen(build->source), use) ||
                   contains(build->options, strlen(build->options), use);
    FOR_EACH_IN (const struct file, file, capture->files) {
        if (!g_str_has_prefix(file->name, "kernel.include/")) continue;
        is_used |= contains(file->bytes, file->size, use);
        if (contains(file->bytes, file->size, definition_of(name)) &&
            !contains(file->bytes, file->size, guard))
            return fail(error,
                        "--define: %s sets %s; put #ifndef %s around that, and capture again",
                        file->name, name, name);
    }
    return is_used || fail(error, "--define: the kernel's source does not use %s", name);
}

/* Replaces each draft by one for each value. */
static bool multiply(GArray **drafts, const struct capture *capture, const char *word,
                     GError **error) {
    g_auto(GStrv) halves = g_strsplit(word, "=", 2);
    g_auto(GStrv) values = g_strsplit(halves[0] && halves[1] ? halves[1] : "", ",", -1);
    bool is_good = values[0] && g_regex_match_simple("\\A[A-Za-z_]\\w*\\z", g_strstrip(halves[0]),
                                                     G_REGEX_RAW, 0);
    for (char **value = values; *value; value++)
        is_good &= *g_strstrip(*value) && !strpbrk(*value, " \t\r\n");
    if (!is_good) return fail(error, "--define: '%s' is not like TILE=8,16,32", word);
    const char *name = halves[0];
    if ((*drafts)->len * g_strv_length(values) > MAX_BUILDS)
        return fail(error, "--define: more than %d combinations", MAX_BUILDS);
    const struct build *first = &g_array_index(*drafts, struct draft, 0).build;
    if (!check_macro(capture, first, name, error)) return false;
    const char *source = replace(first->source, definition_of(name), "");
    g_autoptr(GArray) earlier = *drafts;
    *drafts = g_array_new(false, false, sizeof(struct draft));
    FOR_EACH_IN (const struct draft, from, earlier) {
        for (char **value = values; *value; value++) {
            struct draft draft = *from;
            g_autofree char *flag = g_strconcat("-D", name, "=", *value, NULL);
            draft.build.source = source;
            add_options(&draft.build, flag);
            add_label(&draft.build, flag + strlen("-D"));
            if (draft.local)
                draft.local =
                    replace(draft.local, intern_printf("(?<![^xX, ])%s(?![^xX, ])", name), *value);
            g_array_append_val(*drafts, draft);
        }
    }
    return true;
}

static bool parse_local(const char *word, const struct capture *capture, struct build *build,
                        GError **error) {
    g_autofree char *bare = g_strstrip(g_ascii_strdown(word, -1));
    g_auto(GStrv) sizes = g_regex_split_simple("\\s*(?:[x,*]|\xc3\x97)\\s*", bare, G_REGEX_RAW, 0);
    bool is_auto = strcmp(bare, "auto") == 0, is_good = g_strv_length(sizes) == capture->dimensions;
    for (cl_uint i = 0; is_good && i < capture->dimensions; i++) {
        guint64 size = 0;
        is_good = g_ascii_string_to_unsigned(sizes[i], 10, 1, 1 << 20, &size, NULL);
        build->local.sizes[i] = size;
    }
    if (!is_auto && !is_good)
        return fail(error, "--local: '%s' is not a size for a launch of %s work items, nor auto",
                    word, sizes_text(capture->global));
    build->has_local = true;
    add_label(build, intern_printf("local %s", sizes_text(build->local.sizes)));
    return true;
}

static bool edit(struct build *build, const struct request *request, GError **error) {
    if (request->source) {
        g_autofree char *text = text_read(request->source, error),
                        *folder = g_path_get_dirname(request->source);
        if (!text) return false;
        build->source = g_intern_string(text);
        build->folder = g_intern_string(folder);
        add_label(build, request->source);
    }
    if (request->options) {
        add_options(build, request->options);
        add_label(build, *request->options ? request->options : "the same options");
    }
    return true;
}

struct build build_of(const struct capture *capture) {
    const struct file *program = capture->program;
    g_autofree char *source = program->options ? g_strndup(program->bytes, program->size) : NULL;
    return (struct build){"", g_intern_string(source),
                          .options = program->options ?: capture->options};
}

GArray *builds_for(const struct request *request, const struct capture *capture, GError **error) {
    struct draft draft = {build_of(capture), request->local};
    g_autoptr(GArray) builds = g_array_new(false, false, sizeof(struct build));
    g_autoptr(GArray) drafts = g_array_new(false, false, sizeof(struct draft));
    g_array_append_val(builds, draft.build);
    if (!edit(&draft.build, request, error)) return NULL;
    if (*draft.build.label || request->local || request->defines || request->tune)
        g_array_append_val(drafts, draft);
    for (char **word = request->defines; word && *word; word++)
        if (!multiply(&drafts, capture, *word, error)) return NULL;
    FOR_EACH_IN (struct draft, each, drafts) {
        if (each->local && !parse_local(each->local, capture, &each->build, error)) return NULL;
        g_array_append_val(builds, each->build);
    }
    return g_steal_pointer(&builds);
}
