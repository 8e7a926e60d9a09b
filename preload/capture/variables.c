#include "preload/capture/variables.h"

#include <stdbool.h>
#include <string.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* What has been seen since the last brace or semicolon. */
struct statement {
    unsigned words;
    const char *last_word;
    bool is_global, is_static, has_capitals;
    bool is_other; /* not a variable, or a constant one */
};

static bool is_among(const char *word, size_t size, const char *words) {
    for (const char *at = words; (at = memmem(at, strlen(at), word, size)); at += size)
        if (at[-1] == ' ' && at[size] == ' ') return true;
    return false;
}

static void take_word(struct statement *statement, const char *word, size_t size) {
    const char *last = statement->last_word;
    /* A tag is no name, and a word in capitals before the name may be a macro for anything. */
    statement->words += !is_among(word, size, " struct union enum class ");
    statement->has_capitals |= last && *last >= 'A' && *last <= 'Z';
    statement->last_word = word;
    statement->is_global |= is_among(word, size, " global __global ");
    statement->is_static |= is_among(word, size, " static ");
    statement->is_other |= is_among(
        word, size, " const constant __constant constexpr sampler_t typedef using template ");
}

/* The end of a comment, directive or literal that starts here; or else `at`. */
static const char *skip(const char *at) {
    if (strncmp(at, "/*", 2) == 0)
        return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
    bool is_literal = *at == '"' || *at == '\'';
    if (!is_literal && *at != '#' && strncmp(at, "//", 2) != 0) return at;
    const char *end = at + 1;
    for (; *end && *end != '\n'; end++) {
        if (is_literal && *end == *at) return end + 1;
        if (!is_literal && strncmp(end, "/*", 2) == 0 && *at == '#') end = skip(end) - 1;
        if (*end == '\\' && end[1]) end += 1 + (end[1] == '\r' && end[2]);
    }
    return end;
}

/* From OpenCL C 2.0 on, a variable with no address space is global. */
char *variable_in(const char *source, const char *options) {
    bool needs_keyword = !strstr(options, "-cl-std=") || strstr(options, "-cl-std=CL1");
    struct statement statement = {0};
    size_t depth = 0;
    for (const char *at = source, *end; *at; at = end) {
        if ((end = skip(at)) > at) continue;
        size_t size = strspn(at, WORD_CHARACTERS);
        end = at + (size ?: 1);
        if (size) take_word(&statement, at, size);
        if (strchr("=[,;", *at) && (!depth || statement.is_static) && statement.words >= 2 &&
            !statement.is_other &&
            (statement.is_global || (!needs_keyword && !statement.has_capitals)))
            return strndup(statement.last_word, strspn(statement.last_word, WORD_CHARACTERS));
        statement.is_other |= strchr("=[,(", *at) != NULL;
        if (strchr("{};", *at)) statement = (struct statement){0};
        depth += *at == '{';
        depth -= *at == '}' && depth;
    }
    return NULL;
}
