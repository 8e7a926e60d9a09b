/* The tables of the devices' idle time and of the host's waits. */
#include "analyzer/explain/explain.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/rows.h"

enum { DEVICE_ROWS = 16, LINE_ROWS = 5 };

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

struct table *idle_table(const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    g_autoptr(GPtrArray) lines = explanation ? idle_by_stack(explanation, stack_user_line) : NULL;
    if (!lines || !lines->len) return NULL;
    struct table *table =
        table_new("Idle time", ", by the line that ended it and what its thread did meanwhile",
                  "line:name|idle:time|own "
                  "code:time|build:time|MPI:time|OpenCL:time|waiting:time|launching:time");
    guint shown = table_limit(table, lines->len, report->options, LINE_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct site_blame *blame = lines->pdata[i];
        const uint64_t *idle_ns = blame->figures.idle_ns;
        ROW(table, TEXT(place_text(blame->site->stack)), NUMBER(figures_idle_ns(&blame->figures)),
            NONZERO(idle_ns[CAUSE_OWN]), NONZERO(idle_ns[CAUSE_BUILD]), NONZERO(idle_ns[CAUSE_MPI]),
            NONZERO(idle_ns[CAUSE_CALL]), NONZERO(idle_ns[CAUSE_WAIT]),
            NONZERO(idle_ns[CAUSE_LAUNCH]));
    }
    return table;
}

struct table *waits_table(const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    g_autoptr(GPtrArray) lines = explanation ? waits_by_stack(explanation, stack_user_line) : NULL;
    if (!lines || !lines->len) return NULL;
    struct table *table = table_new("Host waits", ", by the command waited for",
                                    "line:name|call:name|waited for:name|total:time");
    guint shown = table_limit(table, lines->len, report->options, LINE_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct wait_blame *blame = lines->pdata[i];
        ROW(table, TEXT(place_text(blame->wait->stack)), TEXT(blame->wait->function),
            blame->command ? label_cell(report->profile, blame->command) : TEXT(NO_COMMAND),
            NUMBER(blame->total_ns));
    }
    return table;
}
