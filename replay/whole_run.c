#include "replay/whole_run.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/path/path.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/places.h"
#include "analyzer/read/inputs.h"
#include "analyzer/read/run.h"
#include "analyzer/symbols/symbols.h"
#include "analyzer/trace/open.h"

static bool is_of_run(const char *path, const char *run_id) {
    struct identity identity;
    return trace_identify(path, &identity, NULL) && strcmp(identity.run_id, run_id) == 0;
}

/* NULL-ended. */
static GStrv traces_of(const struct job *job) {
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autofree char *folder = g_build_filename(job->capture.folder, "..", "..", NULL);
    g_autoptr(GPtrArray) beside = job->request.trace ? NULL : inputs_in_folder(folder, NULL);
    if (job->request.trace) g_strv_builder_add(paths, job->request.trace);
    for (guint i = 0; beside && i < beside->len; i++)
        if (is_of_run(beside->pdata[i], job->capture.run_id))
            g_strv_builder_add(paths, beside->pdata[i]);
    return g_strv_builder_end(paths);
}

static bool has_captured_size(const struct site *site, const struct capture *capture) {
    for (int i = 0; i < 3; i++)
        if (site->global[i] != capture->global[i] || site->local[i] != capture->local.sizes[i])
            return false;
    return true;
}

static void find_launches(struct whole_run *run, const struct profile *profile,
                          const struct capture *capture) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    FOR_EACH (struct row, row, profile->rows) {
        if (!row->site->kernel || strcmp(row->site->kernel->name, capture->kernel) != 0) continue;
        if (has_captured_size(row->site, capture))
            g_ptr_array_add(rows, row);
        else
            run->has_other_sizes = true;
    }
    g_autoptr(GPtrArray) lines = rows_group(rows, ROWS_KERNELS, BY_USER_LINE);
    struct figures sum = rows_sum(rows, ROWS_KERNELS);
    if (!lines->len) return;
    struct place place = place_of_path(profile, group_stack(lines->pdata[0]), NULL);
    run->line = place.frame ? place.text : NULL;
    run->launches = sum.count;
    run->mean_ns = figures_total_ns(&sum) / MAX(sum.count, 1);
}

bool whole_run_read(struct whole_run *run, const struct trial *trial, GError **error) {
    const struct capture *capture = &trial->job->capture;
    g_auto(GStrv) paths = traces_of(trial->job);
    if (!*paths) return true;
    const struct variant *winner =
        strcmp(trial->device.name, capture->device) == 0 ? trial_winner(trial) : NULL;
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
    struct change change = {CHANGE_KERNEL, .patterns = {(char *)capture->kernel}};
    if (winner) {
        change.factor = 1 + pairs_change(&winner->pairs).estimate;
        change.text = intern_printf("kernel:%s=%.3g", capture->kernel, change.factor);
        g_array_append_val(changes, change);
    }
    struct options options = {.changes = winner ? changes : NULL, .without_model = !winner};
    symbols_start(&options, NULL);
    struct profile *profile = run_read(paths, &options, trial->job->request.trace ? error : NULL);
    if (!profile) return !trial->job->request.trace;
    find_launches(run, profile, capture);
    const struct prediction *prediction =
        winner && path_of(profile) ? path_of(profile)->prediction : NULL;
    if (prediction) {
        uint64_t added_ns = 0;
        FOR_EACH (const struct process, process, profile->processes)
            added_ns = MAX(added_ns, process->capture_ns);
        run->what_if = change.text;
        run->measured_ns = prediction->measured_ns - MIN(added_ns, prediction->measured_ns);
        run->predicted_ns = prediction->predicted_ns - MIN(added_ns, prediction->predicted_ns);
    }
    profile_free(profile);
    return true;
}
