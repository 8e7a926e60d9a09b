/* The tables of analyses and output formats. */
#include "analyzer/extension.h"

static const struct analysis *analyses[MAX_ANALYSES + 1] = {&regions_analysis, &ranks_analysis,
                                                            &explain_analysis};

static const struct output *outputs[] = {
    &output_text,     &output_json,     &output_csv,
    &output_commands, &output_gptl,     &output_gptl_stats,
    &output_octopus,  &output_perfetto, &output_folded,
    &output_html,     &output_sqlite,   &output_benchmark_action,
    &output_bencher,  &output_gobench,  NULL};

/* Only needed while the references are weak. */
__attribute__((constructor)) static void drop_absent(void) {
    size_t kept = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(analyses); i++)
        if (analyses[i]) {
            const struct analysis *row = g_steal_pointer(&analyses[i]);
            analyses[kept++] = row;
        }
    kept = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        if (outputs[i]) {
            const struct output *row = g_steal_pointer(&outputs[i]);
            outputs[kept++] = row;
        }
}

const struct analysis *const *all_analyses(void) {
    return analyses;
}

const struct output *const *all_outputs(void) {
    return outputs;
}
