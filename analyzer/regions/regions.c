#include "analyzer/regions/regions.h"

#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/regions/intervals.h"
#include "analyzer/regions/json.h"
#include "analyzer/regions/rows.h"

/* ---- One trace ---- */

struct scan {
    const struct trace *trace;
    GHashTable *regions;
    GHashTable *visitors; /* of (region id, thread id) */
};

static void *begin(const struct trace *trace) {
    if (trace->region_count <= 1) return NULL;
    struct scan *scan = g_new(struct scan, 1);
    *scan = (struct scan){trace, regions_new(), g_hash_table_new(NULL, NULL)};
    return scan;
}

static void survey(void *state, const struct event *event) {
    if (event->record.kind != RECORD_REGION_TOTAL || !event->selected) return;
    struct scan *scan = state;
    const struct region_total_record *total = &event->record.region_total;
    void *visitor = GSIZE_TO_POINTER((gsize)total->region * (TRACE_MAX_ID + 1) + event->thread);
    struct region_row change = {
        .count = total->count,
        .recursions = total->recursions,
        .open = (uint64_t)total->open,
        .wall_ns = total->total_ns,
        .self_ns = total->self_ns,
        .threads = g_hash_table_add(scan->visitors, visitor),
        .operations = total->operations,
        .bytes = total->bytes,
        .min_ns = total->min_ns,
        .max_ns = total->max_ns,
        .interval = total->interval,
    };
    regions_add(regions_row(scan->regions, scan->trace->regions[total->region]), &change);
}

static void locate(GHashTable *regions, const struct trace *trace) {
    static char *const timers[] = {"libclprof*", "clprof.*", "clprof_*", "__clprof*", NULL};
    for (uint32_t id = 0; id < trace->site_count; id++) {
        const struct site *site = trace->sites[id].site;
        if (!site || strcmp(site->function, REGION_SITE_FUNCTION) != 0) continue;
        struct region_row *row = g_hash_table_lookup(regions, site->region);
        const struct frame *frame = stack_user_frame(stack_without(site->stack, timers));
        if (row && frame) regions_add(row, &(struct region_row){.caller = frame_text(frame)});
    }
}

static void *end(void *state, struct profile *profile) {
    (void)profile;
    struct scan *scan = state;
    GHashTable *regions = scan->regions;
    regions_join_intervals(regions, scan->trace);
    locate(regions, scan->trace);
    FOR_EACH_VALUE (struct region_row, row, regions) {
        /* A time filter or a damaged chunk can hide the record that opened it. */
        if ((int64_t)row->open < 0) row->open = 0;
        row->count += row->open;
        /* Sums and extremes become nanoseconds separately, and a visit may reach into a pause. */
        row->self_ns = MIN(row->self_ns, row->wall_ns);
        row->max_ns = MIN(row->max_ns, row->wall_ns);
        row->min_ns = MIN(row->min_ns, row->max_ns);
    }
    g_hash_table_unref(scan->visitors);
    g_free(scan);
    return regions;
}

static void merge(void *into, void *from) {
    FOR_EACH_VALUE (const struct region_row, row, from)
        regions_add(regions_row(into, row->region), row);
    g_hash_table_unref(from);
}

static void free_result(void *result) {
    g_hash_table_unref(result);
}

/* ---- Joining the commands ---- */

/* What the rows of the profile add to a region. */
static GHashTable *sum_sites(const struct profile *profile) {
    GHashTable *sums = regions_new();
    FOR_EACH (const struct row, row, profile->rows) {
        const struct site *site = row->site;
        if (!site->region) continue;
        struct region_row *sum = regions_row(sums, site->region);
        if (op_is_wait(site->op) || site->blocking) sum->wait_ns += row->figures.host_ns;
        if (!(op_row_set(site->op) & ROWS_WORK)) continue;
        sum->commands += row->figures.count;
        sum->device_ns += figures_total_ns(&row->figures);
        sum->device_estimated_ns += figures_estimated_part_ns(&row->figures);
        sum->device_incomplete |= row->figures.invalid > 0;
    }
    return sums;
}

static void name_busiest(GHashTable *regions, const struct profile *profile) {
    GPtrArray *groups = rows_group(profile->rows, ROWS_WORK, BY_REGION | BY_NAME);
    FOR_EACH (const struct row, group, groups) {
        struct region_row *row = g_hash_table_lookup(regions, group->site->region);
        if (row && !row->busiest) row->busiest = site_label(profile, group->site);
    }
    g_ptr_array_unref(groups);
}

static bool conclude(void *result, struct profile *profile, const struct options *options,
                     GError **error) {
    (void)options, (void)error;
    GHashTable *regions = result, *sums = sum_sites(profile);
    FOR_EACH_VALUE (const struct region_row, sum, sums) regions_row(regions, sum->region);

    GPtrArray *rows = regions_by_name(regions);
    FOR_EACH (struct region_row, row, rows)
        row->device_self_ns = regions_row(sums, row->region)->device_ns;
    /* Children before parents. */
    for (guint i = rows->len; i > 0; i--) {
        struct region_row *row = rows->pdata[i - 1], *sum = regions_row(sums, row->region);
        sum->operations += row->operations;
        sum->bytes += row->bytes;
        if (row->region->parent) regions_add(regions_row(sums, row->region->parent), sum);
        row->operations = sum->operations;
        row->bytes = sum->bytes;
        row->wait_ns = sum->wait_ns;
        row->device_estimated_ns = sum->device_estimated_ns;
        row->device_incomplete |= sum->device_incomplete;
        /* What an interval found by time includes anything that was charged to the same name. */
        if (row->device_ns > sum->device_ns) row->device_self_ns += row->device_ns - sum->device_ns;
        row->device_ns = MAX(row->device_ns, sum->device_ns);
        row->commands = MAX(row->commands, sum->commands);
    }
    name_busiest(regions, profile);
    g_ptr_array_unref(rows);
    g_hash_table_unref(sums);
    return true;
}

const struct analysis regions_analysis = {
    .name = "regions",
    .begin = begin,
    .survey = survey,
    .end = end,
    .merge = merge,
    .free = free_result,
    .save = regions_save,
    .load = regions_load,
    .from_document = regions_from_document,
    .conclude = conclude,
    .json = regions_json,
};

GHashTable *regions_of(const struct profile *profile) {
    GHashTable *regions = profile_result(profile, &regions_analysis);
    return regions && g_hash_table_size(regions) ? regions : NULL;
}
