/* The CLPROF_* settings, read the same way by the tracer and the launcher. Letter case, and blanks
 * and line ends around a value, do not matter. An empty value is no value. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SETTINGS_MAX_RANGES = 256, SETTINGS_MAX_HOST_RATE = 10000 };
enum { SETTINGS_MAX_CAPTURES = 32, SETTINGS_MAX_PATTERN = 1023 };
enum window_unit { WINDOW_NONE, WINDOW_NS, WINDOW_COMMANDS };

struct settings {
    char output[PATH_MAX]; /* with its %p, %r, %h and %j */
    uint32_t stack_depth;
    bool device, sources;
    bool libunwind_only; /* take no shortcut in unwinding */
    uint64_t max_size_bytes;
    uint32_t overhead_permille; /* 0: every command is timed */
    uint32_t host_rate;         /* 0: no host samples */
    uint32_t host_mode;         /* an enum sampling_mode */
    struct {
        enum window_unit unit;
        uint64_t from, to; /* what comes after `from` is recorded, up to `to` */
        char text[64];
    } window;
    size_t capture_count;
    struct {
        char pattern[SETTINGS_MAX_PATTERN + 1];
        uint32_t launch; /* from 1 */
    } captures[SETTINGS_MAX_CAPTURES];
    uint64_t capture_size_bytes;
    size_t rank_ranges; /* 0: every rank records */
    struct {
        uint32_t first, last;
    } ranks[SETTINGS_MAX_RANGES];
};

/* Reads the environment. A value that makes no sense leaves its default, and `complain` gets a
 * message that names the setting and quotes the value. Returns the number of such values. */
int settings_read(struct settings *settings, void (*complain)(const char *message));

/* Calls `warn`, which must not change the environment, for each variable that is nearly a setting.
 * Those that CLPROF_MISSPELT lists have had their warning, from the launcher. */
void settings_check_names(void (*warn)(const char *name, const char *message));

bool settings_select_rank(const struct settings *settings, uint32_t rank);

/* Needs a rate. */
static inline uint32_t settings_host_period_ns(const struct settings *settings) {
    return 1000000000 / settings->host_rate;
}
