#include "analyzer/base/units.h"

#include "analyzer/base/error.h"

#include <inttypes.h>
#include <math.h>

G_GNUC_PRINTF(1, 2) static struct figure_text figure(const char *format, ...) {
    struct figure_text result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* Each unit is 1000 times the one before; the first is shown in whole numbers. */
static struct figure_text with_unit(double value, const char *const *units) {
    bool whole = true;
    for (; value >= 999.5 && units[1]; units++) {
        value /= 1000;
        whole = false;
    }
    int decimals = whole ? 0 : (value < 99.95) + (value < 9.995);
    return figure("%.*f %s", decimals, value, *units);
}

struct figure_text duration_text(uint64_t ns) {
    return with_unit((double)ns, (const char *[]){"ns", "us", "ms", "s", NULL});
}

struct figure_text bytes_text(uint64_t bytes) {
    return with_unit((double)bytes, (const char *[]){"B", "kB", "MB", "GB", "TB", "PB", NULL});
}

struct figure_text rate_text(uint64_t bytes, double ns) {
    if (!ns || !bytes) return figure("-");
    return with_unit((double)bytes * 1e9 / ns,
                     (const char *[]){"B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s", NULL});
}

struct figure_text count_text(uint64_t count) {
    if (count < 1000) return figure("%" PRIu64, count);
    return figure("%s,%03" PRIu64, COUNT(count / 1000), count % 1000);
}

struct figure_text share_text(uint64_t part, double all) {
    if (!all) return figure("-");
    double percent = 100.0 * (double)part / all;
    if (part && percent < 0.05) return figure("<0.1%%");
    return figure("%.*f%%", part && percent < 0.95, percent);
}

struct figure_text estimate_text(uint64_t ns, bool estimated) {
    return figure("%s%s", estimated ? "~" : "", DURATION(ns));
}

bool duration_parse(const char *flag, const char *word, uint64_t *time_ns, GError **error) {
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9},   {"s", 1e9}, {"ms", 1e6},   {"us", 1e3},
                 {"µs", 1e3}, {"ns", 1},  {"min", 60e9}, {"h", 3600e9}};
    if (!word) return true;
    char *end;
    double value = g_ascii_strtod(word, &end);
    g_autofree char *unit = g_strstrip(g_strdup(end));
    for (size_t i = 0; end > word && i < G_N_ELEMENTS(units); i++) {
        double ns = value * units[i].ns;
        if (g_ascii_strcasecmp(unit, units[i].name) != 0 || !(ns >= 0 && ns < 0x1p62)) continue;
        *time_ns = (uint64_t)llround(ns);
        return true;
    }
    return fail(error, "%s: '%s' is not a time such as 2.5s or 300ms", flag, word);
}

bool format_parse(char *word, gboolean *json, GError **error) {
    *json = word && g_ascii_strcasecmp(g_strstrip(word), "json") == 0;
    return !word || *json || g_ascii_strcasecmp(word, "text") == 0 ||
           fail(error, "--format: '%s' is not one of text, json", word);
}
