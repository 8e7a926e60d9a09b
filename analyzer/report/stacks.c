#include "analyzer/report/stacks.h"

#include "analyzer/base/each.h"
#include "analyzer/explain/explain.h"
#include "analyzer/host/host.h"
#include "analyzer/profile/group.h"

static void add_time(struct profile *times, const struct site *site, uint64_t time_ns) {
    figures_add(&profile_row(times, site, NULL)->figures,
                &(struct figures){.count = 1, .time = {.count = 1, .sum_ns = time_ns}});
}

static void add_idle(struct profile *times, const struct explanation *explanation) {
    g_autoptr(GPtrArray) rows = idle_by_stack(explanation);
    FOR_EACH (const struct site_blame, row, rows)
        add_time(times, row->site, figures_idle_ns(&row->figures));
}

static void add_waits(struct profile *times, const struct explanation *explanation) {
    g_autoptr(GPtrArray) rows = waits_by_stack(explanation);
    FOR_EACH (const struct wait_blame, row, rows) {
        struct site site =
            row->command ? *row->command : (struct site){.function = intern_text(NO_COMMAND)};
        site.stack = row->wait->stack;
        add_time(times, intern(&site, sizeof site), row->total_ns);
    }
}

static void add_host(struct profile *times, const struct profile *profile, bool with_blocked) {
    FOR_EACH (const struct host_row, row, host_rows(profile, HOST_PROGRAM)) {
        add_time(times, INTERN(struct site, intern_text(""), .stack = row->stack),
                 row->figures.running_ns);
        if (with_blocked && row->figures.blocked_ns)
            add_time(times, INTERN(struct site, intern_text("(blocked)"), .stack = row->stack),
                     row->figures.blocked_ns);
    }
}

struct node *time_tree(const struct profile *profile, enum time_kind time) {
    const unsigned shape = TREE_BY_FUNCTION | TREE_NO_THREADS;
    if (time == TIME_DEVICE || time == TIME_MPI)
        return tree_build(profile, profile->rows, time == TIME_MPI ? ROWS_MPI : ROWS_WORK, shape);
    struct profile *times = profile_new();
    const struct explanation *explanation = explanation_of(profile);
    if (time == TIME_HOST || time == TIME_HOST_RUNNING)
        add_host(times, profile, time == TIME_HOST);
    else if (explanation)
        (time == TIME_IDLE ? add_idle : add_waits)(times, explanation);
    struct node *root = tree_build(profile, times->rows, ROWS_ALL, shape);
    profile_free(times);
    return root;
}
