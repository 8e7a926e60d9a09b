#include "analyzer/report/line_figures.h"

#include "analyzer/base/each.h"
#include "analyzer/explain/explain.h"
#include "analyzer/host/host.h"
#include "analyzer/profile/group.h"

static struct line_figures *line_of(GHashTable *files, const struct frame *frame) {
    GHashTable *lines = g_hash_table_lookup(files, frame->file);
    if (!lines) {
        lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(files, (void *)frame->file, lines);
    }
    struct line_figures *line = g_hash_table_lookup(lines, GUINT_TO_POINTER(frame->line));
    if (!line) {
        line = g_memdup2(&(struct line_figures){.frame = frame}, sizeof *line);
        g_hash_table_insert(lines, GUINT_TO_POINTER(frame->line), line);
    }
    return line;
}

static void add(GHashTable *files, const struct stack *stack, const struct line_figures *part) {
    for (uint32_t i = 0; i < stack->depth; i++) {
        if (!stack->frames[i]->file || !stack->frames[i]->line) continue;
        struct line_figures *line = line_of(files, stack->frames[i]);
        if (line->counted == part->counted) continue;
        line->counted = part->counted;
        figures_add(&line->work, &part->work);
        line->idle_ns += part->idle_ns;
        line->wait_ns += part->wait_ns;
        line->running_ns += part->running_ns;
        line->blocked_ns += part->blocked_ns;
    }
}

GHashTable *line_figures_by_file(const struct profile *profile) {
    GHashTable *files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    FOR_EACH (const struct row, row, profile->rows) {
        struct line_figures part = {.counted = row};
        if (op_row_set(row->site->op) & ROWS_WORK) part.work = row->figures;
        add(files, row->site->stack, &part);
    }
    FOR_EACH (const struct host_row, row, host_rows(profile, HOST_PROGRAM))
        add(files, row->stack,
            &(struct line_figures){.running_ns = row->figures.running_ns,
                                   .blocked_ns = row->figures.blocked_ns,
                                   .counted = row});
    const struct explanation *explanation = explanation_of(profile);
    if (!explanation) return files;
    FOR_EACH (const struct site_blame, blame, explanation->sites)
        add(files, blame->site->stack,
            &(struct line_figures){.idle_ns = figures_idle_ns(&blame->figures), .counted = blame});
    FOR_EACH (const struct wait_blame, blame, explanation->waits)
        add(files, blame->wait->stack,
            &(struct line_figures){.wait_ns = blame->total_ns, .counted = blame});
    return files;
}
