#include "doctor/checks.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/json/values.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/stamp_warnings.h"
#include "analyzer/read/run.h"
#include "doctor/selftest/known.h"
#include "format/calibration.h"

#include <errno.h>

enum { COARSE_TICK_NS = 100000 };

#define REPORT_IT                                                                                  \
    "Report it to clprof's developers, with the output of clprof --doctor --format json."
#define MEND_DRIVER                                                                                \
    "This is without clprof: check the driver with clinfo, and reinstall or update it."

bool add_check(json_t *row, const char *name, const char *fault, const char *advice) {
    json_t *check = add_row(json_object_get(row, "checks") ?: add_list(row, "checks"));
    set_text(check, "name", name);
    json_object_set_new(check, "ok", json_boolean(!fault));
    if (fault) set_text(check, "message", fault);
    if (fault) set_text(check, "advice", advice);
    return !fault;
}

bool checks_hold(const json_t *row) {
    FOR_EACH_JSON (check, json_object_get(row, "checks"))
        if (!json_is_true(json_object_get(check, "ok"))) return false;
    return true;
}

/* ---- Each of these returns the fault, or NULL. ---- */

static const char *fault_of(const char *subject, GError **error) {
    const char *fault = *error ? intern_printf("%s %s.", subject, (*error)->message) : NULL;
    g_clear_error(error);
    return fault;
}

static const char *differing_results(json_t *bare, const json_t *traced) {
    const char *key;
    json_t *value;
    json_object_foreach(bare, key, value) {
        if (!json_equal(value, json_object_get(traced, key)))
            return intern_printf("Traced, the program sees other %s.", key);
    }
    return NULL;
}

static const char *wrong_counts(const struct profile *profile) {
    static const struct {
        enum op op;
        uint64_t count, bytes; /* in each round */
    } known[] = {{OP_KERNEL, KNOWN_LAUNCHES, 0}, {OP_WRITE, 1, KNOWN_BYTES},
                 {OP_COPY, 1, KNOWN_BYTES},      {OP_READ, 1, KNOWN_BYTES},
                 {OP_MAP, 1, KNOWN_BYTES},       {OP_UNMAP, 1, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        struct figures sum = {0};
        FOR_EACH (const struct row, row, profile->rows)
            if (row->site->op == known[i].op &&
                (!row->site->kernel || strcmp(row->site->kernel->name, KNOWN_KERNEL) == 0))
                figures_add(&sum, &row->figures);
        uint64_t count = KNOWN_ROUNDS * known[i].count, bytes = KNOWN_ROUNDS * known[i].bytes;
        if (sum.count != count || sum.bytes != bytes)
            return intern_printf("The trace has %s %s commands of %s bytes, not %s of %s.",
                                 COUNT(sum.count), op_name(known[i].op), COUNT(sum.bytes),
                                 COUNT(count), COUNT(bytes));
    }
    return NULL;
}

static const char *losses(const struct profile *profile) {
    struct process sum = profile_process_sum(profile);
    struct figures commands = rows_sum(profile->rows, ROWS_COMMANDS);
    if (!sum.complete || sum.lost_records || sum.damaged_chunks) return "The trace is not whole.";
    if (commands.untimed + commands.unfinished + commands.failed)
        return intern_printf("Of %s commands, %s are untimed, %s unfinished and %s failed.",
                             COUNT(commands.count), COUNT(commands.untimed),
                             COUNT(commands.unfinished), COUNT(commands.failed));
    /* Each was enqueued at least two functions deep. */
    FOR_EACH (const struct row, row, profile->rows)
        if (op_is_command(row->site->op) && row->site->stack->depth < 2)
            return "Commands lack their call stacks.";
    return NULL;
}

static const char *false_stamps(const struct profile *profile) {
    struct process sum = profile_process_sum(profile);
    struct figures commands = rows_sum(profile->rows, ROWS_COMMANDS);
    FOR_EACH (const char, warning, profile->warnings)
        if (g_str_has_prefix(warning, STAMP_WARNING_START)) return warning;
    if (sum.outruns_host) return "The device's clock outruns the host's, as a simulator's does.";
    return commands.time.sum_ns ? NULL : "No command has a duration.";
}

/* The bounds are wide, since the host may be busy and the device's clock coarse. */
static const char *unlikely_durations(const json_t *figures) {
    const json_t *kernel = json_object_get(figures, "long_kernel");
    uint64_t host_ns = get_number(kernel, "host_ns"), device_ns = get_number(kernel, "device_ns");
    if (device_ns < host_ns / 3 || device_ns > host_ns + host_ns / 2)
        return intern_printf("A kernel took %s by the host's clock, and %s by its stamps.",
                             DURATION(host_ns), DURATION(device_ns));
    uint64_t each_ns = get_number(figures, "launch_ns") + get_number(figures, "flag_ns") +
                       get_number(figures, "event_ns");
    return get_number(json_object_get(figures, "by_stamps"), "floor_ns") >
                   10 * each_ns + COARSE_TICK_NS
               ? "An empty kernel's stamps go backwards, or say more than the host's clock."
               : NULL;
}

/* ---- The steps. ---- */

/* Returns whether the stamps can be believed. */
static bool check_trace(const char *trace, const json_t *figures, json_t *row) {
    GError *error = NULL;
    struct options options = {.without_model = true};
    struct profile *profile = run_read((char *[]){(char *)trace, NULL}, &options, &error);
    if (!profile)
        return add_check(row, "counts", fault_of("There is no trace:", &error),
                         "Set TMPDIR to a folder with free space.");
    add_check(row, "counts", wrong_counts(profile), REPORT_IT);
    add_check(row, "nothing lost", losses(profile), REPORT_IT);
    bool are_sane =
        add_check(row, "stamps", unlikely_durations(figures) ?: false_stamps(profile),
                  "Update the driver. Until then, counts, bytes and host times still hold.");
    profile_free(profile);
    return are_sane;
}

static bool store(const json_t *figures, const char *path, GError **error) {
    struct calibration calibration = {
#define X(name) get_number(figures, #name),
        CALIBRATION_FIGURES(X)
#undef X
    };
    char text[CALIBRATION_TEXT_SIZE];
    calibration_format(&calibration, text);
    if (!path) return fail(error, "neither HOME nor XDG_CACHE_HOME names a folder");
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, "%s: %s", folder, g_strerror(errno));
    return g_file_set_contents(path, text, -1, error);
}

/* A figure that cannot be stored costs the report a column, and fails no check. */
static void take_figures(json_t *row, json_t *figures, uint64_t key, bool has_stamps) {
    if (has_stamps) json_object_update(figures, json_object_get(figures, "by_stamps"));
    json_object_del(figures, "by_stamps");
    json_object_update(row, figures);
    g_autofree char *path = calibration_path(key);
    g_autoptr(GError) error = NULL;
    if (store(figures, path, &error))
        set_text(row, "stored_in", path);
    else
        set_text(row, "not_stored", error->message);
}

void examine(const struct clinic *clinic, const struct patient *patient, json_t *row) {
    static unsigned examined;
    const char *trace = intern_printf("%s/%u/", clinic->folder, examined++);
    uint64_t key = get_number(row, "key");
    json_object_del(row, "key");
    GError *error = NULL;
    json_t *bare = step_selftest(clinic, "known", patient, NULL, &error);
    if (!add_check(row, "runs", fault_of("A small program", &error), MEND_DRIVER)) return;

    json_t *traced = step_selftest(clinic, "known", patient, trace, &error);
    add_check(row, "same results",
              fault_of("Traced, the program", &error) ?: differing_results(bare, traced),
              "Do not trace on this device, or try CLPROF_DEVICE=0. " REPORT_IT);

    json_t *figures = step_selftest(clinic, "measure", patient, NULL, &error);
    bool has_stamps = traced && check_trace(trace, figures, row);
    if (add_check(row, "measured", fault_of("The measurement", &error), MEND_DRIVER))
        take_figures(row, figures, key, has_stamps);
    json_decref(bare);
    json_decref(traced);
    json_decref(figures);
}
