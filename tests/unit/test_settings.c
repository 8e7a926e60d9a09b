#include "format/settings.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SECONDS(count) ((uint64_t)((count)*1e9))

static struct settings settings;
static char complaint[256];

static void complain(const char *message) {
    snprintf(complaint, sizeof complaint, "%s", message);
}

static int read_with(const char *name, const char *value) {
    clearenv();
    setenv(name, value, 1);
    return settings_read(&settings, complain);
}

START_TEST(sizes_as_people_type_them) {
    static const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {{"200M", 200 << 20},   {" 200 mb\r\n", 200 << 20},
                 {"200MiB", 200 << 20}, {"1.5g", 3U << 29},
                 {"4096", 4096},        {"0", 0},
                 {"", 1 << 30}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_int_eq(read_with("CLPROF_MAX_SIZE", cases[i].text), 0);
        ck_assert_uint_eq(settings.max_size_bytes, cases[i].bytes);
    }
}
END_TEST

START_TEST(windows_in_time_and_in_commands) {
    static const struct {
        const char *text;
        enum window_unit unit;
        uint64_t from, to;
    } cases[] = {{"10s-20s", WINDOW_NS, SECONDS(10), SECONDS(20)},
                 {"10 - 20 S", WINDOW_NS, SECONDS(10), SECONDS(20)},
                 {"500ms-2min", WINDOW_NS, SECONDS(0.5), SECONDS(120)},
                 {"1.5s-", WINDOW_NS, SECONDS(1.5), UINT64_MAX},
                 {"1000-2000", WINDOW_COMMANDS, 1000, 2000},
                 {"-50", WINDOW_COMMANDS, 0, 50}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_int_eq(read_with("CLPROF_WINDOW", cases[i].text), 0);
        ck_assert_int_eq(settings.window.unit, cases[i].unit);
        ck_assert_uint_eq(settings.window.from, cases[i].from);
        ck_assert_uint_eq(settings.window.to, cases[i].to);
    }
}
END_TEST

START_TEST(ranks_switches_and_percentages) {
    ck_assert_int_eq(read_with("CLPROF_RANKS", "0, 8 - 15"), 0);
    for (uint32_t rank = 0; rank < 20; rank++)
        ck_assert_int_eq(settings_select_rank(&settings, rank), !rank || (rank >= 8 && rank <= 15));
    ck_assert_int_eq(read_with("CLPROF_DEVICE", "Off "), 0);
    ck_assert(!settings.device && settings_select_rank(&settings, 7));
    ck_assert_int_eq(read_with("CLPROF_OVERHEAD", "2.3 %"), 0);
    ck_assert_uint_eq(settings.overhead_permille, 23);
}
END_TEST

START_TEST(nonsense_is_named_and_leaves_the_default) {
    static const char *const cases[][2] = {
        {"CLPROF_STACK_DEPTH", "-1"},  {"CLPROF_STACK_DEPTH", "1025"},
        {"CLPROF_STACK_DEPTH", "2.5"}, {"CLPROF_DEVICE", "gpu"},
        {"CLPROF_RANKS", "0,3-1"},     {"CLPROF_RANKS", "1,,2"},
        {"CLPROF_MAX_SIZE", "1,5G"},   {"CLPROF_MAX_SIZE", "9999999T"},
        {"CLPROF_OVERHEAD", "0"},      {"CLPROF_WINDOW", "10s-2000"},
        {"CLPROF_WINDOW", "20-10"},    {"CLPROF_WINDOW", "1.5-3"},
        {"CLPROF_WINDOW", "-"},        {"CLPROF_OUTPUT", "a%x.bin"},
        {"CLPROF_OUTPUT", "a%"},       {"CLPROF_UNWIND", "a\nb"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_int_eq(read_with(cases[i][0], cases[i][1]), 1);
        ck_assert_ptr_eq(strstr(complaint, cases[i][0]), complaint);
        ck_assert_str_eq(settings.output, "trace.bin");
        ck_assert(settings.stack_depth == 64 && settings.device && !settings.rank_ranges &&
                  settings.max_size_bytes == 1 << 30 && !settings.overhead_permille &&
                  settings.window.unit == WINDOW_NONE && !settings.libunwind_only);
    }
}
END_TEST

SUITE_MAIN("settings", sizes_as_people_type_them, windows_in_time_and_in_commands,
           ranks_switches_and_percentages, nonsense_is_named_and_leaves_the_default)
