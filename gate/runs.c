#include "gate/runs.h"

#include "analyzer/base/error.h"
#include "analyzer/base/text.h"
#include "analyzer/base/units.h"
#include "analyzer/compare/collect.h"
#include "analyzer/compare/load.h"
#include "analyzer/model/model.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

void show_progress(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments), *safe = text_safe(raw);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", program_name, safe);
}

static const char *log_path(const struct runner *runner, enum side side) {
    return intern_printf("%s/%s.log", runner->folder, side_names[side]);
}

static void release_profile(void *profile) {
    json_decref(profile);
}

bool runner_open(struct runner *runner, GError **error) {
    for (enum side side = BASE; side < SIDES; side++) {
        runner->profiles[side] = g_ptr_array_new_with_free_func(release_profile);
        runner->logs[side] =
            open(log_path(runner, side), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
        if (runner->logs[side] < 0)
            return fail(error, "%s: %s", log_path(runner, side), g_strerror(errno));
    }
    return true;
}

/* The launcher passes the signal on to the program. */
static void end_with_parent(void *unused G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

bool runner_record(const struct runner *runner, enum side side, const char *folder,
                   const char *captures, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *output = g_strconcat(folder, "/", NULL);
    g_strv_builder_add_many(builder, runner->launcher, "--no-report", "-o", output, "--capture",
                            captures ?: "", "--", NULL);
    g_strv_builder_addv(builder, (const char **)runner->commands[side]);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int log = runner->logs[side], status = 0;
    GPid pid;
    dprintf(log, "== %s\n", folder);
    if (!g_spawn_async_with_fds(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, end_with_parent,
                                NULL, &pid, -1, log, log, error))
        return false;
    waitpid(pid, &status, 0);
    if (!status) return true;
    return fail(error, "the %s command ended with %s; its output is in %s", side_names[side],
                WIFSIGNALED(status) ? intern_printf("a signal (%s)", g_strsignal(WTERMSIG(status)))
                                    : intern_printf("status %d", WEXITSTATUS(status)),
                log_path(runner, side));
}

const char *runner_folder(const struct runner *runner, enum side side, guint run) {
    return intern_printf("%s/%s/run-%03u", runner->folder, side_names[side], run);
}

/* The traces are read only after both, so that the two runs are close in time. */
bool runner_add_pair(struct runner *runner, GError **error) {
    guint run = runner->profiles[BASE]->len + 1;
    uint64_t start_ns = now_ns();
    for (int turn = 0, side = g_random_boolean(); turn < SIDES; turn++, side = !side)
        if (!runner_record(runner, side, runner_folder(runner, side, run), NULL, error))
            return false;
    for (enum side side = BASE; side < SIDES; side++) {
        json_t *profile = load_run((char *[]){(char *)runner_folder(runner, side, run), NULL},
                                   &(struct options){0}, error);
        if (!profile) {
            g_prefix_error(error, "see %s: ", log_path(runner, side));
            return false;
        }
        json_object_del(profile, "profile"); /* the bulk, which is for merging */
        g_ptr_array_add(runner->profiles[side], profile);
    }
    runner->pair_ns = now_ns() - start_ns;
    return true;
}

struct run_set *runner_figures(const struct runner *runner, enum side side, GError **error) {
    const GPtrArray *profiles = runner->profiles[side];
    struct collector *collector = collect_begin(profiles->len);
    guint run = 0;
    while (run < profiles->len && collect_run(collector, profiles->pdata[run], error)) run++;
    struct run_set *set = collect_end(collector);
    if (run == profiles->len) return set;
    g_prefix_error(error, "%s: ", runner_folder(runner, side, run + 1));
    run_set_free(set);
    return NULL;
}
