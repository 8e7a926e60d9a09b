#include "doctor/steps.h"

#include "analyzer/base/error.h"
#include "analyzer/base/units.h"
#include "analyzer/model/model.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_US = 2000, KEPT_BYTES = 4096 };

static void end_with_parent(void *unused G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* A process that is stuck in a driver's kernel module outlasts SIGKILL, so it is not waited for. */
static bool ends_within(GPid pid, uint64_t limit_ns, int *status) {
    for (uint64_t start_ns = now_ns(); now_ns() - start_ns < limit_ns; g_usleep(POLL_US))
        if (waitpid(pid, status, WNOHANG) == pid) return true;
    kill(pid, SIGKILL);
    return false;
}

static const char *end_of(int file) {
    char text[KEPT_BYTES + 1] = "";
    ssize_t size = pread(file, text, KEPT_BYTES, MAX(lseek(file, 0, SEEK_END) - KEPT_BYTES, 0));
    return intern_text(size > 0 ? g_strstrip(text) : "");
}

const char *step_output(const struct clinic *clinic, const char *const *command,
                        const char *vendors, GError **error) {
    g_auto(GStrv) environment = g_get_environ();
    if (vendors) {
        environment = g_environ_setenv(environment, "OCL_ICD_VENDORS", vendors, TRUE);
        environment = g_environ_unsetenv(environment, "OCL_ICD_FILENAMES");
    }
    int file = memfd_create("output", MFD_CLOEXEC), status = 0;
    GPid pid;
    bool started =
        g_spawn_async_with_fds(NULL, (char **)command, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                               end_with_parent, NULL, &pid, -1, file, file, error);
    bool ended = started && ends_within(pid, clinic->limit_ns, &status);
    const char *output = end_of(file), *last_line = (strrchr(output, '\n') ?: output - 1) + 1;
    close(file);
    if (!started) return NULL;
    if (ended && !status) return output;
    fail(error, "%s%s%s",
         !ended                ? intern_printf("had not finished after %s, and was stopped",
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
    /* Whatever the user's settings would leave out of a trace is wanted here. */
    if (trace)
        g_strv_builder_add_many(builder, clinic->launcher, "--no-report", "-o", trace,
                                "--overhead=", "--stack-depth=", "--device=", "--ranks=",
                                "--max-size=", "--window=", "--capture=", "--", NULL);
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
