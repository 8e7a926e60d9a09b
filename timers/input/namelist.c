#include "timers/input/namelist.h"

#include "timers/output/files.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n\f\v"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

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
    char next = *skip(at + strspn(at, NAME_CHARACTERS), BLANKS);
    return isalpha((unsigned char)*at) && (next == '=' || next == '(');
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
    if (size >= NAMELIST_TEXT_SIZE) return false;
    snprintf(value, NAMELIST_TEXT_SIZE, "%.*s", (int)size, at);
    return true;
}

static bool read_value(struct reader *reader, const struct namelist_variable *variable,
                       void *value) {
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

/* From the variable's name. An array takes `(N)`, and further texts for the next elements. */
static bool read_assignment(struct reader *reader, const struct namelist_variable *variable,
                            char *value) {
    const char *at = skip(reader->at + strlen(variable->name), BLANKS);
    size_t element = 0;
    if (variable->count && *at == '(') {
        char *end = NULL;
        element = strtoul(at + 1, &end, 10) - 1;
        at = skip(end, BLANKS);
        if (*at != ')') return syntax_error(reader, variable->name, "takes a single subscript");
        at = skip(at + 1, BLANKS);
    }
    if (*at != '=') return syntax_error(reader, variable->name, "needs an =");
    if (!variable->count) {
        reader->at = skip(at + 1, BLANKS);
        return read_value(reader, variable, value);
    }
    for (at = skip(at + 1, BLANKS);; element++) {
        if (element >= variable->count)
            return syntax_error(reader, variable->name, "has no such element");
        reader->at = at;
        if (!read_value(reader, variable, value + element * NAMELIST_TEXT_SIZE)) return false;
        at = skip(reader->at, BLANKS ",;");
        if (*at != '\'' && *at != '"') return true;
    }
}

static bool read_variables(struct reader *reader, const struct namelist_variable *variables,
                           char *values) {
    for (;;) {
        const char *at = reader->at = skip(reader->at, BLANKS ",;");
        if (*at == '/') return true;
        if (is_group_mark(at) && (is_word(at + 1, "end") || is_word(at + 1, ""))) return true;
        if (!*at || is_group_mark(at))
            return syntax_error(reader, reader->group, "has no closing /");
        const struct namelist_variable *variable = variables;
        while (variable->name && !is_word(at, variable->name)) variable++;
        if (!variable->name) return syntax_error(reader, reader->group, "has no such variable");
        if (!read_assignment(reader, variable, values + variable->offset)) return false;
    }
}

/* As in Fortran, the first group of a name is the one that counts. */
enum namelist_result namelist_read(const char *path, const char *text, const char *group,
                                   const struct namelist_variable *variables, void *values) {
    struct reader reader = {path, text, text ? find_group(text, group + 1) : NULL, group};
    if (!reader.at) return NAMELIST_ABSENT;
    if (!read_variables(&reader, variables, values)) return NAMELIST_MALFORMED;
    if (find_group(reader.at + 1, group + 1))
        output_warn("%s has %s twice; only the first is read", path, group);
    return NAMELIST_READ;
}
