/* The tables of an MPI job's calls, and of the ranks that cause their waiting. */
#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/graph/digest.h"
#include "analyzer/profile/group.h"
#include "analyzer/ranks/ranks.h"
#include "analyzer/report/line_rows.h"
#include "analyzer/report/rows.h"

#include <inttypes.h>

enum { USUAL_LINES = 6, USUAL_DELAYS = 5, TRIFLE_DIVISOR = 100 };

static bool is_among(GHashTable *places, struct mpi_place place) {
    return index_find(places, &place, sizeof place);
}

/* The rank that these places have waited longest for, by the blames from `first` up to `end`. */
static struct cell rank_cell(const struct job *job, GHashTable *places, enum blame_kind first,
                             enum blame_kind end, uint64_t wait_ns) {
    g_autoptr(GHashTable) index = index_new();
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    struct rank_sum {
        int64_t rank;
        uint64_t wait_ns;
    } most = {0};
    for (enum blame_kind kind = first; kind < end; kind++) {
        FOR_EACH (const struct blame, blame, job->blames[kind]) {
            if (!is_among(places, blame->place)) continue;
            struct rank_sum *sum =
                index_row(index, sums, &blame->rank, sizeof(int64_t), sizeof most);
            if ((sum->wait_ns += blame->wait_ns) > most.wait_ns) most = *sum;
        }
    }
    if (!most.wait_ns) return EMPTY;
    return TEXT(intern_printf("%" PRId64 " (%s)", most.rank, SHARE(most.wait_ns, wait_ns)));
}

/* What is only in totals is unmatched too. */
static void add_calls(struct table *table, const struct report *report G_GNUC_UNUSED,
                      unsigned depth, struct cell place, const struct row *group,
                      const void *data) {
    const struct job *job = data;
    g_autoptr(GHashTable) places = index_new();
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const struct row, row, group->members)
        INDEX_ROW(places, keys, struct mpi_place, row->site->function, row->site->stack);
    uint64_t total_ns = figures_total_ns(&group->figures), wait_ns = 0, matched_ns = 0;
    FOR_EACH (const struct mpi_site, site, job->sites) {
        if (!is_among(places, site->place)) continue;
        wait_ns += site->wait_ns;
        matched_ns += site->total_ns - site->unmatched_ns;
    }
    /* A fitted clock runs a little faster or slower than the rank's own. */
    if (matched_ns >= total_ns - total_ns / 1000) matched_ns = total_ns;
    wait_ns = MIN(wait_ns, matched_ns);
    table_add(table, depth,
              CELLS(place, TEXT(depth ? NULL : group->site->function), NUMBER(group->figures.count),
                    NUMBER(total_ns), NONZERO(wait_ns), NONZERO(matched_ns - wait_ns),
                    NONZERO(total_ns - matched_ns), NONZERO(group->figures.bytes),
                    rank_cell(job, places, BLAME_SENDER, BLAME_CAUSE, wait_ns),
                    rank_cell(job, places, BLAME_CAUSE, BLAME_KINDS, wait_ns)));
}

static void note_unmatched(struct table *table, const struct matching *matching) {
    const struct {
        uint64_t count;
        const char *why;
    } reasons[] = {{matching->no_trace, "the partner has no trace"},
                   {matching->cut, "a timeline is cut or has lost records"},
                   {matching->raced, "threads raced for them"}};
    const char *whys = "";
    uint64_t unmatched = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        if (!reasons[i].count) continue;
        whys = intern_printf("%s%s %s because %s", whys, unmatched ? "," : "",
                             COUNT(reasons[i].count), reasons[i].why);
        unmatched += reasons[i].count;
    }
    if (unmatched)
        table_note(table, "Of %s sends and receives, %s are unmatched:%s.",
                   COUNT(unmatched + matching->matched), COUNT(unmatched), whys);
}

struct table *mpi_table(const struct report *report) {
    const struct job *job = profile_job(report->profile);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    FOR_EACH (struct row, row, report->profile->rows)
        if (site_communicates(row->site)) g_ptr_array_add(rows, row);
    if (!job || !rows->len) return NULL;
    if (report->options->brief && rows_sum(rows, ROWS_MPI).host_ns <
                                      profile_process_sum(report->profile).wall_ns / TRIFLE_DIVISOR)
        return NULL;
    struct table *table =
        table_new("MPI calls", "",
                  "line:line|call:name|calls:count?|total:time|waiting:time|moving "
                  "data:time?|unmatched:time|sent:bytes?|for rank:word|first cause:word");
    line_rows_add(table, report, rows, ROWS_MPI,
                  &(struct line_rows){BY_FUNCTION, 0, USUAL_LINES, add_calls, job});
    note_unmatched(table, &job->matching);
    return table;
}

struct table *delays_table(const struct report *report) {
    const struct job *job = profile_job(report->profile);
    const struct options *options = report->options;
    if (!job) return NULL;
    uint64_t trifle_ns =
        options->all || options->top ? 0 : profile_wall_ns(report->profile) / TRIFLE_DIVISOR;
    guint count = 0;
    FOR_EACH (const struct delay, delay, job->delays) count += delay->wait_ns >= trifle_ns;
    if (!count) return NULL;
    struct table *table =
        table_new("First causes of waiting", ", and what took longer than on the ranks that waited",
                  "rank:id|awaited at:line|times:count?|late by:time|waiting caused:time|each "
                  "time:code");
    guint shown = table_limit(table, count, options, USUAL_DELAYS);
    for (guint i = 0; i < shown; i++) {
        const struct delay *delay = job->delays->pdata[i];
        const struct excesses *more = &delay->did_more;
        ROW(table, NUMBER(delay->rank),
            place_cell(place_of_path(report->profile, delay->place.stack, NULL)),
            NUMBER(delay->count), NUMBER(delay->late_ns), NUMBER(delay->wait_ns),
            more->count ? TEXT(excess_text(more->items)) : EMPTY);
        for (unsigned k = 1; k < more->count; k++)
            table_add(table, 1,
                      CELLS(EMPTY, EMPTY, EMPTY, EMPTY, EMPTY, TEXT(excess_text(&more->items[k]))));
    }
    return table;
}
