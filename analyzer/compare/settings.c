#include "analyzer/compare/settings.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/compare/run_set.h"
#include "analyzer/symbols/demangle.h"

#include <math.h>
#include <string.h>

static const double DEFAULT_THRESHOLD = 0.05;

static void rule_clear(void *rule) {
    g_free(((struct rule *)rule)->pattern);
}

void settings_init(struct settings *settings) {
    *settings = (struct settings){.threshold = DEFAULT_THRESHOLD};
    settings->rules = g_array_new(FALSE, FALSE, sizeof(struct rule));
    g_array_set_clear_func(settings->rules, rule_clear);
}

void settings_clear(struct settings *settings) {
    g_array_unref(settings->rules);
}

/* Without the spaces and quotes around it, for the caller to free. */
static char *bare(const char *text, size_t size) {
    char *copy = g_strstrip(g_strndup(text, size));
    size = strlen(copy);
    if (size >= 2 && strchr("\"'", copy[0]) && copy[size - 1] == copy[0]) {
        memmove(copy, copy + 1, size - 2);
        copy[size - 2] = '\0';
    }
    return copy;
}

static bool parse_percent(const char *text, double *fraction, GError **error) {
    g_autofree char *number = bare(text, strlen(text));
    char *end = NULL;
    *fraction = g_ascii_strtod(number, &end) / 100;
    if (g_regex_match_simple("^\\+?(\\d+\\.?\\d*|\\.\\d+) *%?$", number, 0, 0) &&
        isfinite(*fraction))
        return true;
    return fail(error, "the threshold \"%s\" is not a percentage such as 5 or 2.5%s", number,
                *end == ',' ? " (write a decimal point, not a comma)" : "");
}

static bool add_rule(struct settings *settings, struct rule rule, GError **error) {
    if (*rule.pattern) {
        g_array_append_val(settings->rules, rule);
        return true;
    }
    g_free(rule.pattern);
    return fail(error, "a name pattern is missing");
}

bool settings_threshold(struct settings *settings, const char *text, GError **error) {
    const char *equals = strrchr(text, '='); /* the last, for a label may hold one */
    if (!equals) return parse_percent(text, &settings->threshold, error);
    struct rule rule = {0};
    if (!parse_percent(equals + 1, &rule.threshold, error)) return false;
    rule.pattern = bare(text, (size_t)(equals - text));
    return add_rule(settings, rule, error);
}

bool settings_ignore(struct settings *settings, const char *pattern, GError **error) {
    struct rule rule = {.pattern = bare(pattern, strlen(pattern)), .ignore = true};
    return add_rule(settings, rule, error);
}

bool settings_fail_on(struct settings *settings, const char *text, GError **error) {
    g_autofree char *list = bare(text, strlen(text));
    g_auto(GStrv) names = g_strsplit(*list ? list : " ", ",", -1);
    for (char **name = names; *name; name++) {
        unsigned bits = 0;
        g_strdelimit(g_strstrip(*name), "- ", '_');
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (metric_is_optional(metric) &&
                (g_ascii_strcasecmp(*name, metric_names[metric]) == 0 ||
                 g_ascii_strcasecmp(*name, "all") == 0))
                bits |= 1U << metric;
        if (!bits)
            return fail(error,
                        "\"%s\" is not mean_time, first_time, transfer_time, build_time or all",
                        *name);
        settings->fail_on |= bits;
    }
    return true;
}

/* A line is a flag without its dashes. */
static bool parse_line(struct settings *settings, char *line, GError **error) {
    for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
        /* A label such as "reduce #2" starts no comment. */
        if (mark == line || (g_ascii_isspace(mark[-1]) && !g_ascii_isdigit(mark[1]))) {
            *mark = '\0';
            break;
        }
    }
    if (!*g_strstrip(line)) return true;

    size_t size = strcspn(line, " \t=:");
    g_autofree char *key = g_ascii_strdown(line, (gssize)size);
    const char *value = line + size + strspn(line + size, " \t");
    if (*value == '=' || *value == ':') value++;
    if (strcmp(key, "threshold") == 0) return settings_threshold(settings, value, error);
    if (strcmp(key, "ignore") == 0) return settings_ignore(settings, value, error);
    if (strcmp(key, "fail-on") == 0) return settings_fail_on(settings, value, error);
    return fail(error, "\"%s\" is neither \"threshold\", \"ignore\" nor \"fail-on\"", key);
}

/* Makes no-break spaces and the like, as pasted from a web page, plain. NULL if it is not UTF-8. */
static char *fold(const char *text) {
    return g_utf8_normalize(text, -1, G_NORMALIZE_ALL_COMPOSE);
}

bool settings_parse(struct settings *settings, const char *text, GError **error) {
    g_autofree char *plain = fold(text);
    if (!plain) return fail(error, "not UTF-8 text");
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n|\\r|\\n", plain, 0, 0);
    for (size_t i = 0; lines[i]; i++) {
        if (parse_line(settings, lines[i], error)) continue;
        g_prefix_error(error, "line %zu: ", i + 1);
        return false;
    }
    return true;
}

/* A pattern from a file has been folded, which also changes letters such as the micro sign. */
static bool matches(const char *pattern, const char *name) {
    g_autofree char *folded = fold(name);
    return g_pattern_match_simple(pattern, name) ||
           (folded && g_pattern_match_simple(pattern, folded));
}

struct rule settings_rule(struct settings *settings, const char *name, const char *label) {
    struct rule last = {.threshold = settings->threshold};
    const char *forms[] = {name, label, kernel_readable(name), kernel_readable(label)};
    FOR_EACH_IN (struct rule, rule, settings->rules)
        for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
            if (matches(rule->pattern, forms[i])) {
                rule->used = true;
                last = *rule;
            }
    return last;
}
