/* What a process has built and launched so far. The keys are interned sites cut down to what a
 * driver compiles by; the values count the process's builds up to the latest such event. */
#include "analyzer/explain/sweep.h"

static const struct site *program_key(const struct program *program, const char *function,
                                      const struct device *device) {
    return INTERN(struct site, .program = program, .function = function, .device = device);
}

void compiles_build(struct sweep *sweep, const struct step *step, const struct site *site) {
    if (step->failed || !site->program) return;
    void *serial = GSIZE_TO_POINTER(++sweep->build_count);
    g_hash_table_insert(sweep->builds, (void *)program_key(site->program, NULL, NULL), serial);
    /* Compiling and then linking a program is not building it twice. */
    const struct site *key = program_key(site->program, site->function, site->device);
    if (g_hash_table_insert(sweep->builds, (void *)key, serial)) {
        sweep->loop.warming_up = true;
    } else if (step->selected) {
        struct site_figures *figures = &sweep->sites[step->site].figures;
        figures->rebuilds++;
        figures->rebuild_ns += step->end_ns - step->start_ns;
    }
}

/* PoCL compiles a kernel for each work size, and loads it anew after each build of its program. */
bool compiles_is_first_launch(struct sweep *sweep, const struct site *site) {
    const struct site *key = INTERN(struct site, .kernel = site->kernel, .device = site->device,
                                    .global = {site->global[0], site->global[1], site->global[2]},
                                    .local = {site->local[0], site->local[1], site->local[2]});
    void *built =
        g_hash_table_lookup(sweep->builds, program_key(site->kernel->program, NULL, NULL));
    void *launched;
    if (g_hash_table_lookup_extended(sweep->launched, key, NULL, &launched) && launched == built)
        return false;
    g_hash_table_insert(sweep->launched, (void *)key, built);
    return true;
}
