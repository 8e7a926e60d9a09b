#include "doctor/print.h"

#include "analyzer/base/units.h"
#include "analyzer/json/values.h"

#define LINE(...) terminal_line(terminal, STYLE_PLAIN, __VA_ARGS__)

static void print_checks(const json_t *row, const struct terminal *terminal) {
    g_autoptr(GString) passed = g_string_new("");
    FOR_EACH_JSON (check, json_object_get(row, "checks"))
        if (!get_text(check, "message"))
            g_string_append_printf(passed, "%s%s", passed->len ? ", " : "",
                                   get_text(check, "name"));
    if (passed->len) LINE("  ok: %s", passed->str);
    FOR_EACH_JSON (check, json_object_get(row, "checks")) {
        if (!get_text(check, "message")) continue;
        terminal_line(terminal, STYLE_BOLD, "  FAILED %s: %s", get_text(check, "name"),
                      get_text(check, "message"));
        LINE("    %s", get_text(check, "advice"));
    }
}

static const char *sampling_text(const json_t *sampling) {
    const char *perf = get_text(json_object_get(sampling, "perf"), "advice");
    const char *timer = get_text(json_object_get(sampling, "timer"), "advice");
    if (!perf) return "allowed";
    return timer ? intern_printf("not allowed: %s", timer)
                 : intern_printf("allowed only with timers: %s", perf);
}

void print_machine(const json_t *document, const struct terminal *terminal) {
    const json_t *loader = json_object_get(document, "loader");
    terminal_line(terminal, STYLE_BOLD, "clprof %s on %s", get_text(document, "version"),
                  get_text(document, "system"));
    if (loader) {
        LINE("  Loader: %s", get_text(loader, "path"));
        LINE("  Layer: %s", json_is_true(json_object_get(loader, "loads_layer"))
                                ? "loads"
                                : "does not load. LD_PRELOAD alone misses programs that dlopen "
                                  "libOpenCL: start them with clprof.");
    }
    FOR_EACH_JSON (platform, json_object_get(document, "platforms"))
        LINE("  Platform: %s, %s device%s (%s)", get_text(platform, "name"),
             COUNT(get_number(platform, "devices")), PLURAL(get_number(platform, "devices")),
             get_text(platform, "version"));
    FOR_EACH_JSON (file, json_object_get(document, "idle_drivers"))
        LINE("  No platform from %s: its library or its hardware is missing.",
             json_string_value(file));
    const json_t *mpi = json_object_get(document, "mpi");
    LINE("  MPI: %s", mpi ? intern_printf("%s, %s", get_text(mpi, "path"), get_text(mpi, "version"))
                          : "no mpirun or mpiexec on PATH");
    LINE("  Host sampling: %s", sampling_text(json_object_get(document, "host_sampling")));
    print_checks(document, terminal);
}

static const char *added_text(const json_t *row, const char *key) {
    uint64_t ns = get_number(row, key);
    return ns ? intern_text(DURATION(ns)) : "nothing measurable";
}

#define RATE_AT(row, key) (get_number(row, key) ? RATE(get_number(row, key), 1e9) : "-")

static void print_figures(const json_t *row, const struct terminal *terminal) {
    LINE("  Launch: %s. The profiling flag adds %s, and an event then %s.",
         DURATION(get_number(row, "launch_ns")), added_text(row, "flag_ns"),
         added_text(row, "event_ns"));
    if (get_number(row, "flag_with_event_ns"))
        LINE("    To a launch that has an event anyway, the flag adds %s.",
             added_text(row, "flag_with_event_ns"));
    uint64_t step_ns = get_number(row, "resolution_ns");
    if (json_object_get(row, "floor_ns"))
        LINE("  Timer: an empty kernel reads %s%s.", DURATION(get_number(row, "floor_ns")),
             step_ns ? intern_printf(", in steps of %s", DURATION(step_ns)) : "");
    const json_t *kernel = json_object_get(row, "long_kernel");
    if (kernel && json_object_get(row, "floor_ns"))
        LINE("    One of %s by the host's clock reads %s.", DURATION(get_number(kernel, "host_ns")),
             DURATION(get_number(kernel, "device_ns")));
    LINE("  Bandwidth: %s to the device, %s from it, %s on it.", RATE_AT(row, "write_rate"),
         RATE_AT(row, "read_rate"), RATE_AT(row, "copy_rate"));
    if (get_text(row, "stored_in"))
        LINE("  Stored for later traces in %s", get_text(row, "stored_in"));
    else
        LINE("  Not stored for later traces: %s. Set XDG_CACHE_HOME.", get_text(row, "not_stored"));
}

void print_device(const json_t *row, const struct terminal *terminal) {
    terminal_heading(
        terminal, "%s%s", get_text(row, "name"),
        get_text(row, "type")
            ? intern_printf(" (%s, driver %s)", get_text(row, "type"), get_text(row, "driver"))
            : "");
    print_checks(row, terminal);
    if (json_object_get(row, "launch_ns")) print_figures(row, terminal);
}
