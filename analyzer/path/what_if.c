#include "analyzer/path/what_if.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/explain/explain.h"
#include "analyzer/graph/activity.h"
#include "analyzer/host/host.h"
#include "analyzer/path/history.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/ranks/ranks.h"
#include "analyzer/trace/filter.h"

/* A doubt that moves the prediction by less of the wall time is not worth a sentence. */
#define LEAST_DOUBT 0.005

struct question {
    const GPtrArray *histories;
    const struct profile *profile; /* without filters */
    struct scenario *scenario;
    struct prediction *prediction;
    double untimed_ns, sampled_ns;    /* by how much the changes of such time may be off */
    bool changes_unknown_work;        /* of commands with no estimate */
    double least_factor, most_factor; /* of the changes, and 1 */
    double low_ns, high_ns;           /* beyond the prediction */
};

static void add_caveat(struct question *question, const char *sentence) {
    void *interned = (void *)intern_text(sentence);
    if (!g_ptr_array_find(question->prediction->caveats, interned, NULL))
        g_ptr_array_add(question->prediction->caveats, interned);
}

/* ---- What a change stands for ---- */

static bool is_wait(const struct site *site) {
    return op_is_wait(site->op) || site->blocking || site_communicates(site);
}

static bool matches_site(const struct profile *profile, const struct change *change,
                         const struct site *site) {
    char *const *patterns = change->patterns;
    switch (change->kind) {
    case CHANGE_KERNEL:
        return site->kernel &&
               (site_selected(site, &(struct filters){.kernels = (char **)patterns}) ||
                patterns_match(patterns, site_label(profile, site)));
    case CHANGE_TRANSFER:
        return op_is_transfer(site->op) &&
               (patterns_match(patterns, site_name(site)) || stack_matches(site->stack, patterns));
    case CHANGE_WAIT:
        return is_wait(site) &&
               (patterns_match(patterns, site->function) || stack_matches(site->stack, patterns));
    default:
        return !is_wait(site) && !op_is_mpi(site->op) &&
               (change_covers(change, site->stack, site->region) ||
                (change->kind == CHANGE_HOST && patterns_match(patterns, site->function)));
    }
}

/* Returns whether any site matches. */
static bool cut_sites(struct question *question, const struct change *change,
                      uint64_t *matched_ns) {
    bool is_work = change->kind <= CHANGE_TRANSFER;
    double share = 1 - change->factor;
    struct cut cut = is_work                       ? (struct cut){.work = share}
                     : change->kind == CHANGE_WAIT ? (struct cut){.no_wait = true}
                                                   : (struct cut){.call = share};
    g_autoptr(GHashTable) sites =
        g_hash_table_new(NULL, NULL); /* a site has a row for each thread */
    FOR_EACH (const struct row, row, question->profile->rows) {
        const struct figures *figures = &row->figures;
        if (!matches_site(question->profile, change, row->site)) continue;
        if (g_hash_table_add(sites, (void *)row->site))
            scenario_cut(question->scenario, row->site, cut);
        *matched_ns += is_work ? figures_total_ns(figures) : figures->host_ns;
        if (!is_work) continue;
        question->untimed_ns += fabs(share) * (double)figures_margin_ns(figures);
        question->changes_unknown_work |= figures->untimed > figures->estimated || figures->invalid;
    }
    return g_hash_table_size(sites);
}

/* The count of samples in a function is a Poisson variable. */
static void match_stretches(struct question *question, const struct change *change,
                            uint64_t *matched_ns) {
    g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
    double variance = 0;
    FOR_EACH (const struct history, history, question->histories) {
        FOR_EACH_IN (const struct tally, tally, history->tallies) {
            void *key = (void *)tally->stack ?: (void *)tally->region;
            if (!g_hash_table_contains(answers, key))
                g_hash_table_insert(
                    answers, key,
                    GINT_TO_POINTER(change_covers(change, tally->stack, tally->region)));
            if (!g_hash_table_lookup(answers, key)) continue;
            *matched_ns += tally->time_ns;
            if (tally->stack) variance += (double)tally->time_ns * (double)history->period_ns;
        }
    }
    question->sampled_ns +=
        fabs(1 - change->factor) * 2 * sqrt(variance) / question->histories->len;
}

/* Why most of the code that it stands for stays as it is; or NULL. */
static const char *host_beyond_model(const struct profile *profile, const struct change *change,
                                     uint64_t matched_ns) {
    const struct host_time *host = host_time_of(profile);
    if (!host || !host->sampling.processes)
        return "The trace has no host samples, so the host's own code cannot be changed: see "
               "CLPROF_HOST_RATE.";
    uint64_t running_ns = 0;
    FOR_EACH (const struct host_row, row, host_rows(profile, HOST_PROGRAM))
        if (change_covers(change, row->stack, NULL)) running_ns += row->figures.running_ns;
    return running_ns > 2 * matched_ns
               ? "The model cannot follow code on threads that make no OpenCL or MPI call."
               : NULL;
}

static bool add_change(struct question *question, const struct change *change, GError **error) {
    static const char *const subjects[] = {
        [CHANGE_KERNEL] = "kernel",
        [CHANGE_TRANSFER] =
            "transfer; the kinds are write, read, copy, fill, map, unmap and migrate",
        [CHANGE_HOST] = "function or FILE:LINE of a call or of a host sample",
        [CHANGE_REGION] = "region",
        [CHANGE_WAIT] = "function or FILE:LINE that waits",
    };
    question->least_factor = MIN(question->least_factor, change->factor);
    question->most_factor = MAX(question->most_factor, change->factor);
    uint64_t matched_ns = 0;
    bool matches = cut_sites(question, change, &matched_ns);
    match_stretches(question, change, &matched_ns);
    g_array_append_vals(question->prediction->subjects,
                        &(struct change_subject){change->text,
                                                 matched_ns / question->histories->len,
                                                 change->kind == CHANGE_HOST},
                        1);
    const char *beyond = change->kind == CHANGE_HOST
                             ? host_beyond_model(question->profile, change, matched_ns)
                             : NULL;
    if (beyond) add_caveat(question, beyond);
    return matches || matched_ns ||
           (beyond
                ? fail(error, "--what-if: %s matches nothing that can be changed. %s", change->text,
                       beyond)
                : fail(error, "--what-if: %s matches no %s", change->text, subjects[change->kind]));
}

/* ---- What the model cannot know ---- */

/* The truth lies between the prediction and either of these distances from it. Doubts add up. */
static void doubt(struct question *question, double one_ns, double other_ns, const char *sentence) {
    double low_ns = MIN(MIN(one_ns, other_ns), 0), high_ns = MAX(MAX(one_ns, other_ns), 0);
    if (high_ns - low_ns <= LEAST_DOUBT * (double)question->prediction->measured_ns) return;
    question->low_ns += low_ns;
    question->high_ns += high_ns;
    add_caveat(question, sentence);
}

static void doubt_untimed(struct question *question, double gain_ns) {
    const struct profile *profile = question->profile;
    struct figures all = rows_sum(profile->rows, ROWS_WORK);
    double each_ns = question->untimed_ns / profile->processes->len, unknown_ns = 0;
    doubt(question, -each_ns, each_ns, "The time of untimed launches is an estimate.");
    FOR_EACH_IN (const struct change, change, question->scenario->changes) {
        if (change->kind <= CHANGE_TRANSFER && question->changes_unknown_work)
            unknown_ns += (1 - change->factor) *
                          (double)explanation_of(profile)->run.part_ns[PART_LAUNCH] /
                          profile->processes->len;
    }
    if (all.untimed > all.estimated || all.invalid)
        doubt(
            question, -unknown_ns, gain_ns,
            "Some commands have no time, so the waits for them may be their work or the driver's.");
}

static bool has_cpu_device(const struct profile *profile) {
    g_autoptr(GPtrArray) devices = profile_devices(profile);
    FOR_EACH (const struct device, device, devices)
        if (device_is_cpu(device)) return true;
    return false;
}

static void add_doubts(struct question *question, const struct model *model) {
    const struct profile *profile = question->profile;
    const struct model_column *likely = model->columns;
    double gain_ns = (double)question->prediction->measured_ns - likely->wall_ns,
           count = profile->processes->len;
    const struct process *first = profile->processes->pdata[0];
    doubt(question, likely[ASSUME_LOOSE].wall_ns - likely->wall_ns,
          likely[ASSUME_TIGHT].wall_ns - likely->wall_ns,
          "A trace does not show whether threads wait for each other outside OpenCL and MPI, or "
          "need their work between MPI polls.");
    doubt(question, likely[ASSUME_OVERLAP].wall_ns - likely->wall_ns, 0,
          "The device has not run two kernels at once, but may be able to.");
    const struct job *job = profile_job(profile);
    if (job && *job->missing)
        doubt(question, gain_ns, 0, "The ranks without a trace may set the pace.");
    if (count > 1 && first->identity.rank == NO_RANK)
        doubt(question, gain_ns - likely->most_gain_ns, gain_ns - likely->mean_gain_ns * count,
              "The processes may wait for each other outside MPI, which a trace does not show.");
    if (has_cpu_device(profile))
        doubt(question, gain_ns - model->saved_ns / count, 0,
              "The device shares the host's cores. With none to spare, the gain is the work that "
              "is saved, whether that overlaps or not.");
    double sampled_ns =
        question->sampled_ns * MIN(fabs(gain_ns) / MAX(fabs(model->saved_ns) / count, 1), 1);
    doubt(question, -sampled_ns, sampled_ns, "The host's time is known from samples.");
    doubt_untimed(question, gain_ns);
    double unrecorded_ns = (double)explanation_of(profile)->run.part_ns[PART_UNRECORDED] / count;
    doubt(question, unrecorded_ns * (question->least_factor - 1),
          unrecorded_ns * (question->most_factor - 1),
          "The prediction changes only what is in the timeline. The range allows for the rest.");
    if (profile_process_sum(profile).outruns_host)
        doubt(question, -likely->wall_ns, gain_ns,
              "The device's clock outruns the host's, so its times say nothing of the wall time.");
    FOR_EACH (const struct history, history, question->histories)
        if (history->lacks_visits)
            add_caveat(question,
                       "The timeline has only a region's first visits, which stand for the rest.");
}

static uint64_t rounded_ns(double time_ns) {
    return (uint64_t)llround(CLAMP(time_ns, 0, 0x1p62));
}

static void predict(struct question *question) {
    struct prediction *prediction = question->prediction;
    struct model_column columns[ASSUMPTIONS];
    for (enum assumption assumption = 0; assumption < ASSUMPTIONS; assumption++)
        columns[assumption] = (struct model_column){question->scenario, .assumption = assumption};
    struct model model = {question->profile, question->histories, columns, ASSUMPTIONS,
                          .trail = trail_new()};
    model_run(&model);
    prediction->rows = critical_rows(&model, NULL);
    FOR_EACH (const struct path_row, row, prediction->rows)
        prediction->predicted_ns += row->total_ns;
    add_doubts(question, &model);
    prediction->low_ns = rounded_ns((double)prediction->predicted_ns + question->low_ns);
    prediction->high_ns = rounded_ns((double)prediction->predicted_ns + question->high_ns);
    if (question->most_factor == 1)
        prediction->high_ns =
            MAX(MIN(prediction->high_ns, prediction->measured_ns), prediction->predicted_ns);
    if (question->least_factor == 1)
        prediction->low_ns =
            MIN(MAX(prediction->low_ns, prediction->measured_ns), prediction->predicted_ns);
    trail_free(model.trail);
}

struct prediction *what_if(const GPtrArray *histories, const GPtrArray *caveats,
                           const struct profile *profile, const GArray *changes, GError **error) {
    struct prediction *prediction = g_new(struct prediction, 1);
    *prediction =
        (struct prediction){profile_wall_ns(profile),
                            .subjects = g_array_new(false, false, sizeof(struct change_subject)),
                            .caveats = g_ptr_array_copy((GPtrArray *)caveats, NULL, NULL)};
    struct question question = {histories,         profile,
                                scenario_new(),    .prediction = prediction,
                                .least_factor = 1, .most_factor = 1};
    question.scenario->changes = changes;
    bool matches = true;
    FOR_EACH_IN (const struct change, change, changes)
        matches = matches && add_change(&question, change, error);
    if (matches)
        predict(&question);
    else
        g_clear_pointer(&prediction, prediction_free);
    scenario_free(question.scenario);
    return prediction;
}

void prediction_free(struct prediction *prediction) {
    g_array_unref(prediction->subjects);
    g_clear_pointer(&prediction->rows, g_ptr_array_unref);
    g_ptr_array_unref(prediction->caveats);
    g_free(prediction);
}
