/* --format text: the core's sections and those of the analyses, in their order. */
#include "analyzer/report/sections.h"

struct placed {
    unsigned order;
    void (*core)(const struct report *report);
    const struct section *section;
    const void *result;
};

static const struct placed core_sections[] = {
    {SECTION_HEADER, .core = print_header},
    {SECTION_UNFINISHED, .core = print_unfinished},
    {SECTION_ACCOUNT, .core = print_totals},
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

static int by_order(const void *left, const void *right) {
    const struct placed *a = left, *b = right;
    return COMPARE(a->order, b->order);
}

static bool write_text(const struct report *report, GError **error G_GNUC_UNUSED) {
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
