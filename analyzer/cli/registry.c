/* X(name) for each `output_name`. */
#include "analyzer/cli/registry.h"

#include "analyzer/base/error.h"
#include "analyzer/compare/command.h"

#define OUTPUTS(X)                                                                                 \
    X(text)                                                                                        \
    X(markdown)                                                                                    \
    X(json)                                                                                        \
    X(csv)                                                                                         \
    X(commands)                                                                                    \
    X(gptl)                                                                                        \
    X(gptl_stats)                                                                                  \
    X(octopus)                                                                                     \
    X(benchmark_action)                                                                            \
    X(bencher)                                                                                     \
    X(bencher_v1)                                                                                  \
    X(gobench)                                                                                     \
    X(perfetto)                                                                                    \
    X(folded)                                                                                      \
    X(sqlite)                                                                                      \
    X(html)

#define X(name) extern const struct output output_##name;
OUTPUTS(X)
#undef X

#define X(name) &output_##name,
const struct output *const outputs[] = {OUTPUTS(X) NULL};
#undef X

const struct subcommand subcommands[] = {
    {"compare", "Tell whether one build is slower than another", compare_main},
    {0},
};

const struct output *output_named(const char *name, GError **error) {
    g_autofree char *wanted = g_strstrip(g_strdup(name));
    g_autoptr(GString) names = g_string_new("");
    for (const struct output *const *output = outputs; *output; output++) {
        if (g_ascii_strcasecmp((*output)->name, wanted) == 0) return *output;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*output)->name);
    }
    fail(error, "--format: '%s' is not one of %s", wanted, names->str);
    return NULL;
}
