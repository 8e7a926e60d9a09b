/* --format text: the core's sections and those of the analyses, in their order. */
#include "analyzer/report/sections.h"

enum { MAX_LABELS_WIDTH = 30 };

struct placed {
    unsigned order;
    void (*core)(const struct report *report);
    const struct section *section;
    const void *result;
};

static const struct placed core_sections[] = {
    {SECTION_HEADER, .core = print_header},
    {SECTION_UNFINISHED, .core = print_unfinished},
    {SECTION_ACCOUNT, .core = print_summary},
    {SECTION_KERNELS, .core = print_kernels},
    {SECTION_LINES, .core = print_lines},
    {SECTION_KERNEL_DETAIL, .core = print_kernel_detail},
    {SECTION_TRANSFERS, .core = print_transfers},
    {SECTION_CALLS, .core = print_calls},
    {SECTION_BUILDS, .core = print_builds},
    {SECTION_MEMORY, .core = print_memory},
    {SECTION_TREE, .core = print_tree},
    {SECTION_NOTES, .core = print_notes},
};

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

void table_timed(struct table *table, const struct figures *figures, uint64_t duration_ns) {
    table_cell(table, figures->time.count ? DURATION(duration_ns) : "-");
}

void table_margin(struct table *table, const struct figures *figures) {
    if (figures->estimated)
        table_cellf(table, "+-%s", DURATION(figures_margin_ns(figures)));
    else
        table_cell(table, "");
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

static int by_order(const void *left, const void *right) {
    const struct placed *a = left, *b = right;
    return COMPARE(a->order, b->order);
}

static bool write_text(const struct report *report, GError **error) {
    (void)error;
    g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(struct placed));
    g_array_append_vals(sections, core_sections, G_N_ELEMENTS(core_sections));
    bool has_account = false;
    for (const struct analysis *const *analysis = all_analyses(); *analysis; analysis++) {
        const void *result = profile_result(report->profile, *analysis);
        for (const struct section *at = (*analysis)->sections; result && at && at->print; at++) {
            struct placed placed = {at->order, NULL, at, result};
            g_array_append_val(sections, placed);
            has_account |= at->order == SECTION_ACCOUNT;
        }
    }
    g_array_sort(sections, by_order);
    for (guint i = 0; i < sections->len; i++) {
        const struct placed *placed = &g_array_index(sections, struct placed, i);
        if (placed->section)
            placed->section->print(report, placed->result);
        else if (placed->order != SECTION_ACCOUNT || !has_account)
            placed->core(report);
    }
    return true;
}

const struct output output_text = {"text", "For a terminal: summary, tables and call tree",
                                   .write = write_text};
