#include "analyzer/source/source.h"

#include "format/codec.h"

#include <glib.h>
#include <string.h>

struct scanner {
    const char *at, *end;
    const char *line_start;
    uint32_t line;
    struct string file;
    unsigned skipping; /* depth of conditions inside an "#if 0" */
    bool saw_loop;     /* outside other kernels */
};

static bool is_word(struct string token, const char *word) {
    return token.size == strlen(word) && memcmp(token.data, word, token.size) == 0;
}

static bool is_loop(struct string token) {
    return is_word(token, "for") || is_word(token, "while") || is_word(token, "goto");
}

static bool in_word(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

static bool looking_at(const struct scanner *in, const char *text) {
    size_t size = strlen(text);
    return (size_t)(in->end - in->at) >= size && memcmp(in->at, text, size) == 0;
}

/* Lines end in LF, CR LF or CR. */
static bool at_line_end(const struct scanner *in) {
    return *in->at == '\n' || (*in->at == '\r' && !looking_at(in, "\r\n"));
}

static void step(struct scanner *in) {
    if (in->at == in->end) return;
    if (at_line_end(in)) {
        in->line++;
        in->line_start = in->at + 1;
    }
    in->at++;
}

static bool skip_continuation(struct scanner *in) {
    if (!looking_at(in, "\\\n") && !looking_at(in, "\\\r")) return false;
    while (!at_line_end(in)) step(in);
    step(in);
    return true;
}

/* Stops at the end of a line. */
static void skip_blanks(struct scanner *in) {
    while (in->at < in->end && !at_line_end(in)) {
        if (looking_at(in, "//")) {
            while (in->at < in->end && !at_line_end(in))
                if (!skip_continuation(in)) step(in);
        } else if (looking_at(in, "/*")) {
            for (in->at += 2; in->at < in->end && !looking_at(in, "*/");) step(in);
            step(in);
            step(in);
        } else if (g_ascii_isspace(*in->at)) {
            step(in);
        } else if (!skip_continuation(in)) {
            return;
        }
    }
}

/* A word, a literal with its quotes, or one character. Empty at the end of a line. */
static struct string token_on_line(struct scanner *in) {
    skip_blanks(in);
    const char *start = in->at;
    if (start == in->end || at_line_end(in)) return (struct string){start, 0};
    in->at++;
    if (in_word(*start)) {
        while (in->at < in->end && in_word(*in->at)) in->at++;
    } else if (*start == '"' || *start == '\'') {
        while (in->at < in->end && !at_line_end(in)) {
            char c = *in->at++;
            if (c == *start) break;
            if (c == '\\') step(in);
        }
    }
    return (struct string){start, (size_t)(in->at - start)};
}

/* The rest of `#line 12 "file"`, or of a preprocessor's `# 12 "file"`. */
static void read_line_marker(struct scanner *in, struct string number) {
    uint32_t line = 0;
    if (!number.size) return;
    for (size_t i = 0; i < number.size; i++) {
        if (!g_ascii_isdigit(number.data[i])) return;
        line = line * 10 + (uint32_t)g_ascii_digit_value(number.data[i]);
    }
    struct string file = token_on_line(in);
    if (file.size > 2 && file.data[0] == '"')
        in->file = (struct string){file.data + 1, file.size - 2};
    in->line = line - 1; /* the number is the next line's */
}

static void read_directive(struct scanner *in) {
    struct string word = token_on_line(in);
    if (in->skipping) {
        if (is_word(word, "if") || is_word(word, "ifdef") || is_word(word, "ifndef"))
            in->skipping++;
        else if (is_word(word, "endif") ||
                 (in->skipping == 1 && (is_word(word, "else") || is_word(word, "elif"))))
            in->skipping--;
    } else if (is_word(word, "if")) {
        in->skipping = is_word(token_on_line(in), "0") && !token_on_line(in).size;
    } else {
        read_line_marker(in, is_word(word, "line") ? token_on_line(in) : word);
    }
    while ((word = token_on_line(in)).size) in->saw_loop |= !in->skipping && is_loop(word);
}

/* Empty at the end of the source. */
static struct string next_token(struct scanner *in) {
    for (;;) {
        struct string token = token_on_line(in);
        if (!token.size && in->at == in->end) return token;
        if (!token.size)
            step(in);
        else if (token.data[0] == '#')
            read_directive(in);
        else if (!in->skipping)
            return token;
    }
}

/* Reads up to the brace that closes a function. Returns whether it has a loop. */
static bool read_body(struct scanner *in) {
    bool has_loop = false;
    for (size_t depth = 1; depth;) {
        struct string token = next_token(in);
        if (!token.size) break;
        has_loop |= is_loop(token);
        depth += token.data[0] == '{';
        depth -= token.data[0] == '}';
    }
    return has_loop;
}

/* Braces need not balance when both arms of a condition are read, so a definition is known by its
 * own shape: void, the name and a parenthesis, then a brace before any semicolon. Attributes may
 * stand between void and the name. */
bool source_find_kernel(struct string source, const char *name, struct source_kernel *found) {
    if (!source.size) return false;
    struct scanner in = {source.data, source.data + source.size, source.data, .line = 1};
    struct scanner named = {0};
    const char *first_line = NULL;
    bool saw_void = false, in_kernel = false, is_kernel = false;
    size_t depth = 0;
    for (struct string token; (token = next_token(&in)).size;) {
        char c = token.data[0];
        if (!first_line) first_line = in.line_start;
        if (c == '{' && named.at) {
            bool has_loop = read_body(&in);
            *found = (struct source_kernel){
                .file = named.file.size ? g_strndup(named.file.data, named.file.size) : NULL,
                .line = named.line,
                .begin = (size_t)(first_line - source.data),
                .end = (size_t)(in.at - source.data),
                .has_loop = has_loop || in.saw_loop,
            };
            return true;
        }
        if (c == '{' || c == '}' || c == ';') {
            if (c == '{' && depth++ == 0) in_kernel = is_kernel;
            if (c == '}' && depth) depth--;
            named.at = first_line = NULL;
            saw_void = is_kernel = false;
        } else if (saw_void && !named.at && is_word(token, name)) {
            named = in;
            if (!is_word(next_token(&in), "(")) named.at = NULL;
        } else {
            saw_void |= is_word(token, "void");
            is_kernel |= is_word(token, "kernel") || is_word(token, "__kernel");
            in.saw_loop |= !in_kernel && is_loop(token);
        }
    }
    return false;
}

const char *kernel_position(const struct kernel *kernel) {
    struct source_kernel found;
    if (!kernel->program ||
        !source_find_kernel(string_of(kernel->program->source), kernel->name, &found))
        return NULL;
    g_autofree char *file = found.file;
    if (!file) return intern_printf("line %u", found.line);
    return intern_printf("%s:%u", base_name(file), found.line);
}
