#include "analyzer/report/rows.h"

#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"

enum { MAX_LABELS_WIDTH = 30 };

GPtrArray *report_groups(const struct report *report, unsigned set, unsigned keys) {
    GPtrArray *groups = rows_group(report->profile->rows, set, keys);
    /* With no time and no count, they come last. */
    while (groups->len && !((struct row *)groups->pdata[groups->len - 1])->figures.count)
        g_ptr_array_remove_index(groups, groups->len - 1);
    rows_sort(groups, report->options->sort);
    return groups;
}

const struct stack *group_stack(const struct row *group) {
    return ((const struct row *)group->members->pdata[0])->site->stack;
}

struct cell label_cell(const struct profile *profile, const struct site *site) {
    return (struct cell){CELL_TEXT, .text = site_label(profile, site),
                         .kernel = site->kernel ? site : NULL};
}

struct cell labels_cell(const struct profile *profile, const GPtrArray *rows) {
    g_autoptr(GPtrArray) names = rows_group(rows, ROWS_ALL, BY_NAME);
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < names->len; i++) {
        const char *label = site_label(profile, ((const struct row *)names->pdata[i])->site);
        if (i && text->len + strlen(label) > MAX_LABELS_WIDTH) {
            g_string_append_printf(text, ", +%u", names->len - i);
            break;
        }
        g_string_append_printf(text, "%s%s", i ? ", " : "", label);
    }
    return TEXT(intern_text(text->str));
}

struct cell total_cell(const struct figures *figures) {
    if (!figures->time.count && !figures->estimated) return KNOWN_IF(false, 0);
    if (figures->invalid) return (struct cell){CELL_AT_LEAST, .value = figures_total_ns(figures)};
    return ESTIMATE_IF(figures_are_estimate(figures), figures_total_ns(figures));
}

struct cell margin_cell(const struct figures *figures) {
    return NUMBER_IF(figures->estimated, figures_margin_ns(figures));
}

struct cell timed_cell(const struct figures *figures, uint64_t duration_ns) {
    return KNOWN_IF(figures->time.count, duration_ns);
}
