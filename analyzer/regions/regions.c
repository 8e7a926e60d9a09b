/* The analysis: regions' totals from each trace, joined to the profile's commands at the end. */
#include "analyzer/regions/regions.h"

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

static void add_total(struct scan *scan, const struct region_total_record *total) {
    const struct region *region = scan->trace->regions[total->region];
    if (!region) return;
    void *visitor = GSIZE_TO_POINTER((gsize)total->region * (TRACE_MAX_ID + 1) + total->thread);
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
    regions_add(regions_row(scan->regions, region), &change);
}

static void take(void *scan, struct events events) {
    for (const struct event *event = events.first; event < events.end; event++)
        if (event->record.kind == RECORD_REGION_TOTAL && event->selected)
            add_total(scan, &event->record.region_total);
}

static void *end(void *state, struct profile *profile) {
    (void)profile;
    struct scan *scan = state;
    GHashTable *regions = scan->regions;
    regions_join_intervals(regions, scan->trace);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, regions);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct region_row *row = value;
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
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, from);
    for (void *region, *row; g_hash_table_iter_next(&iterator, &region, &row);)
        regions_add(regions_row(into, region), row);
    g_hash_table_unref(from);
}

static void free_result(void *result) {
    g_hash_table_unref(result);
}

/* ---- Joining the commands ---- */

/* What the rows of the profile add to a region. */
static GHashTable *sum_sites(const struct profile *profile) {
    GHashTable *sums = regions_new();
    for (guint i = 0; i < profile->rows->len; i++) {
        const struct row *row = profile->rows->pdata[i];
        const struct site *site = row->site;
        if (!site->region) continue;
        struct region_row *sum = regions_row(sums, site->region);
        if (op_is_wait(site->op) || site->blocking) sum->wait_ns += row->figures.host_ns;
        if (!(op_row_set(site->op) & ROWS_WORK)) continue;
        sum->commands += row->figures.count;
        sum->device_ns += figures_total_ns(&row->figures);
        sum->device_estimated_ns += row->figures.estimated_ns;
    }
    return sums;
}

static void name_busiest(GHashTable *regions, const struct profile *profile) {
    GPtrArray *groups = rows_group(profile->rows, ROWS_WORK, BY_REGION | BY_NAME);
    for (guint i = 0; i < groups->len; i++) {
        const struct row *group = groups->pdata[i];
        struct region_row *row = g_hash_table_lookup(regions, group->site->region);
        if (row && !row->busiest) row->busiest = site_label(profile, group->site);
    }
    g_ptr_array_unref(groups);
}

static int any_order(const void *a, const void *b, void *data) {
    (void)a, (void)b, (void)data;
    return 0;
}

static bool conclude(void *result, struct profile *profile, const struct options *options,
                     GError **error) {
    (void)options, (void)error;
    GHashTable *regions = result, *sums = sum_sites(profile);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sums);
    for (void *region; g_hash_table_iter_next(&iterator, &region, NULL);)
        regions_row(regions, region);

    GPtrArray *rows = regions_in_order(regions, any_order, NULL);
    for (guint i = 0; i < rows->len; i++) {
        struct region_row *row = rows->pdata[i];
        row->device_self_ns = regions_row(sums, row->region)->device_ns;
    }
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
    .take = take,
    .end = end,
    .merge = merge,
    .free = free_result,
    .save = regions_save,
    .load = regions_load,
    .from_document = regions_from_document,
    .conclude = conclude,
    .sections = (const struct section[]){{SECTION_REGIONS, regions_print}, {0}},
    .json = regions_json,
};
