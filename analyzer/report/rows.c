#include "analyzer/report/rows.h"

#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"

enum { MAX_LABELS = 100 };

GPtrArray *report_groups(const struct report *report, unsigned set, unsigned keys) {
    GPtrArray *groups = rows_group(report->profile->rows, set, keys);
    groups_drop_empty(groups);
    rows_sort(groups, report->options->sort);
    return groups;
}

struct cell label_cell(const struct profile *profile, const struct site *site) {
    return (struct cell){CELL_TEXT, .text = site_title(profile, site),
                         .brief = site_brief_title(profile, site),
                         .kernel = site->kernel ? site : NULL};
}

struct cell labels_cell(const struct profile *profile, const GPtrArray *rows) {
    g_autoptr(GPtrArray) names = rows_group(rows, ROWS_ALL, BY_NAME);
    const struct row *first = names->pdata[0];
    struct cell cell = label_cell(profile, ((const struct row *)first->members->pdata[0])->site);
    if (names->len == 1) return cell;
    g_autoptr(GString) text = g_string_new(cell.text);
    for (guint i = 1; i < MIN(names->len, MAX_LABELS); i++)
        g_string_append_printf(text, ", %s",
                               site_title(profile, ((const struct row *)names->pdata[i])->site));
    if (names->len > MAX_LABELS) g_string_append_printf(text, ", +%u", names->len - MAX_LABELS);
    return (struct cell){CELL_TEXT, .text = intern_text(text->str), .is_list = true,
                         .brief =
                             intern_printf("%s, +%u", cell.brief ?: cell.text, names->len - 1)};
}

struct cell place_cell(struct place place) {
    return (struct cell){CELL_TEXT, .text = place.text, .brief = place.brief, .frame = place.frame};
}

struct cell line_cell(const struct profile *profile, const struct row *group) {
    const struct row *first = group->members->pdata[0];
    bool one_path = true;
    FOR_EACH (const struct row, row, group->members) one_path &= row->callers == first->callers;
    return place_cell((one_path ? place_of_path : place_of_line)(profile, group_stack(group),
                                                                 first->site->function));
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
