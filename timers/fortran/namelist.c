#include "timers/fortran/namelist.h"

#include "timers/fortran/text_file.h"
#include "timers/output/files.h"

#include <ctype.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n\f\v"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NO_COUNTER "PAPI_NO_CTR"

struct variable {
    const char *name;
    enum setting_kind kind;
    size_t offset;
};

static const struct variable prof_inparm[] = {
#define X(name, kind, initial)                                                                     \
    {"profile_" #name, SETTING_##kind, offsetof(struct perf_settings, name)},
    PERF_SETTINGS(X)
#undef X
        {0},
};

static const struct variable papi_inparm[] = {
    {"papi_ctr1_str", SETTING_TEXT, offsetof(struct perf_settings, counters[0])},
    {"papi_ctr2_str", SETTING_TEXT, offsetof(struct perf_settings, counters[1])},
    {"papi_ctr3_str", SETTING_TEXT, offsetof(struct perf_settings, counters[2])},
    {"papi_ctr4_str", SETTING_TEXT, offsetof(struct perf_settings, counters[3])},
    {0},
};

struct reader {
    const char *path, *text, *at;
    const char *group;
};

/* Always false. Quotes the text at the reader, up to the end of its line. */
static bool syntax_error(const struct reader *reader, const char *subject, const char *fault) {
    int line = 1, size = (int)strcspn(reader->at, "\n");
    for (const char *at = reader->text; at < reader->at; at++) line += *at == '\n';
    while (size > 0 && strchr(BLANKS, reader->at[size - 1])) size--;
    output_warn("%s:%d: %s %s%s%.*s", reader->path, line, subject, fault, size ? ": " : "",
                size < 60 ? size : 60, reader->at);
    return false;
}

static bool is_word(const char *at, const char *word) {
    size_t size = strlen(word);
    return strspn(at, NAME_CHARACTERS) == size && !strncasecmp(at, word, size);
}

/* Past the given characters and comments. '#' is not Fortran, but users write it. */
static const char *skip(const char *at, const char *characters) {
    while (at += strspn(at, characters), *at == '!' || *at == '#') at += strcspn(at, "\n");
    return at;
}

static bool is_group_mark(const char *at) {
    return *at == '&' || *at == '$';
}

/* Past the name of the next such group, or NULL. A quote that its line does not close is taken for
 * an apostrophe in the free text between groups. */
static const char *find_group(const char *at, const char *group) {
    while (*(at = skip(at, BLANKS))) {
        const char *name = is_group_mark(at) ? at + 1 + strspn(at + 1, " \t") : "";
        if (is_word(name, group)) return name + strlen(group);
        if (*at == '\'' || *at == '"') {
            const char *end = at + 1 + strcspn(at + 1, *at == '"' ? "\"\n" : "'\n");
            if (*end == *at) at = end;
        }
        at++;
    }
    return NULL;
}

static bool is_name_with_value(const char *at) {
    return isalpha((unsigned char)*at) && *skip(at + strspn(at, NAME_CHARACTERS), BLANKS) == '=';
}

/* Fortran goes by the first letter alone, and would take "file" for false. */
static bool parse_logical(const char *at, size_t size, int *value) {
    if (size && at[size - 1] == '.') size--;
    if (size && *at == '.') at++, size--;
    *value = size && tolower((unsigned char)*at) == 't';
    const char *word = *value ? "true" : "false";
    return (size == 1 || size == strlen(word)) && !strncasecmp(at, word, size);
}

static bool parse_integer(const char *at, size_t size, int *value) {
    char *end = NULL;
    long long number = strtoll(at, &end, 10);
    *value = (int)number;
    return size && end == at + size && number >= INT_MIN && number <= INT_MAX;
}

static bool parse_text(const char *at, size_t size, char *value) {
    while (size && *at == ' ') at++, size--;
    while (size && at[size - 1] == ' ') size--;
    if (size >= PERF_COUNTER_SIZE) return false;
    snprintf(value, PERF_COUNTER_SIZE, "%.*s", (int)size, at);
    if (!strcasecmp(value, NO_COUNTER)) *value = '\0';
    return true;
}

static bool read_value(struct reader *reader, const struct variable *variable, void *value) {
    const char *at = reader->at;
    /* With no value the variable stays as it is. */
    if (strchr(",;/&$", *at) || is_name_with_value(at)) return true;
    if (!strncmp(at, "1*", 2)) at += 2;
    bool quoted = variable->kind == SETTING_TEXT && (*at == '\'' || *at == '"');
    const char *ends = !quoted ? BLANKS ",;/!#&$" : *at == '"' ? "\"\n" : "'\n";
    size_t size = strcspn(at + quoted, ends);
    if (quoted && at[1 + size] != *at)
        return syntax_error(reader, variable->name, "has an open quote");
    if (variable->kind == SETTING_LOGICAL && !parse_logical(at, size, value))
        return syntax_error(reader, variable->name, "must be .true. or .false.");
    if (variable->kind == SETTING_INTEGER && !parse_integer(at, size, value))
        return syntax_error(reader, variable->name, "must be a whole number");
    if (variable->kind == SETTING_TEXT && !parse_text(at + quoted, size, value))
        return syntax_error(reader, variable->name, "is too long");
    reader->at = at + size + (quoted ? 2 : 0);
    return true;
}

static bool read_variables(struct reader *reader, const struct variable *variables,
                           struct perf_settings *settings) {
    for (;;) {
        const char *at = reader->at = skip(reader->at, BLANKS ",;");
        if (*at == '/') return true;
        if (is_group_mark(at) && (is_word(at + 1, "end") || is_word(at + 1, ""))) return true;
        if (!*at || is_group_mark(at))
            return syntax_error(reader, reader->group, "has no closing /");
        const struct variable *variable = variables;
        while (variable->name && !is_word(at, variable->name)) variable++;
        if (!variable->name) return syntax_error(reader, reader->group, "has no such variable");
        if (!is_name_with_value(at)) return syntax_error(reader, variable->name, "needs an =");
        reader->at = skip(skip(at + strlen(variable->name), BLANKS) + 1, BLANKS);
        if (!read_value(reader, variable, (char *)settings + variable->offset)) return false;
    }
}

/* As in Fortran, the first group of a name is the one that counts. */
static bool read_group(struct reader *reader, const char *group, const struct variable *variables,
                       struct perf_settings *settings) {
    reader->group = group;
    reader->at = find_group(reader->text, group + 1);
    if (!reader->at) return true;
    if (!read_variables(reader, variables, settings)) return false;
    if (find_group(reader->at + 1, group + 1))
        output_warn("%s has %s twice; only the first is read", reader->path, group);
    return true;
}

bool namelist_read(const char *path, struct perf_settings *settings) {
    char *text = NULL;
    if (!text_file_load(path, &text)) return false;
    if (!text) return true;
    struct reader reader = {.path = path, .text = text};
    bool good = read_group(&reader, "&prof_inparm", prof_inparm, settings);
    if (good && settings->papi_enable)
        good = read_group(&reader, "&papi_inparm", papi_inparm, settings);
    free(text);
    return good;
}
