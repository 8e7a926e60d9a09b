#include "analyzer/report/rows.h"

#include "analyzer/regions/regions.h"
#include "analyzer/text/names.h"

enum { MAX_LABELS_WIDTH = 30, MAX_HELPER_DEPTH = 3 };

GPtrArray *report_groups(const struct report *report, unsigned set, unsigned keys) {
    GPtrArray *groups = rows_group(report->profile->rows, set, keys);
    /* With no time and no count, they come last. */
    while (groups->len && !((struct row *)groups->pdata[groups->len - 1])->figures.count)
        g_ptr_array_remove_index(groups, groups->len - 1);
    rows_sort(groups, report->options->sort);
    return groups;
}

guint report_shown(const struct report *report, const GPtrArray *rows, unsigned usual) {
    return MIN(rows->len, options_row_limit(report->options, usual));
}

char *labels_text(const struct profile *profile, const GPtrArray *rows) {
    g_autoptr(GPtrArray) names = rows_group(rows, ROWS_ALL, BY_NAME);
    GString *text = g_string_new("");
    for (guint i = 0; i < names->len; i++) {
        const char *label = site_label(profile, ((const struct row *)names->pdata[i])->site);
        if (i && text->len + strlen(label) > MAX_LABELS_WIDTH) {
            g_string_append_printf(text, ", +%u", names->len - i);
            break;
        }
        g_string_append_printf(text, "%s%s", i ? ", " : "", label);
    }
    return g_string_free(text, FALSE);
}

static int by_region(const void *left, const void *right, void *data G_GNUC_UNUSED) {
    return region_compare((*(struct region_row *const *)left)->region,
                          (*(struct region_row *const *)right)->region);
}

GPtrArray *region_rows(const struct profile *profile) {
    GHashTable *regions = profile_result(profile, &regions_analysis);
    return regions ? regions_in_order(regions, by_region, NULL) : g_ptr_array_new();
}

/* ---- Launches by line ---- */

static struct row *row_copy(const struct row *row, const struct site *site) {
    struct row copy = {site, row->thread, .members = NULL};
    figures_add(&copy.figures, &row->figures);
    return g_memdup2(&copy, sizeof copy);
}

/* The site with its user's frame counted as a library's; NULL if no line of the user's is above. */
static const struct site *one_level_up(const struct site *site) {
    const struct stack *stack = site->stack;
    const struct frame *helper = stack_user_frame(stack), *frames[TRACE_MAX_FRAMES];
    for (uint32_t i = 0; i < stack->depth; i++) {
        struct frame frame = *stack->frames[i];
        frame.in_library |= stack->frames[i] == helper;
        frames[i] = intern(&frame, sizeof frame);
    }
    struct site raised = *site;
    raised.stack = intern_stack(frames, stack->depth, stack->cut);
    const struct frame *caller = stack_user_frame(raised.stack);
    return caller && !caller->in_library && caller->line ? intern(&raised, sizeof raised) : NULL;
}

static guint count_groups(const GPtrArray *rows, unsigned keys) {
    g_autoptr(GPtrArray) groups = rows_group(rows, ROWS_WORK, keys);
    return groups->len;
}

/* A line that launches whatever it is given, such as one in launch(kernel), says nothing. It shows
 * as a line whose callers launch different things. Returns its rows by those callers, or NULL. */
static GPtrArray *callers_of_helper(const GPtrArray *line) {
    guint64 names = count_groups(line, BY_NAME);
    if (names < 2) return NULL;
    g_autoptr(GPtrArray) raised = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < line->len; i++) {
        const struct row *row = line->pdata[i];
        const struct site *site = one_level_up(row->site);
        if (!site) return NULL;
        g_ptr_array_add(raised, row_copy(row, site));
    }
    bool callers_differ =
        count_groups(raised, BY_USER_LINE | BY_NAME) < names * count_groups(raised, BY_USER_LINE);
    return callers_differ ? g_steal_pointer(&raised) : NULL;
}

static void add_launches(GPtrArray *into, const GPtrArray *rows, unsigned depth) {
    g_autoptr(GPtrArray) lines = rows_group(rows, ROWS_WORK, BY_USER_LINE);
    for (guint i = 0; i < lines->len; i++) {
        const GPtrArray *line = ((const struct row *)lines->pdata[i])->members;
        g_autoptr(GPtrArray) callers = depth < MAX_HELPER_DEPTH ? callers_of_helper(line) : NULL;
        if (callers) {
            add_launches(into, callers, depth + 1);
            continue;
        }
        for (guint k = 0; k < line->len; k++) {
            const struct row *row = line->pdata[k];
            if (row->figures.count) g_ptr_array_add(into, row_copy(row, row->site));
        }
    }
}

GPtrArray *launch_rows(const struct profile *profile) {
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    add_launches(rows, profile->rows, 0);
    return rows;
}

/* ---- Memory by line ---- */

static int by_leak_then_bytes(const void *left, const void *right) {
    const struct allocation *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->sum.leaked_bytes, a->sum.leaked_bytes)
               ?: COMPARE(b->sum.allocated_bytes, a->sum.allocated_bytes);
}

GPtrArray *allocation_rows(const struct profile *profile) {
    g_autoptr(GPtrArray) buffers = profile_buffers(profile);
    g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < buffers->len; i++) {
        const struct memory_row *part = buffers->pdata[i];
        const struct allocation *key = INTERN(struct allocation, .name = part->buffer->name,
                                              .at = allocation_text(part->buffer->stack));
        struct allocation *row = g_hash_table_lookup(index, key);
        if (!row) {
            row = g_memdup2(key, sizeof *key);
            g_ptr_array_add(rows, row);
            g_hash_table_insert(index, (void *)key, row);
        }
        memory_row_add(&row->sum, part);
    }
    g_ptr_array_sort(rows, by_leak_then_bytes);
    return rows;
}
