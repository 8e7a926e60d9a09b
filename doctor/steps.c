#include "doctor/steps.h"

#include "analyzer/base/error.h"
#include "analyzer/base/scratch.h"
#include "analyzer/base/units.h"
#include "analyzer/model/model.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_US = 2000, KEPT_BYTES = 4096 };

static volatile sig_atomic_t interruption;

static void note_interruption(int number) {
    interruption = number;
}

bool clinic_open(struct clinic *clinic, GError **error) {
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
    if (access(clinic->selftest, X_OK) != 0)
        return fail(error, "%s: %s", clinic->selftest, g_strerror(errno));
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (signal(signals[i], note_interruption) == SIG_IGN) signal(signals[i], SIG_IGN);
    return (clinic->folder = scratch_folder_new(g_get_tmp_dir(), error));
}

void clinic_close(const struct clinic *clinic) {
    scratch_folder_remove(clinic->folder);
    if (!interruption) return;
    signal(interruption, SIG_DFL);
    raise(interruption);
}

/* A user may leave the tracer on, or have settings that keep things out of a trace. */
static char **environment_for(const char *vendors) {
    g_autoptr(GRegex) tracer = g_regex_new("[^:= ]*libclprof\\.so[: ]?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **entry = environ; *entry; entry++) {
        g_autofree char *rest = g_regex_replace_literal(tracer, *entry, -1, 0, "", 0, NULL);
        if (!g_str_has_prefix(rest, "CLPROF_")) g_strv_builder_add(builder, rest);
    }
    char **environment = g_strv_builder_end(builder);
    if (!vendors) return environment;
    environment = g_environ_unsetenv(environment, "OCL_ICD_FILENAMES");
    return g_environ_setenv(environment, "OCL_ICD_VENDORS", vendors, TRUE);
}

static void start_group(void *unused G_GNUC_UNUSED) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* A process that is stuck in a driver's kernel module outlasts SIGKILL, so it is not waited for. */
static bool ends_in_time(const struct clinic *clinic, GPid pid, int *status) {
    uint64_t start_ns = now_ns();
    for (; !interruption && now_ns() - start_ns < clinic->limit_ns; g_usleep(POLL_US))
        if (waitpid(pid, status, WNOHANG) == pid) return true;
    kill(-pid, SIGKILL);
    if (interruption) clinic_close(clinic);
    return false;
}

static const char *end_of(int file) {
    char text[KEPT_BYTES + 1] = "";
    ssize_t size = pread(file, text, KEPT_BYTES, MAX(lseek(file, 0, SEEK_END) - KEPT_BYTES, 0));
    return intern_text(size > 0 ? g_strstrip(text) : "");
}

const char *step_output(const struct clinic *clinic, const char *const *command,
                        const char *vendors, GError **error) {
    g_auto(GStrv) environment = environment_for(vendors);
    int file = memfd_create("output", MFD_CLOEXEC), status = 0;
    GPid pid;
    bool started =
        g_spawn_async_with_fds(NULL, (char **)command, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                               start_group, NULL, &pid, -1, file, file, error);
    bool ended = started && ends_in_time(clinic, pid, &status);
    const char *output = end_of(file), *last_line = (strrchr(output, '\n') ?: output - 1) + 1;
    close(file);
    if (!started) return NULL;
    if (ended && !status) return output;
    fail(error, "%s%s%s",
         !ended ? intern_printf("had not finished after %s, and was stopped (see --budget)",
                                DURATION(clinic->limit_ns))
         : WIFSIGNALED(status) ? intern_printf("crashed (%s)", g_strsignal(WTERMSIG(status)))
                               : intern_printf("ended with status %d", WEXITSTATUS(status)),
         *output ? ": " : "", last_line);
    return NULL;
}

json_t *step_selftest(const struct clinic *clinic, const char *task, const struct patient *patient,
                      const char *trace, GError **error) {
    g_autofree char *answer = g_build_filename(clinic->folder, "answer", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GString) pattern = g_string_new(trace);
    g_string_replace(pattern, "%", "%%", 0);
    if (trace)
        g_strv_builder_add_many(builder, clinic->launcher, "--no-report", "-o", pattern->str, "--",
                                NULL);
    g_strv_builder_add_many(builder, clinic->selftest, answer, task,
                            intern_printf("%zu", patient->platform),
                            intern_printf("%zu", patient->device), NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    unlink(answer);
    if (!step_output(clinic, (const char *const *)command, patient->vendors, error)) return NULL;
    json_t *loaded = json_load_file(answer, 0, NULL);
    if (!loaded) fail(error, "ended before it was done");
    return loaded;
}
