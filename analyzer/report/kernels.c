/* The kernel tables. */
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/path.h"
#include "analyzer/report/rows.h"
#include "analyzer/source/source.h"

enum { TOP_KERNELS = 8, DETAIL_KERNELS = 20, TOP_SIZES = 3, DETAIL_SIZES = 6 };
enum { LONG_KERNEL_DIVISOR = 20 /* of the run */, OFF_PATH_DIVISOR = 4 /* of its time */ };

static bool has_several_devices(const GPtrArray *kernels) {
    for (guint i = 1; i < kernels->len; i++)
        if (((struct row *)kernels->pdata[i])->site->device !=
            ((struct row *)kernels->pdata[0])->site->device)
            return true;
    return false;
}

/* A kernel's work sizes, largest total first. Past `limit`, the last row sums the rest. */
static GPtrArray *sizes_of(const struct report *report, const struct row *kernel, unsigned limit,
                           guint *summed) {
    GPtrArray *sizes = rows_group(kernel->members, ROWS_KERNELS, BY_SIZE);
    *summed = groups_sum_rest(sizes, report->options->all ? G_MAXUINT : limit);
    return sizes;
}

static struct cell size_cell(const GPtrArray *sizes, guint index, guint summed) {
    if (summed && index == sizes->len - 1)
        return TEXT(intern_printf("%s other sizes", COUNT(summed)));
    return TEXT(size_text(((const struct row *)sizes->pdata[index])->site));
}

/* Its costliest line, and how many others it has. */
static struct cell launched_at_cell(const struct profile *profile, const struct row *kernel) {
    g_autoptr(GPtrArray) lines = rows_group(kernel->members, ROWS_KERNELS, BY_USER_LINE);
    struct place place = place_of_line(profile, group_stack(lines->pdata[0]), NULL);
    if (lines->len > 1) {
        place.text = intern_printf("%s, +%u", place.text, lines->len - 1);
        place.brief = intern_printf("%s, +%u", place.brief, lines->len - 1);
    }
    return place_cell(place);
}

/* `on_path` is from kernels_on_path(), or NULL where the totals tell as much. */
static uint64_t on_path_ns(GHashTable *on_path, const struct row *kernel) {
    return on_path ? GPOINTER_TO_SIZE(g_hash_table_lookup(on_path, kernel)) : 0;
}

/* Of the longest kernel that is. */
static void note_off_path(struct table *table, const struct profile *profile, GHashTable *on_path,
                          const GPtrArray *kernels) {
    const struct row *longest = NULL;
    uint64_t most_ns = profile_wall_ns(profile) / LONG_KERNEL_DIVISOR;
    FOR_EACH (const struct row, kernel, kernels) {
        uint64_t each_ns = figures_total_ns(&kernel->figures) / profile->processes->len;
        if (each_ns <= most_ns || on_path_ns(on_path, kernel) > each_ns / OFF_PATH_DIVISOR)
            continue;
        longest = kernel;
        most_ns = each_ns;
    }
    if (longest)
        table_note(table,
                   "%s takes %s, but is %soff the critical path: it overlaps something longer.",
                   site_brief_title(profile, longest->site), TOTAL(&longest->figures),
                   on_path_ns(on_path, longest) ? "mostly " : "");
}

static void note_floor(struct table *table, const struct profile *profile, const GPtrArray *kernels,
                       guint shown) {
    g_autoptr(GPtrArray) brief = g_ptr_array_new();
    for (guint i = 0; i < shown; i++) {
        const struct figures *figures = &((const struct row *)kernels->pdata[i])->figures;
        if (figures->time.count && figures_mean_ns(figures) < 2 * figures->floor_ns)
            g_ptr_array_add(brief, kernels->pdata[i]);
    }
    if (!brief->len) return;
    const struct row *first = brief->pdata[0];
    table_note(table, "The time of %s%s is mostly the driver's floor: an empty kernel reads %s.",
               site_brief_title(profile, first->site),
               brief->len > 1 ? intern_printf(" and %u more", brief->len - 1) : "",
               DURATION(first->figures.floor_ns));
}

static void add_top_kernel(struct table *table, const struct report *report,
                           const struct row *kernel, uint64_t all_ns, bool with_device,
                           GHashTable *on_path) {
    guint summed;
    g_autoptr(GPtrArray) sizes = sizes_of(report, kernel, TOP_SIZES, &summed);
    const struct site *site = kernel->site;
    const struct figures *whole = &kernel->figures;
    bool one_size = sizes->len == 1;
    ROW(table, label_cell(report->profile, site), NUMBER_IF(with_device, site->device->ordinal),
        launched_at_cell(report->profile, kernel), NUMBER_IF(on_path, on_path_ns(on_path, kernel)),
        total_cell(whole), margin_cell(whole), QUOTIENT(figures_total_ns(whole), all_ns),
        NUMBER(whole->count), timed_cell(whole, figures_mean_ns(whole)),
        one_size ? size_cell(sizes, 0, 0) : EMPTY, NONZERO(whole->stall_ns),
        TEXT(kernel_position(site->kernel)), {CELL_EXACT, .kernel = site});
    for (guint i = 0; !one_size && i < sizes->len; i++) {
        const struct figures *figures = &((const struct row *)sizes->pdata[i])->figures;
        if (figures->count)
            table_add(table, 1,
                      CELLS(size_cell(sizes, i, summed), [7] = NUMBER(figures->count),
                            timed_cell(figures, figures_mean_ns(figures))));
    }
}

struct table *kernels_table(const struct report *report) {
    g_autoptr(GPtrArray) kernels = report_groups(report, ROWS_KERNELS, BY_KERNEL | BY_DEVICE);
    if (!kernels->len) return NULL;
    struct figures all = rows_sum(report->profile->rows, ROWS_KERNELS);
    struct table *table = table_new(
        "Kernels", "",
        "kernel:name|device:id|launched at:line|on path:time|total:time|95%:margin|share:share?|"
        "launches:count|mean:time|global / local:word?|stall:time?|source:name?|"
        "durations:histogram");
    guint shown = table_limit(table, kernels->len, report->options, TOP_KERNELS);
    bool with_device = has_several_devices(kernels);
    g_autoptr(GHashTable) on_path =
        path_matters(report->profile) ? kernels_on_path(report->profile, kernels) : NULL;
    if (on_path && report->options->sort == SORT_TOTAL)
        kernels_rank_by_path(report->profile, kernels);
    for (guint i = 0; i < shown; i++)
        add_top_kernel(table, report, kernels->pdata[i], figures_total_ns(&all), with_device,
                       on_path);
    note_floor(table, report->profile, kernels, shown);
    if (on_path) note_off_path(table, report->profile, on_path, kernels);
    return table;
}

static void add_kernel_detail(struct table *table, const struct report *report,
                              const struct row *kernel, bool with_device) {
    guint summed;
    g_autoptr(GPtrArray) sizes = sizes_of(report, kernel, DETAIL_SIZES, &summed);
    for (guint i = 0; i < sizes->len; i++) {
        const struct figures *figures = &((const struct row *)sizes->pdata[i])->figures;
        if (!figures->count) continue;
        struct site most = group_resources(sizes->pdata[i]);
        table_add(table, i > 0,
                  CELLS(i ? EMPTY : label_cell(report->profile, kernel->site),
                        NUMBER_IF(with_device && !i, kernel->site->device->ordinal),
                        size_cell(sizes, i, summed), timed_cell(figures, figures->time.min_ns),
                        timed_cell(figures, total_median_ns(&figures->time)),
                        timed_cell(figures, figures->time.max_ns),
                        timed_cell(figures,
                                   figures_queue_delay_ns(figures) / MAX(figures->time.count, 1)),
                        NUMBER(most.local_bytes), NUMBER(most.private_bytes),
                        NONZERO(most.preferred_multiple)));
    }
}

struct table *kernel_detail_table(const struct report *report) {
    g_autoptr(GPtrArray) kernels = report_groups(report, ROWS_KERNELS, BY_KERNEL | BY_DEVICE);
    if (!kernels->len) return NULL;
    struct table *table = table_new(
        "Kernel detail",
        ": time of one launch, mean queue delay, memory, preferred work-group multiple",
        "kernel:name|device:id|global / local:word|min:time|median:time|max:time|delay:time|"
        "local:bytes?|private:bytes?|mult:count?");
    guint shown = table_limit(table, kernels->len, report->options, DETAIL_KERNELS);
    bool with_device = has_several_devices(kernels);
    for (guint i = 0; i < shown; i++)
        add_kernel_detail(table, report, kernels->pdata[i], with_device);
    return table;
}
