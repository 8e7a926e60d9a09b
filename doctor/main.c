/* clprof --doctor, after the launcher has found the loader and tried the layer:
 *     clprof-doctor --launcher PATH --selftest PATH [--loader PATH [--loads-layer]] [OPTION...] */
#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/base/target.h"
#include "analyzer/base/units.h"
#include "analyzer/host/refusal.h"
#include "analyzer/json/values.h"
#include "analyzer/symbols/symbols.h"
#include "doctor/checks.h"
#include "doctor/drivers.h"
#include "doctor/print.h"
#include "probe/trial.h"

#include <gnu/libc-version.h>
#include <locale.h>
#include <sys/utsname.h>

enum { STATUS_FAILED = 1 };

static struct clinic clinic = {.limit_ns = 20000000000};
static struct {
    char *loader;
    gboolean loads_layer, json;
} request;

static bool parse_arguments(char **argv, GError **error) {
    g_autofree char *budget = NULL, *format = NULL;
    const GOptionEntry entries[] = {
        {"launcher", 0, 0, G_OPTION_ARG_FILENAME, &clinic.launcher, NULL, NULL},
        {"selftest", 0, 0, G_OPTION_ARG_FILENAME, &clinic.selftest, NULL, NULL},
        {"loader", 0, 0, G_OPTION_ARG_FILENAME, &request.loader, NULL, NULL},
        {"loads-layer", 0, 0, G_OPTION_ARG_NONE, &request.loads_layer, NULL, NULL},
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget, NULL, NULL},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse_strv(context, &words, error)) return false;
    if (!clinic.launcher || !clinic.selftest)
        return fail(error, "this is for clprof --doctor to run");
    return format_parse(format, &request.json, error) &&
           duration_parse("--budget", budget, &clinic.limit_ns, error);
}

/* Open MPI names its version on the first line, and MPICH on the second. */
static void add_mpi(json_t *document) {
    g_autofree char *path = g_find_program_in_path("mpirun") ?: g_find_program_in_path("mpiexec");
    if (!path) return;
    const char *output =
        step_output(&clinic, (const char *[]){path, "--version", NULL}, NULL, NULL);
    g_auto(GStrv) start = g_regex_split_simple("(?<=\\.\\d)\\S*\\K\\s", output ?: "", 0, 0);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", start[0] ?: "version unknown", 0, 0);
    g_autofree char *version = g_strjoinv(" ", words);
    json_t *mpi = add_object(document, "mpi");
    set_text(mpi, "path", path);
    set_text(mpi, "version", version);
}

static void add_sampling(json_t *modes, const char *name, enum sampling_mode mode) {
    struct sampling_record trial = {.mode = mode};
    json_t *row = add_object(modes, name);
    json_object_set_new(row, "allowed", json_boolean(trial_passes(&trial)));
    if (trial.refusal) set_text(row, "advice", refusal_text(&trial));
}

/* Returns the devices that are to be examined. */
static GArray *describe_machine(json_t *document) {
    struct utsname system;
    uname(&system);
    set_text(document, "version", CLPROF_VERSION);
    set_text(document, "system",
             intern_printf("%s %s %s, glibc %s", system.sysname, system.release, system.machine,
                           gnu_get_libc_version()));
    add_list(document, "checks");
    add_mpi(document);
    json_t *modes = add_object(document, "host_sampling");
    add_sampling(modes, "perf", SAMPLING_PERF);
    add_sampling(modes, "timer", SAMPLING_TIMER);
    if (!request.loader) {
        add_check(document, "loader", "No libOpenCL.so.1 was found.",
                  "Install an ICD loader, such as ocl-icd, or set LD_LIBRARY_PATH.");
        return g_array_new(FALSE, FALSE, sizeof(struct listed));
    }
    json_t *loader = add_object(document, "loader");
    set_text(loader, "path", request.loader);
    json_object_set_new(loader, "loads_layer", json_boolean(request.loads_layer));
    GArray *rows = drivers_list(&clinic, document);
    if (!rows->len)
        add_check(document, "devices", "The loader finds no OpenCL device.",
                  "Install your device's driver, and check its .icd file in /etc/OpenCL/vendors or "
                  "OCL_ICD_VENDORS. In a container or a batch job, ask for the device.");
    return rows;
}

static bool diagnose(FILE *out) {
    struct terminal terminal = terminal_of(out);
    json_t *document = json_pack("{sb}", "ok", false);
    g_autoptr(GArray) rows = describe_machine(document);
    json_t *devices = add_list(document, "devices");
    bool ok = checks_hold(document);
    if (!request.json) print_machine(document, &terminal);
    FOR_EACH_IN (const struct listed, listed, rows) {
        fflush(out);
        if (checks_hold(listed->row)) examine(&clinic, &listed->patient, listed->row);
        ok &= checks_hold(listed->row);
        json_array_append_new(devices, listed->row);
        if (!request.json) print_device(listed->row, &terminal);
    }
    json_object_set_new(document, "ok", json_boolean(ok));
    if (!request.json)
        terminal_heading(&terminal, ok ? "Every check holds." : "Some checks failed.");
    if (request.json && json_dumpf(document, out, JSON_INDENT(2) | JSON_ENSURE_ASCII) == 0)
        fputc('\n', out);
    return ok;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    program_name = "clprof";
    setlocale(LC_CTYPE, "");
    symbols_start(&(struct options){0}, NULL);
    GError *error = NULL;
    if (!parse_arguments(argv, &error) || !clinic_open(&clinic, &error)) return error_report(error);
    struct target target;
    target_open(&target, NULL);
    bool ok = diagnose(target.out);
    clinic_close(&clinic);
    if (!target_close(&target, true, &error)) return error_report(error);
    return ok ? STATUS_DONE : STATUS_FAILED;
}
