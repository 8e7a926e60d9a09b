#include "analyzer/path/path.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/explain/explain.h"
#include "analyzer/json/values.h"
#include "analyzer/path/scan.h"
#include "analyzer/ranks/ranks.h"

static struct path *path_new(void) {
    struct path *path = g_new0(struct path, 1);
    path->histories = g_ptr_array_new_with_free_func((GDestroyNotify)history_free);
    return path;
}

static void path_free(void *result) {
    struct path *path = result;
    g_clear_pointer(&path->histories, g_ptr_array_unref);
    g_clear_pointer(&path->rows, g_ptr_array_unref);
    g_clear_pointer(&path->caveats, g_ptr_array_unref);
    g_clear_pointer(&path->trail, trail_free);
    g_clear_pointer(&path->prediction, prediction_free);
    g_free(path);
}

static void *end(void *scan, struct profile *profile) {
    struct path *path = path_new();
    g_ptr_array_add(path->histories, history_scan_end(scan, profile));
    return path;
}

static void merge(void *into, void *from) {
    g_ptr_array_extend_and_steal(((struct path *)into)->histories,
                                 g_steal_pointer(&((struct path *)from)->histories));
    path_free(from);
}

static json_t *save(const void *result, struct catalog *catalog) {
    json_t *saved = json_array();
    FOR_EACH (const struct history, history, ((const struct path *)result)->histories)
        json_array_append_new(saved, history_save(history, catalog));
    return saved;
}

static void *load(const json_t *saved, const struct catalog *catalog) {
    struct path *path = path_new();
    FOR_EACH_JSON (history, saved) g_ptr_array_add(path->histories, history_load(history, catalog));
    return path;
}

static void order_histories(GPtrArray *histories, const struct profile *profile) {
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct history, history, histories)
        g_hash_table_insert(by_path, (void *)history->path, history);
    for (guint i = 0; i < histories->len; i++)
        histories->pdata[i] = g_hash_table_lookup(
            by_path, ((const struct process *)profile->processes->pdata[i])->identity.path);
}

static GPtrArray *caveats_of(const struct model *model) {
    const struct explanation *explanation = explanation_of(model->profile);
    bool names_events = true, has_lists = false;
    FOR_EACH (const struct history, history, model->histories) {
        names_events &= history->names_events;
        has_lists |= history->queues->len > 2;
        FOR_EACH_IN (const struct history_queue, queue, history->queues)
            has_lists |= queue->out_of_order;
    }
    GPtrArray *caveats = g_ptr_array_new();
    if (explanation->run.untimed)
        g_ptr_array_add(caveats,
                        (void *)intern_text("Untimed commands count as the mean of their site's "
                                            "timed ones, or else as the driver's time."));
    if (!names_events && has_lists)
        g_ptr_array_add(
            caveats,
            (void *)intern_text(
                "Format 1 has no wait lists, so those are inferred from when commands start."));
    const struct job *job = profile_job(model->profile);
    if (job && *job->missing)
        g_ptr_array_add(
            caveats, (void *)intern_text(
                         "A wait for a rank without a trace counts as the MPI call's own time."));
    if (model->unknown)
        g_ptr_array_add(caveats,
                        (void *)intern_printf("%s of the dependencies went past a limit or out of "
                                              "the timeline, and had to be inferred.",
                                              COUNT(model->unknown)));
    return caveats;
}

static void trace_path(struct path *path, const struct profile *profile) {
    struct scenario *unchanged = scenario_new();
    struct explanation *explanation = profile_result(profile, &explain_analysis);
    struct model model = {profile, path->histories, &(struct model_column){.scenario = unchanged},
                          1, .trail = path->trail = trail_new()};
    model_run(&model);
    if (!spool_failure()) {
        path->rows = critical_rows(&model, explanation);
        path->caveats = caveats_of(&model);
        explanation_sort(explanation);
    }
    scenario_free(unchanged);
}

static bool conclude(void *result, struct profile *profile, const struct options *options,
                     GError **error) {
    struct path *path = result;
    if (profile->from_json) return true;
    order_histories(path->histories, profile);
    trace_path(path, profile);
    if (!path->rows)
        profile_warn(profile,
                     "There is no critical path and no blame for waits, since a temporary file "
                     "could not be written in %s. Set TMPDIR to another folder.",
                     spool_failure());
    if (!options->changes || profile->whole) return true;
    if (!path->rows)
        return fail(error, "--what-if: cannot write a temporary file in %s", spool_failure());
    return (path->prediction =
                what_if(path->histories, path->caveats, profile, options->changes, error));
}

static json_t *sentences_json(const GPtrArray *sentences) {
    json_t *list = json_array();
    FOR_EACH (const char, sentence, sentences) json_array_append_new(list, json_string(sentence));
    return list;
}

/* clang-format off */
static const struct member prediction_members[] = {
    MEMBER(prediction, measured_ns), MEMBER(prediction, predicted_ns), MEMBER(prediction, low_ns),
    MEMBER(prediction, high_ns), {0}};
/* clang-format on */

static void path_json(G_GNUC_UNUSED const void *result, const struct profile *profile,
                      json_t *document) {
    const struct path *path = path_of(profile_whole(profile));
    if (!path) return;
    json_object_set_new(document, "critical_path", critical_json(path->rows));
    if (path->caveats->len)
        json_object_set_new(document, "critical_path_caveats", sentences_json(path->caveats));
    if (!path->prediction) return;
    json_t *object =
        members_write(add_object(document, "what_if"), prediction_members, path->prediction, NULL);
    json_object_set_new(object, "caveats", sentences_json(path->prediction->caveats));
    json_object_set_new(object, "critical_path", critical_json(path->prediction->rows));
}

static void *from_document(const json_t *document, G_GNUC_UNUSED const struct profile *profile) {
    const json_t *rows = json_object_get(document, "critical_path");
    if (!json_is_array(rows)) return NULL;
    struct path *path = path_new();
    path->rows = critical_from_json(rows);
    path->caveats = g_ptr_array_new();
    FOR_EACH_JSON (sentence, json_object_get(document, "critical_path_caveats"))
        g_ptr_array_add(path->caveats, (void *)intern_text(json_string_value(sentence) ?: ""));
    return path;
}

const struct analysis path_analysis = {
    .name = "path",
    .begin = history_scan_begin,
    .survey = history_scan_survey,
    .surveyed = history_scan_surveyed,
    .take = history_scan_take,
    .end = end,
    .merge = merge,
    .free = path_free,
    .save = save,
    .load = load,
    .from_document = from_document,
    .conclude = conclude,
    .json = path_json,
};

const struct path *path_of(const struct profile *profile) {
    const struct path *path = profile_result(profile, &path_analysis);
    return path && path->rows ? path : NULL;
}

static bool has_threads(const GPtrArray *histories) {
    FOR_EACH (const struct history, history, histories)
        if (history->calling_threads > 1 || history->has_helpers) return true;
    return false;
}

/* What the scenario takes off the commands that are only in totals, which may all be on the path.
 */
static double unseen_cut_ns(const GPtrArray *histories, const struct profile *profile,
                            const struct scenario *scenario) {
    double cut_ns = 0;
    if (!profile_process_sum(profile).summed) return 0;
    FOR_EACH (const struct row, row, profile_whole(profile)->rows)
        cut_ns +=
            scenario_cut_of(scenario, row->site).work * (double)figures_total_ns(&row->figures);
    FOR_EACH (const struct history, history, histories)
        FOR_EACH_IN (const struct history_site, site, history->sites)
            cut_ns -= scenario_cut_of(scenario, site->site).work * (double)site->work_ns;
    return cut_ns;
}

bool path_gains(const struct profile *profile, struct scenario *const *scenarios, guint count,
                double *gains_ns) {
    const struct path *path = path_of(profile);
    if (!path || !path->trail || profile_process_sum(profile).outruns_host) return false;
    guint variants = has_threads(path->histories) ? ASSUME_LOOSE + 1 : 1;
    for (guint first = 0; first < count; first += MAX_COLUMNS / variants) {
        struct model_column columns[MAX_COLUMNS];
        struct model model = {profile, path->histories, columns,
                              .column_count = MIN((count - first) * variants, MAX_COLUMNS)};
        for (guint i = 0; i < model.column_count; i++)
            columns[i] =
                (struct model_column){scenarios[first + i / variants], .assumption = i % variants};
        model_run(&model);
        for (guint i = 0; i < model.column_count; i += variants)
            gains_ns[first + i / variants] =
                MAX(columns[i].mean_gain_ns, columns[i + variants - 1].mean_gain_ns) +
                unseen_cut_ns(path->histories, profile, columns[i].scenario) / path->histories->len;
    }
    return true;
}

struct piece_visitor {
    const GPtrArray *histories;
    void (*visit)(void *data, const struct path_piece *piece);
    void *data;
};

static void take_piece(void *data, const struct segment *segment, bool is_first_part,
                       int64_t from_ns, int64_t to_ns) {
    const struct piece_visitor *visitor = data;
    if (!segment) return;
    const struct site *site =
        history_site(visitor->histories->pdata[segment->process], segment->site)->site;
    visitor->visit(visitor->data,
                   &(struct path_piece){segment->process, piece_kind(segment, is_first_part, site),
                                        site, segment->kind == SEGMENT_COMMAND && is_first_part,
                                        from_ns, to_ns});
}

void path_each_piece(const struct profile *profile,
                     void (*visit)(void *data, const struct path_piece *piece), void *data) {
    const struct path *path = path_of(profile);
    if (path && path->trail)
        trail_walk(path->trail,
                   &(struct trail_visitor){&(struct piece_visitor){path->histories, visit, data},
                                           .piece = take_piece});
}
