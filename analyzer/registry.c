/* The tables of analyses and output formats. */
#include "analyzer/extension.h"

const struct analysis *const *all_analyses(void) {
    /* Each may use the results of those before it. */
    static const struct analysis *const analyses[MAX_ANALYSES + 1] = {
        &regions_analysis, &ranks_analysis, &explain_analysis, &advice_analysis};
    return analyses;
}

const struct output *const *all_outputs(void) {
    /* clang-format off */
    static const struct output *const outputs[] = {
        &output_text, &output_json, &output_csv, &output_commands,
        &output_gptl, &output_gptl_stats, &output_octopus,
        &output_benchmark_action, &output_bencher, &output_gobench,
        &output_perfetto, &output_folded, &output_sqlite, &output_html,
        NULL};
    /* clang-format on */
    return outputs;
}
