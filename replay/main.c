/* clprof-replay: runs a captured launch again, and sets variants against it. */
#include "analyzer/base/error.h"
#include "analyzer/base/target.h"
#include "replay/print.h"

#include <locale.h>

enum { STATUS_DIFFERS = 1 };

static struct job job;
static struct trial trial;

/* The one variant that was asked for, or NULL. */
static const struct variant *lone_variant(void) {
    return trial.is_search || trial.variants->len < 2 ? NULL : trial.variants->pdata[1];
}

static bool replay(FILE *out, GError **error) {
    struct whole_run run = {0};
    if (!capture_read(job.request.capture, &job.capture, error) ||
        !(job.builds = builds_for(&job.request, &job.capture, error)) ||
        !trial_run(&trial, &job, error))
        return false;
    if (lone_variant() && lone_variant()->outcome == OUTCOME_REFUSED)
        return fail(error, "%s: %s", lone_variant()->label, lone_variant()->message);
    if (!whole_run_read(&run, &trial, error)) return false;
    (job.request.json ? replay_print_json : replay_print_text)(&trial, &run, out);
    return true;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    program_name = "clprof-replay";
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    struct target target;
    target_open(&target, NULL);
    bool done = request_parse(&job.request, argv, &error) &&
                (job.request.version ? fputs("clprof-replay " CLPROF_VERSION "\n", target.out) >= 0
                                     : replay(target.out, &error));
    if (!target_close(&target, done, &error)) {
        message_print("clprof-replay: ", error->message, stderr);
        return STATUS_UNUSABLE;
    }
    if (job.request.version) return STATUS_DONE;
    return trial_original(&trial)->message || (lone_variant() && lone_variant()->message)
               ? STATUS_DIFFERS
               : STATUS_DONE;
}
