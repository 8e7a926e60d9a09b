/* The keys of the sweep's `builds` and `launched` are interned sites, cut down to what a driver
 * compiles by. The values count the process's builds up to the latest such event. */
#include "analyzer/explain/stalls.h"

enum {
    LEAST_STALL_NS = 500000, /* a device that has been idle takes up to a tenth of this to start */
};

static const struct site *program_key(const struct program *program, const char *function,
                                      const struct device *device) {
    return INTERN(struct site, .program = program, .function = function, .device = device);
}

void stalls_note_build(struct sweep *sweep, const struct event *event) {
    const struct site *site = event->site;
    if (event->record.call.error || !site->program) return;
    void *serial = GSIZE_TO_POINTER(++sweep->build_count);
    g_hash_table_insert(sweep->builds, (void *)program_key(site->program, NULL, NULL), serial);
    /* Compiling and then linking a program is not building it twice. */
    const struct site *key = program_key(site->program, site->function, site->device);
    if (g_hash_table_insert(sweep->builds, (void *)key, serial)) {
        sweep->loop.warming_up = true;
    } else if (event->selected) {
        struct site_figures *figures = &sweep->sites[event->site_id].figures;
        figures->rebuilds++;
        figures->rebuild_ns += event->end_ns - event->start_ns;
    }
}

/* PoCL compiles a kernel for each work size, and loads it anew after each build of its program. */
static bool is_first_launch(struct sweep *sweep, const struct site *site) {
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

uint64_t stalls_measure(struct sweep *sweep, const struct event *event, uint64_t gap_ns) {
    struct sweep_site *found = &sweep->sites[event->site_id];
    if (found->builds_seen == sweep->build_count + 1) return 0;
    found->builds_seen = sweep->build_count + 1;
    const struct stamps *stamps = &event->record.command.stamps;
    uint64_t stall_ns = MIN(stamps->start_ns - stamps->submit_ns, gap_ns);
    if (!event->site->kernel || !is_first_launch(sweep, event->site) || stall_ns < LEAST_STALL_NS)
        return 0;
    sweep->loop.warming_up = true;
    if (event->selected) {
        found->figures.stall_ns += stall_ns;
        found->stall_thread = event->thread;
    }
    return stall_ns;
}
