#include "format/settings.h"

#include "format/records.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

struct unit {
    const char *name;
    double factor;
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool skip(const char **text, char expected) {
    *text += strspn(*text, BLANKS);
    if (**text != expected) return false;
    *text += 1;
    *text += strspn(*text, BLANKS);
    return true;
}

/* strtod() will not do, since the traced program may have chosen a locale with a decimal comma. */
static bool take_number(const char **text, double *number) {
    const char *at = *text;
    double digits = 0, scale = 1;
    if (!is_digit(at[0]) && !(at[0] == '.' && is_digit(at[1]))) return false;
    for (; is_digit(*at); at++) digits = digits * 10 + (*at - '0');
    if (*at == '.') {
        for (at++; is_digit(*at); at++) {
            digits = digits * 10 + (*at - '0');
            scale *= 10;
        }
    }
    *number = digits / scale;
    *text = at + strspn(at, BLANKS);
    return *number < 1e18;
}

static bool take_count(const char **text, uint32_t limit, uint32_t *count) {
    double number;
    if (!take_number(text, &number) || number > limit) return false;
    *count = (uint32_t)number;
    return *count == number;
}

/* Returns the unit's factor, or 0 when none follows. Longer names must come first. */
static double take_unit(const char **text, const struct unit *units) {
    for (; units->name; units++) {
        if (strncasecmp(*text, units->name, strlen(units->name)) != 0) continue;
        *text += strlen(units->name);
        return units->factor;
    }
    return 0;
}

static bool parse_switch(const char *text, bool *value) {
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) != 0) continue;
        *value = i % 2;
        return true;
    }
    return false;
}

static bool parse_output(struct settings *settings, const char *text) {
    for (const char *at = text; (at = strchr(at, '%')); at += 2)
        if (!at[1] || !strchr("prhjPRHJ%", at[1])) return false;
    snprintf(settings->output, sizeof settings->output, "%s", text);
    return true;
}

static bool parse_stack_depth(struct settings *settings, const char *text) {
    uint32_t depth;
    if (!take_count(&text, TRACE_MAX_FRAMES, &depth) || *text) return false;
    settings->stack_depth = depth;
    return true;
}

static bool parse_device(struct settings *settings, const char *text) {
    return parse_switch(text, &settings->device);
}

static bool parse_sources(struct settings *settings, const char *text) {
    return parse_switch(text, &settings->sources);
}

static bool parse_unwind(struct settings *settings, const char *text) {
    settings->libunwind_only = strcasecmp(text, "libunwind") == 0;
    return settings->libunwind_only || strcasecmp(text, "fast") == 0;
}

static bool parse_ranks(struct settings *settings, const char *text) {
    if (strcasecmp(text, "all") == 0) return true;
    size_t count = 0;
    do {
        uint32_t first, last;
        if (count == SETTINGS_MAX_RANGES || !take_count(&text, INT32_MAX, &first)) return false;
        last = first;
        if (skip(&text, '-') && (!take_count(&text, INT32_MAX, &last) || last < first))
            return false;
        settings->ranks[count].first = first;
        settings->ranks[count++].last = last;
    } while (skip(&text, ','));
    if (*text) return false;
    settings->rank_ranges = count;
    return true;
}

static bool parse_size(const char *text, uint64_t *size_bytes) {
    static const struct unit prefixes[] = {
        {"k", 0x1p10}, {"m", 0x1p20}, {"g", 0x1p30}, {"t", 0x1p40}, {0}};
    static const struct unit bytes[] = {{"ib", 1}, {"b", 1}, {0}};
    double number;
    if (!take_number(&text, &number)) return false;
    double factor = take_unit(&text, prefixes);
    take_unit(&text, bytes);
    if (factor) number *= factor;
    if (*text || number >= 1e18) return false;
    *size_bytes = (uint64_t)number;
    return true;
}

static bool parse_max_size(struct settings *settings, const char *text) {
    return parse_size(text, &settings->max_size_bytes);
}

static bool parse_capture_size(struct settings *settings, const char *text) {
    return parse_size(text, &settings->capture_size_bytes);
}

static bool parse_capture(struct settings *settings, const char *text) {
    size_t count = 0;
    do {
        size_t size = strcspn(text, "@," BLANKS);
        if (count == SETTINGS_MAX_CAPTURES || !size || size > SETTINGS_MAX_PATTERN) return false;
        *(char *)mempcpy(settings->captures[count].pattern, text, size) = '\0';
        text += size;
        uint32_t launch = 1;
        if (skip(&text, '@') && (!take_count(&text, UINT32_MAX, &launch) || !launch)) return false;
        settings->captures[count++].launch = launch;
    } while (skip(&text, ','));
    if (*text) return false;
    settings->capture_count = count;
    return true;
}

static bool parse_overhead(struct settings *settings, const char *text) {
    double percent;
    if (strcasecmp(text, "none") == 0) return true;
    if (!take_number(&text, &percent)) return false;
    skip(&text, '%');
    if (*text || percent < 0.1 || percent > 1000) return false;
    settings->overhead_permille = (uint32_t)(percent * 10 + 1e-6);
    return true;
}

static bool parse_host_rate(struct settings *settings, const char *text) {
    static const struct unit hertz[] = {{"hz", 1}, {0}};
    uint32_t rate;
    if (!take_count(&text, SETTINGS_MAX_HOST_RATE, &rate)) return false;
    take_unit(&text, hertz);
    if (*text) return false;
    settings->host_rate = rate;
    return true;
}

static bool parse_host_mode(struct settings *settings, const char *text) {
    settings->host_mode = strcasecmp(text, "timer") == 0 ? SAMPLING_TIMER : SAMPLING_PERF;
    return settings->host_mode == SAMPLING_TIMER || strcasecmp(text, "perf") == 0;
}

/* Either end may be left out. In 10-20s the unit serves both. */
static bool parse_window(struct settings *settings, const char *text) {
    static const struct unit units[] = {{"min", 60e9}, {"ms", 1e6},   {"m", 60e9},
                                        {"s", 1e9},    {"h", 3600e9}, {0}};
    const char *at = text;
    double from = 0, to = 0;
    bool has_from = take_number(&at, &from);
    double from_unit = has_from ? take_unit(&at, units) : 0;
    if (!skip(&at, '-')) return false;
    bool has_to = take_number(&at, &to);
    double to_unit = has_to ? take_unit(&at, units) : 0;
    if (*at || !(has_from || has_to) || (from_unit && has_to && !to_unit)) return false;

    bool in_time = from_unit || to_unit;
    if (in_time) {
        from *= from_unit ? from_unit : to_unit;
        to *= to_unit;
    }
    if (from >= 1e18 || to >= 1e18 || (has_to && to <= from)) return false;
    if (!in_time && ((double)(uint64_t)from != from || (double)(uint64_t)to != to)) return false;
    settings->window.unit = in_time ? WINDOW_NS : WINDOW_COMMANDS;
    settings->window.from = (uint64_t)from;
    settings->window.to = has_to ? (uint64_t)to : UINT64_MAX;
    snprintf(settings->window.text, sizeof settings->window.text, "%s", text);
    return true;
}

static const struct setting {
    const char *name;
    bool (*parse)(struct settings *settings, const char *text);
    const char *expected;
} table[] = {
    {"CLPROF_OUTPUT", parse_output, "a path in which each % starts %p, %r, %h, %j or %%"},
    {"CLPROF_STACK_DEPTH", parse_stack_depth, "a number of frames from 0 to 1024"},
    {"CLPROF_DEVICE", parse_device, "0 or 1"},
    {"CLPROF_SOURCES", parse_sources, "0 or 1"},
    {"CLPROF_UNWIND", parse_unwind, "fast or libunwind"},
    {"CLPROF_RANKS", parse_ranks, "up to 256 ranks and ranges, such as 0,8-15"},
    {"CLPROF_MAX_SIZE", parse_max_size, "a size such as 200M, or 0 for totals only"},
    {"CLPROF_OVERHEAD", parse_overhead, "a percentage from 0.1 to 1000, or none"},
    {"CLPROF_WINDOW", parse_window, "a range of seconds or commands, such as 10s-20s or 1000-2000"},
    {"CLPROF_HOST_RATE", parse_host_rate, "a number of samples a second from 0 to 10000"},
    {"CLPROF_HOST_MODE", parse_host_mode, "perf or timer"},
    {"CLPROF_CAPTURE", parse_capture, "up to 32 kernels or patterns, such as flux@10,blur*"},
    {"CLPROF_CAPTURE_SIZE", parse_capture_size, "a size such as 4G"},
};

static bool read_one(struct settings *settings, const struct setting *setting, const char *value) {
    char text[PATH_MAX];
    value += strspn(value, BLANKS);
    size_t size = strlen(value);
    while (size && strchr(BLANKS, value[size - 1])) size--;
    if (size >= sizeof text) return false;
    *(char *)mempcpy(text, value, size) = '\0';
    return !size || setting->parse(settings, text);
}

int settings_read(struct settings *settings, void (*complain)(const char *message)) {
    *settings = (struct settings){.output = "trace.bin",
                                  .stack_depth = 64,
                                  .device = true,
                                  .sources = true,
                                  .max_size_bytes = 1 << 30,
                                  .capture_size_bytes = 1 << 30};
    int bad = 0;
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        const char *value = getenv(table[i].name);
        if (!value || read_one(settings, &table[i], value)) continue;
        char message[256];
        snprintf(message, sizeof message, "%s=%.80s: expected %s", table[i].name, value,
                 table[i].expected);
        complain(message);
        bad++;
    }
    return bad;
}

/* ---- Misspelt names. ---- */

#define PREFIX "CLPROF_"
enum { MAX_NAME = 64, MAX_EDITS = 2 };

/* Those that the timers read, and those by which clprof's parts talk to each other. */
static const char *const other_names[] = {"CLPROF_COUNTERS", "CLPROF_MARKERS",    "CLPROF_LOADER",
                                          "CLPROF_RUN_ID",   "CLPROF_RUN_FOLDER", "CLPROF_MISSPELT",
                                          "CLPROF_LAUNCHER"};

/* Whether so many insertions, deletions and replacements make one of the other, in any case. */
static bool is_within(const char *a, const char *b, int edits) {
    for (; *a && strncasecmp(a, b, 1) == 0; a++) b++;
    if (!*a && !*b) return true;
    return edits &&
           ((*a && is_within(a + 1, b, edits - 1)) || (*b && is_within(a, b + 1, edits - 1)) ||
            (*a && *b && is_within(a + 1, b + 1, edits - 1)));
}

/* The nearest known name or, failing that, a setting of which one is part of the other. A name like
 * none is left alone: environment modules set CLPROF_ROOT and its like. */
static const char *name_meant_by(const char *name) {
    size_t settings = sizeof table / sizeof *table,
           others = sizeof other_names / sizeof *other_names;
    for (int edits = 0; edits <= MAX_EDITS; edits++) {
        for (size_t i = 0; i < settings + others; i++) {
            const char *known = i < settings ? table[i].name : other_names[i - settings];
            if (is_within(name, known, edits)) return known;
        }
    }
    for (size_t i = 0; i < settings && strlen(name) >= strlen(PREFIX "OUT"); i++) {
        const char *typed = name + strlen(PREFIX), *known = table[i].name + strlen(PREFIX);
        if (strcasestr(typed, known) || strcasestr(known, typed)) return table[i].name;
    }
    return NULL;
}

void settings_check_names(void (*warn)(const char *name, const char *message)) {
    const char *warned = getenv("CLPROF_MISSPELT");
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncasecmp(*entry, PREFIX, strlen(PREFIX) - 1) != 0) continue;
        char name[MAX_NAME], message[3 * MAX_NAME];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        const char *meant = name_meant_by(name);
        if (!meant || strcmp(name, meant) == 0 || (warned && strstr(warned, name))) continue;
        snprintf(message, sizeof message, "%s is not a setting; did you mean %s?", name, meant);
        warn(name, message);
    }
}

bool settings_select_rank(const struct settings *settings, uint32_t rank) {
    for (size_t i = 0; i < settings->rank_ranges; i++)
        if (rank >= settings->ranks[i].first && rank <= settings->ranks[i].last) return true;
    return settings->rank_ranges == 0;
}
