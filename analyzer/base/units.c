#include "analyzer/base/units.h"

#include <glib.h>
#include <inttypes.h>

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
