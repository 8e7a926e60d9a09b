#include "timers/fortran/octopus_input.h"

#include "timers/input/text_file.h"
#include "timers/output/files.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t"
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { DEEPEST_INCLUDE = 8, ALL_MODES = 2 * OCTOPUS_IO - 1 };

static const struct variable {
    const char *name, *expected;
    size_t offset;
    int64_t lowest, highest;
} variables[] = {
    {"ProfilingMode",
     "no, or a sum of prof_time, prof_memory, prof_memory_full, likwid and prof_io",
     offsetof(struct octopus_settings, mode), 0, ALL_MODES},
    {"ProfilingAllNodes", "yes or no", offsetof(struct octopus_settings, all_nodes), 0, 1},
    {"ProfilingOutputYAML", "yes or no", offsetof(struct octopus_settings, yaml), 0, 1},
    {"ProfilingOutputTree", "yes or no", offsetof(struct octopus_settings, tree), 0, 1},
    {"MemoryLimit", "a whole number of KiB", offsetof(struct octopus_settings, memory_limit_kib),
     INT64_MIN, INT64_MAX / 1024},
};

static const struct {
    const char *name;
    int64_t value;
} constants[] = {
    {"no", 0},
    {"false", 0},
    {".false.", 0},
    {"yes", 1},
    {"true", 1},
    {".true.", 1},
    {"prof_time", OCTOPUS_TIME},
    {"prof_memory", OCTOPUS_MEMORY},
    {"prof_memory_full", OCTOPUS_MEMORY_FULL},
    {"likwid", OCTOPUS_LIKWID},
    {"prof_io", OCTOPUS_IO},
};

static bool is_word(const char *at, size_t size, const char *word) {
    return size == strlen(word) && !strncasecmp(at, word, size);
}

static bool parse_factor(const char *at, size_t size, int64_t *value) {
    for (size_t i = 0; i < COUNT(constants); i++) {
        *value = constants[i].value;
        if (is_word(at, size, constants[i].name)) return true;
    }
    char *end = NULL;
    errno = 0;
    *value = strtoll(at, &end, 10);
    return size && end == at + size && !errno;
}

/* A sum of products. */
static bool parse_value(const char *at, int64_t *value) {
    int64_t product = 1, factor = 0;
    for (*value = 0;; at++) {
        at += strspn(at, BLANKS);
        size_t size = strcspn(at, BLANKS "+*");
        if (!parse_factor(at, size, &factor) || __builtin_mul_overflow(product, factor, &product))
            return false;
        at += size + strspn(at + size, BLANKS);
        if (*at == '*') continue;
        if (__builtin_add_overflow(*value, product, value)) return false;
        if (*at != '+') return !*at;
        product = 1;
    }
}

/* `place` says where the line is, for a message. */
static bool read_assignment(const char *line, const char *place,
                            struct octopus_settings *settings) {
    size_t size = strcspn(line, BLANKS "=:");
    for (size_t i = 0; i < COUNT(variables); i++) {
        const struct variable *variable = &variables[i];
        if (!is_word(line, size, variable->name)) continue;
        const char *rest = line + size + strspn(line + size, BLANKS);
        int64_t *value = (int64_t *)((char *)settings + variable->offset);
        if (*rest == '=' && parse_value(rest + 1, value) && *value >= variable->lowest &&
            *value <= variable->highest)
            return true;
        output_warn("%s: %s takes = and then %s: %.80s", place, variable->name, variable->expected,
                    line);
        return false;
    }
    return true;
}

/* Without its comment, and without blanks at either end. */
static char *strip_line(char *line) {
    size_t size = strcspn(line, "#");
    while (size && strchr(BLANKS, line[size - 1])) size--;
    line[size] = '\0';
    return line + strspn(line, BLANKS);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_INCLUDE */
static bool read_file(const char *path, int depth, struct octopus_settings *settings) {
    char *text = NULL;
    if (!text_file_load(path, &text)) return false;
    bool good = depth == 0 || (text && depth <= DEEPEST_INCLUDE);
    if (!good)
        output_warn("cannot include %s: %s", path,
                    text ? "includes nest too deeply" : "no such file");
    int number = 0;
    for (char *rest = text; good && rest;) {
        char *line = strip_line(strsep(&rest, "\n")), place[512];
        size_t size = strcspn(line, BLANKS);
        snprintf(place, sizeof place, "%s:%d", path, ++number);
        if (is_word(line, size, "include") && !strchr(line, '='))
            good = read_file(line + size + strspn(line + size, BLANKS), depth + 1, settings);
        else
            good = read_assignment(line, place, settings);
    }
    free(text);
    return good;
}

bool octopus_input_read(const char *path, struct octopus_settings *settings) {
    bool good = read_file(path, 0, settings);
    if (!getenv("OCT_PARSE_ENV")) return good;
    for (char **entry = environ; good && *entry; entry++)
        if (!strncmp(*entry, "OCT_", 4))
            good = read_assignment(*entry + 4, "in the environment", settings);
    return good;
}
