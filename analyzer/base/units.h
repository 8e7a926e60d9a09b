/* Figures in the unit that suits their size, to three digits. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so the macros' strings last until the end of the calling expression. */
struct figure_text {
    char text[48];
};

struct figure_text duration_text(uint64_t ns);                 /* 275 ms, 2.61 s, 8.90 us */
struct figure_text bytes_text(uint64_t bytes);                 /* 2.30 MB, in powers of 1000 */
struct figure_text count_text(uint64_t count);                 /* 20,002 */
struct figure_text share_text(uint64_t part, double all);      /* 42%, 0.3%; "-" when all is 0 */
struct figure_text rate_text(uint64_t bytes, double ns);       /* 12.1 GB/s */
struct figure_text estimate_text(uint64_t ns, bool estimated); /* ~275 ms, or 275 ms */

static inline uint64_t now_ns(void) {
    return (uint64_t)g_get_monotonic_time() * 1000;
}

/* The value of a flag, such as 2.5s or 300ms. Does nothing for NULL. */
bool duration_parse(const char *flag, const char *word, uint64_t *time_ns, GError **error);

/* The value of --format where it is text, as for NULL, or json. */
bool format_parse(char *word, gboolean *json, GError **error);

#define DURATION(ns) (duration_text(ns).text)
#define BYTES(bytes) (bytes_text(bytes).text)
#define COUNT(count) (count_text(count).text)
#define SHARE(part, all) (share_text(part, all).text)
#define RATE(bytes, ns) (rate_text(bytes, ns).text)
#define PLURAL(count) ((count) == 1 ? "" : "s")
