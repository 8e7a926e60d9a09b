/* The kernel tables. */
#include "analyzer/profile/shown.h"
#include "analyzer/report/sections.h"
#include "analyzer/source/source.h"

enum { TOP_KERNELS = 8, DETAIL_KERNELS = 20, TOP_SIZES = 3, DETAIL_SIZES = 6 };

static bool has_several_devices(const GPtrArray *kernels) {
    for (guint i = 1; i < kernels->len; i++)
        if (((struct row *)kernels->pdata[i])->site->device !=
            ((struct row *)kernels->pdata[0])->site->device)
            return true;
    return false;
}

static void kernel_cells(struct table *table, const struct report *report, const struct row *kernel,
                         bool with_device) {
    table_cell(table, kernel ? kernel_label(report->profile, kernel->site->kernel) : "");
    table_cell(table, kernel && with_device ? COUNT(kernel->site->device->ordinal) : "");
}

/* A kernel's work sizes, largest total first. Past `limit`, the last row sums the rest. */
static GPtrArray *sizes_of(const struct report *report, const struct row *kernel, unsigned limit,
                           guint *summed) {
    GPtrArray *sizes = rows_group(kernel->members, ROWS_KERNELS, BY_SIZE);
    *summed = report->options->all || sizes->len <= limit ? 0 : sizes->len - limit + 1;
    while (*summed && sizes->len > limit) {
        struct row *rest = sizes->pdata[limit - 1], *last = sizes->pdata[sizes->len - 1];
        figures_merge(&rest->figures, &last->figures);
        g_ptr_array_extend(rest->members, last->members, NULL, NULL);
        g_ptr_array_remove_index(sizes, sizes->len - 1);
    }
    return sizes;
}

static void size_cell(struct table *table, const GPtrArray *sizes, guint index, guint summed) {
    if (summed && index == sizes->len - 1)
        table_cellf(table, "%s other sizes", COUNT(summed));
    else
        table_cell(table, size_text(((const struct row *)sizes->pdata[index])->site));
}

static void add_top_kernel(struct table *table, const struct report *report,
                           const struct row *kernel, uint64_t all_ns, bool with_device) {
    guint summed;
    g_autoptr(GPtrArray) sizes = sizes_of(report, kernel, TOP_SIZES, &summed);
    const struct figures *whole = &kernel->figures;
    for (guint i = 0; i < sizes->len; i++) {
        const struct figures *figures = &((const struct row *)sizes->pdata[i])->figures;
        if (!figures->count) continue;
        kernel_cells(table, report, i ? NULL : kernel, with_device);
        table_cell(table, i ? "" : kernel_position(kernel->site->kernel));
        table_cell(table, i ? "" : TOTAL(whole));
        table_margin(table, i ? &(struct figures){0} : whole);
        table_cell(table, i ? "" : SHARE(figures_total_ns(whole), all_ns));
        table_cell(table, COUNT(figures->count));
        table_timed(table, figures, figures_mean_ns(figures));
        size_cell(table, sizes, i, summed);
        table_cell(table, !i && whole->stall_ns ? DURATION(whole->stall_ns) : "");
    }
}

void print_kernels(const struct report *report) {
    g_autoptr(GPtrArray) kernels = report_groups(report, ROWS_KERNELS, BY_KERNEL | BY_DEVICE);
    if (!kernels->len) return;
    struct figures all = rows_sum(report->profile->rows, ROWS_KERNELS);
    text_heading(report->out, "KERNELS");
    struct table *table =
        table_new("<kernel|device|<source|total|95%|share|launches|mean|<global / local|stall");
    guint shown = report_shown(report, kernels, TOP_KERNELS);
    bool with_device = has_several_devices(kernels);
    for (guint i = 0; i < shown; i++)
        add_top_kernel(table, report, kernels->pdata[i], figures_total_ns(&all), with_device);
    table_print(table, report->out, kernels->len - shown);
}

static void add_kernel_detail(struct table *table, const struct report *report,
                              const struct row *kernel, bool with_device) {
    guint summed;
    g_autoptr(GPtrArray) sizes = sizes_of(report, kernel, DETAIL_SIZES, &summed);
    for (guint i = 0; i < sizes->len; i++) {
        const struct figures *figures = &((const struct row *)sizes->pdata[i])->figures;
        if (!figures->count) continue;
        struct site most = group_resources(sizes->pdata[i]);
        kernel_cells(table, report, i ? NULL : kernel, with_device);
        size_cell(table, sizes, i, summed);
        table_timed(table, figures, figures->time.min_ns);
        table_timed(table, figures, total_median_ns(&figures->time));
        table_timed(table, figures, figures->time.max_ns);
        table_timed(table, figures, figures_queue_delay_ns(figures) / MAX(figures->time.count, 1));
        table_cell(table, BYTES(most.local_bytes));
        table_cell(table, BYTES(most.private_bytes));
        table_cell(table, most.preferred_multiple ? COUNT(most.preferred_multiple) : "");
    }
}

void print_kernel_detail(const struct report *report) {
    g_autoptr(GPtrArray) kernels = report_groups(report, ROWS_KERNELS, BY_KERNEL | BY_DEVICE);
    if (!kernels->len) return;
    text_heading(report->out, "KERNEL DETAIL: time of one launch, mean queue delay, memory, "
                              "preferred work-group multiple");
    struct table *table =
        table_new("<kernel|device|<global / local|min|median|max|delay|local|private|mult");
    guint shown = report_shown(report, kernels, DETAIL_KERNELS);
    bool with_device = has_several_devices(kernels);
    for (guint i = 0; i < shown; i++)
        add_kernel_detail(table, report, kernels->pdata[i], with_device);
    table_print(table, report->out, kernels->len - shown);
}
