/* The tables of the devices' idle time and of the host's waits. */
#include "analyzer/base/each.h"
#include "analyzer/explain/explain.h"
#include "analyzer/host/parts.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/host.h"
#include "analyzer/report/line_rows.h"
#include "analyzer/report/rows.h"

enum { DEVICE_ROWS = 16, LINE_ROWS = 5, HOST_ROWS = 3 };

struct table *devices_table(const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    if (!explanation || !explanation->devices->len) return NULL;
    struct table *table =
        table_new("Device busy and idle", "",
                  "device:name|first to last "
                  "work:time|busy:time|share:share|idle:time|stalled:time|unknown:time");
    guint shown = table_limit(table, explanation->devices->len, report->options, DEVICE_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct device_blame *blame = explanation->devices->pdata[i];
        const struct device_figures *figures = &blame->figures;
        uint64_t span_ns = device_span_ns(figures);
        ROW(table, TEXT(device_label(report->profile, blame->device)), NUMBER(span_ns),
            NUMBER(figures->busy_ns), QUOTIENT(figures->busy_ns, span_ns), NUMBER(figures->idle_ns),
            NONZERO(figures->stall_ns), NONZERO(figures->unknown_ns));
    }
    return table;
}

/* Blame as a row of a profile, so that it can be grouped like one. */
struct blame_row {
    struct row row;
    const uint64_t *idle_ns; /* by cause */
};

static struct blame_row *add_blame(GPtrArray *rows, const struct profile *profile, struct site site,
                                   uint64_t time_ns) {
    struct blame_row *blame = g_new0(struct blame_row, 1);
    blame->row = (struct row){intern(&site, sizeof site),
                              .figures = {.count = 1, .time = {.count = 1, .sum_ns = time_ns}}};
    row_place(profile, &blame->row);
    g_ptr_array_add(rows, blame);
    return blame;
}

/* The host code that has a tenth or more of a line's idle time. */
static void add_host_parts(struct table *table, const struct profile *profile,
                           const struct row *group, uint64_t own_ns) {
    g_autoptr(GArray) parts = host_parts_before(profile, group->members, own_ns);
    for (guint i = 0; i < MIN(parts->len, HOST_ROWS); i++) {
        const struct host_part *part = &g_array_index(parts, struct host_part, i);
        if (part->time_ns <= figures_total_ns(&group->figures) / 10) break;
        table_add(table, 1, CELLS(place_cell(part->place), EMPTY, sampled_cell(part->time_ns)));
    }
}

static void add_idle(struct table *table, const struct report *report, unsigned depth,
                     struct cell place, const struct row *group, G_GNUC_UNUSED const void *data) {
    uint64_t idle_ns[CAUSE_COUNT] = {0};
    FOR_EACH (const struct blame_row, blame, group->members)
        for (int cause = 0; cause < CAUSE_COUNT; cause++) idle_ns[cause] += blame->idle_ns[cause];
    table_add(table, depth,
              CELLS(place, total_cell(&group->figures), NONZERO(idle_ns[CAUSE_OWN]),
                    NONZERO(idle_ns[CAUSE_BUILD]), NONZERO(idle_ns[CAUSE_MPI]),
                    NONZERO(idle_ns[CAUSE_CALL]), NONZERO(idle_ns[CAUSE_WAIT]),
                    NONZERO(idle_ns[CAUSE_LAUNCH])));
    if (!depth) add_host_parts(table, report->profile, group, idle_ns[CAUSE_OWN]);
}

struct table *idle_table(const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    if (!explanation) return NULL;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const struct site_blame, blame, explanation->sites)
        if (figures_idle_ns(&blame->figures))
            add_blame(rows, report->profile, *blame->site, figures_idle_ns(&blame->figures))
                ->idle_ns = blame->figures.idle_ns;
    if (!rows->len) return NULL;
    struct table *table =
        table_new("Idle time", ", by the line that ended it and what its thread did meanwhile",
                  "line:line|idle:time|own "
                  "code:time|build:time|MPI:time|OpenCL:time|waiting:time|launching:time");
    line_rows_add(table, report, rows, ROWS_ALL,
                  &(struct line_rows){.usual = LINE_ROWS, .add = add_idle});
    return table;
}

static void add_wait(struct table *table, const struct report *report, unsigned depth,
                     struct cell place, const struct row *group, G_GNUC_UNUSED const void *data) {
    table_add(table, depth,
              CELLS(place, TEXT(depth ? NULL : group->site->function), total_cell(&group->figures),
                    labels_cell(report->profile, group->members)));
}

struct table *waits_table(const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    if (!explanation) return NULL;
    g_autoptr(GPtrArray) blames = waits_by_stack(explanation);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const struct wait_blame, blame, blames) {
        /* The wait, under the name of the command. */
        const struct site *command = blame->command;
        struct site site = *blame->wait;
        site.kernel = command && command->kernel
                          ? command->kernel
                          : INTERN(struct kernel,
                                   .name = intern_text(command ? site_name(command) : NO_COMMAND));
        add_blame(rows, report->profile, site, blame->total_ns);
    }
    if (!rows->len) return NULL;
    struct table *table = table_new("Host waits", ", by the command waited for",
                                    "line:line|call:name?|total:time|waited for:name");
    line_rows_add(table, report, rows, ROWS_ALL,
                  &(struct line_rows){BY_FUNCTION, BY_NAME, LINE_ROWS, add_wait, NULL});
    return table;
}
