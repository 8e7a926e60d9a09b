#include "analyzer/profile/shown.h"

struct figure_text total_text(const struct figures *figures) {
    if (!figures->time.count && !figures->estimated) return (struct figure_text){"-"};
    return estimate_text(figures_total_ns(figures), figures->estimated);
}

void table_timed(struct table *table, const struct figures *figures, uint64_t duration_ns) {
    table_cell(table, figures->time.count ? DURATION(duration_ns) : "-");
}

void table_margin(struct table *table, const struct figures *figures) {
    if (figures->estimated)
        table_cellf(table, "+-%s", DURATION(figures_margin_ns(figures)));
    else
        table_cell(table, "");
}
