/* The tables of the critical path and of --what-if. */
#include "analyzer/report/path.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/explain/explain.h"
#include "analyzer/host/parts.h"
#include "analyzer/path/path.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/rows.h"

enum { USUAL_ROWS = 5, FURTHER_ROWS = 10, LEAST_OVERLAP_PERCENT = 5, LEAST_OVERLAP_NS = 1000000 };

static const void *key_of(const char *label, const char *device) {
    return intern((const char *[]){label, device}, 2 * sizeof label);
}

GHashTable *kernels_on_path(const struct profile *profile, const GPtrArray *kernels) {
    GHashTable *times = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct row, kernel, kernels)
        g_hash_table_insert(groups,
                            (void *)key_of(site_label(profile, kernel->site),
                                           device_label(profile, kernel->site->device)),
                            (void *)kernel);
    FOR_EACH (const struct path_row, row, path_of(profile)->rows) {
        void *kernel = row->kind == PATH_KERNEL
                           ? g_hash_table_lookup(groups, key_of(row->label, row->device))
                           : NULL;
        g_hash_table_insert(
            times, kernel,
            GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(times, kernel)) + row->total_ns));
    }
    return times;
}

static int by_time_on_path(const void *a, const void *b, void *times) {
    return COMPARE(GPOINTER_TO_SIZE(g_hash_table_lookup(times, *(void *const *)b)),
                   GPOINTER_TO_SIZE(g_hash_table_lookup(times, *(void *const *)a)));
}

bool kernels_rank_by_path(const struct profile *profile, GPtrArray *kernels) {
    g_autoptr(GHashTable) times = kernels_on_path(profile, kernels);
    g_ptr_array_sort_with_data(kernels, by_time_on_path, times);
    return kernels->len && GPOINTER_TO_SIZE(g_hash_table_lookup(times, kernels->pdata[0])) >
                               profile_wall_ns(profile) / 4;
}

/* The totals also have what is not in the timeline, and a simulator's times. */
bool path_matters(const struct profile *profile) {
    const struct path *path = path_of(profile);
    struct process sum = profile_process_sum(profile);
    if (!path || profile->whole || sum.summed || sum.outruns_host || !profile->processes->len)
        return false;
    struct figures work = rows_sum(profile->rows, ROWS_WORK);
    double off_ns = (double)figures_total_ns(&work) / profile->processes->len;
    FOR_EACH (const struct path_row, row, path->rows)
        off_ns -= row->kind <= PATH_TRANSFER ? (double)row->total_ns : 0;
    return fabs(off_ns) >
           MAX((double)profile_wall_ns(profile) * LEAST_OVERLAP_PERCENT / 100, LEAST_OVERLAP_NS);
}

/* Rows that read the same. */
struct entry {
    const char *what, *line;
    struct cell part, place;
    uint64_t time_ns;
    bool estimated;
};

static struct cell part_cell(const struct profile *profile, GHashTable *kernels,
                             const struct path_row *row) {
    const struct site *kernel = g_hash_table_lookup(kernels, row->label);
    struct cell cell = kernel ? label_cell(profile, kernel) : TEXT(row->label ?: row->name);
    const char *prefix = row->kind == PATH_KERNEL     ? "kernel "
                         : row->kind == PATH_TRANSFER ? "transfer "
                         : row->label                 ? "launching "
                         : row->kind == PATH_HOST     ? "host "
                                                      : "";
    cell.text = intern_printf("%s%s", prefix, cell.text);
    if (cell.brief) cell.brief = intern_printf("%s%s", prefix, cell.brief);
    return cell;
}

static struct place place_of(const struct profile *profile, const struct path_row *row) {
    if (!row->stack->depth) return (struct place){.text = intern_text("")};
    struct place place = place_of_line(profile, row->stack, NULL);
    if (row->kind != PATH_HOST) return place;
    return (struct place){place.frame, intern_printf("before %s", place.text),
                          intern_printf("before %s", place.brief)};
}

static void add_entry(GHashTable *index, GPtrArray *entries, struct cell part, struct place place,
                      uint64_t time_ns, bool estimated) {
    struct entry *entry = INDEX_ROW(index, entries, struct entry, part.text, place.text);
    entry->part = part;
    entry->place = place_cell(place);
    entry->time_ns += time_ns;
    entry->estimated |= estimated;
}

static int by_time(const void *left, const void *right) {
    return COMPARE((*(struct entry *const *)right)->time_ns,
                   (*(struct entry *const *)left)->time_ns);
}

static GPtrArray *entries_of(const struct profile *profile, const GPtrArray *rows) {
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) index = index_new();
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(struct host_piece));
    FOR_EACH (const struct row, row, profile->rows)
        if (row->site->kernel)
            g_hash_table_insert(kernels, (void *)site_label(profile, row->site), (void *)row->site);
    FOR_EACH (const struct path_row, row, rows) {
        if (row->sampled)
            g_array_append_vals(pieces,
                                &(struct host_piece){row->stack, row->total_ns, row->blocked}, 1);
        else
            add_entry(index, entries, part_cell(profile, kernels, row), place_of(profile, row),
                      row->total_ns, row->estimated);
    }
    g_autoptr(GArray) parts = host_parts_of(pieces);
    FOR_EACH_IN (const struct host_part, part, parts)
        add_entry(index, entries, TEXT(intern_text("host")), part->place, part->time_ns, true);
    g_ptr_array_sort(entries, by_time);
    return entries;
}

static struct table *path_table(const struct report *report, const char *title, const char *detail,
                                const GPtrArray *rows, unsigned usual) {
    struct table *table = table_new(title, detail, "part:name|line:line|time:time|share:share");
    g_autoptr(GPtrArray) entries = entries_of(report->profile, rows);
    uint64_t wall_ns = 0;
    FOR_EACH (const struct entry, entry, entries) wall_ns += entry->time_ns;
    guint shown = table_limit(table, entries->len, report->options, usual);
    for (guint i = 0; i < shown; i++) {
        const struct entry *entry = entries->pdata[i];
        struct cell share = QUOTIENT(entry->time_ns, wall_ns);
        if (entry->estimated) share.state = CELL_ESTIMATE;
        ROW(table, entry->part, entry->place, ESTIMATE_IF(entry->estimated, entry->time_ns), share);
    }
    return table;
}

struct table *critical_path_table(const struct report *report) {
    const struct path *path = path_of(report->profile);
    if (!path || !path->rows->len) return NULL;
    bool matters = path_matters(report->profile);
    struct table *table = path_table(report, "Critical path", ": what the wall time depends on",
                                     path->rows, matters ? USUAL_ROWS : FURTHER_ROWS);
    table->comes_later = !matters;
    FOR_EACH (const char, caveat, path->caveats) table_note(table, "%s", caveat);
    return table;
}

static const struct prediction *prediction_of(const struct report *report) {
    const struct path *path = path_of(report->profile);
    return path ? path->prediction : NULL;
}

static const char *outcome_text(uint64_t from_ns, uint64_t to_ns) {
    uint64_t change_ns = MAX(from_ns, to_ns) - MIN(from_ns, to_ns);
    if (change_ns <= from_ns / 2000) return "next to no change";
    return intern_printf("%s %s (%s)", DURATION(change_ns), to_ns < from_ns ? "less" : "more",
                         SHARE(change_ns, from_ns));
}

struct table *what_if_table(const struct report *report) {
    const struct prediction *prediction = prediction_of(report);
    if (!prediction) return NULL;
    struct table *table = table_new("What if", "", "change:name|stands for:time");
    FOR_EACH_IN (const struct change_subject, subject, prediction->subjects)
        ROW(table, TEXT(subject->text), ESTIMATE_IF(subject->estimated, subject->time_ns));
    table_note(table, "The run would take %s, not %s: %s.", DURATION(prediction->predicted_ns),
               DURATION(prediction->measured_ns),
               outcome_text(prediction->measured_ns, prediction->predicted_ns));
    if (prediction->low_ns != prediction->high_ns)
        table_note(table, "It may be anywhere from %s to %s:", DURATION(prediction->low_ns),
                   DURATION(prediction->high_ns));
    FOR_EACH (const char, caveat, prediction->caveats) table_note(table, "%s", caveat);
    return table;
}

struct table *critical_path_then_table(const struct report *report) {
    const struct prediction *prediction = prediction_of(report);
    return prediction ? path_table(report, "Critical path then", "", prediction->rows, FURTHER_ROWS)
                      : NULL;
}
