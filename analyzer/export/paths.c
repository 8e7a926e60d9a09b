#include "analyzer/export/paths.h"

#include "analyzer/explain/explain.h"
#include "analyzer/text/names.h"

static void add_device_times(GArray *paths, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_WORK, BY_STACK | BY_NAME);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        struct path path = {row->site->stack, intern_text(site_label(profile, row->site)),
                            row->site, figures_total_ns(&row->figures), row->figures.estimated_ns};
        g_array_append_val(paths, path);
    }
}

static void add_idle_times(GArray *paths, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = idle_by_stack(explanation_of(profile), NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct site_blame *row = rows->pdata[i];
        struct path path = {row->site->stack, .time_ns = figures_idle_ns(&row->figures)};
        g_array_append_val(paths, path);
    }
}

static void add_wait_times(GArray *paths, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = waits_by_stack(explanation_of(profile), NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct wait_blame *row = rows->pdata[i];
        const char *label = row->command ? site_label(profile, row->command) : NO_COMMAND;
        struct path path = {row->wait->stack, intern_text(label), row->command, row->total_ns, 0};
        g_array_append_val(paths, path);
    }
}

GArray *profile_paths(const struct profile *profile, enum time_kind time) {
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(struct path));
    if (time == TIME_DEVICE) add_device_times(paths, profile);
    if (time == TIME_IDLE && explanation_of(profile)) add_idle_times(paths, profile);
    if (time == TIME_WAIT && explanation_of(profile)) add_wait_times(paths, profile);
    return paths;
}

const char *path_root(const struct path *path) {
    if (!path->stack->depth) return frame_name(NULL);
    return path->stack->cut ? intern_text("(cut)") : NULL;
}
