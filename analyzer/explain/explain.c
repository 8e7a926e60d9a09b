/* A sample cannot show rare long launches that it has missed, but the program's waits can. */
#include "analyzer/explain/explain.h"

#include "analyzer/base/error.h"
#include "analyzer/explain/json.h"
#include "analyzer/explain/sweep.h"
#include "analyzer/profile/group.h"

static void check_estimates(const struct explanation *explanation, struct profile *profile) {
    struct figures sum = rows_sum(profile->rows, ROWS_COMMANDS);
    uint64_t wait_ns = explanation->run.untimed_wait_ns;
    if (sum.estimated && wait_ns / 2 > sum.estimated_ns + figures_margin_ns(&sum))
        profile_warn(profile,
                     "Untimed commands are estimated at %s, but the program waited %s for them: "
                     "the timed ones may have missed rare long launches, and totals be too low.",
                     DURATION(sum.estimated_ns), DURATION(wait_ns));
}

static bool conclude(void *result, struct profile *profile, const struct options *options,
                     GError **error) {
    if (options->iteration && ((struct explanation *)result)->phases.iterations < 2)
        return fail(
            error,
            "--iteration: no FILE:LINE, function, kernel or region \"%s\" repeats in the timeline",
            options->iteration);
    if (!options_filtered(options)) check_estimates(result, profile);
    explanation_sort(result);
    return true;
}

const struct analysis explain_analysis = {
    .name = "explain",
    .begin = sweep_begin,
    .survey = sweep_survey,
    .surveyed = sweep_surveyed,
    .take = sweep_take,
    .end = sweep_end,
    .merge = explanation_merge,
    .free = explanation_free,
    .save = explanation_save,
    .load = explanation_load,
    .from_document = explanation_from_document,
    .conclude = conclude,
    .json = explanation_json,
};

const struct explanation *explanation_of(const struct profile *profile) {
    return profile_result(profile, &explain_analysis);
}
