/* What was pending, and where threads were blocked, when a killed or hung program's trace ends. */
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/rows.h"

enum { UNFINISHED_ROWS = 10 };

/* The same row in one or more processes. */
struct stuck {
    struct unfinished sum; /* with the oldest age */
    const struct identity *first, *last;
    GString *ranks; /* "0-2,5", without the end of the last range */
    bool in_range;
    guint processes, blocked; /* the latter counts threads */
};

static void stuck_free(void *data) {
    struct stuck *stuck = data;
    g_string_free(stuck->ranks, TRUE);
    g_free(stuck);
}

static void end_range(struct stuck *stuck) {
    if (stuck->last && stuck->in_range)
        g_string_append_printf(stuck->ranks, "-%d", (int)stuck->last->rank);
    stuck->in_range = false;
}

/* Processes come in the order of their ranks. */
static void add_process(struct stuck *stuck, const struct identity *identity) {
    if (stuck->last == identity) return;
    if (stuck->last && stuck->last->rank + 1 == identity->rank) {
        stuck->in_range = true;
    } else {
        end_range(stuck);
        g_string_append_printf(stuck->ranks, "%s%d", stuck->last ? "," : "", (int)identity->rank);
    }
    stuck->last = identity;
    stuck->processes++;
}

static void collect(const struct profile *profile, GPtrArray *rows) {
    g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct process, process, profile->processes) {
        FOR_EACH_IN (const struct unfinished, row, process->unfinished) {
            const char *key = intern_printf("%d %p %s %s", row->count != 0, (void *)row->thread,
                                            site_label(profile, row->site),
                                            caller_text(profile, row->site->stack));
            struct stuck *stuck = g_hash_table_lookup(index, key);
            if (!stuck) {
                struct stuck fresh = {
                    {row->site, row->thread, 0, 0}, &process->identity, .ranks = g_string_new("")};
                stuck = g_memdup2(&fresh, sizeof fresh);
                g_ptr_array_add(rows, stuck);
                g_hash_table_insert(index, (void *)key, stuck);
            }
            stuck->sum.count += row->count;
            stuck->blocked += !row->count;
            stuck->sum.age_ns = MAX(stuck->sum.age_ns, row->age_ns);
            add_process(stuck, &process->identity);
        }
    }
}

static int by_age(const void *left, const void *right) {
    const struct stuck *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->sum.age_ns, a->sum.age_ns);
}

static const char *who_text(struct stuck *stuck) {
    end_range(stuck);
    if (stuck->processes == 1) return process_text(stuck->first);
    if (stuck->first->rank == NO_RANK) return intern_printf("%u processes", stuck->processes);
    return intern_printf("ranks %s", stuck->ranks->str);
}

struct table *unfinished_table(const struct report *report) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(stuck_free);
    collect(report->profile, rows);
    if (!rows->len) return NULL;
    g_ptr_array_sort(rows, by_age);
    struct table *table = table_new("Unfinished", " when the trace ends",
                                    "in:name|thread:name|state:word|what:name|for:time|at:line");
    table->keeps_rows = true;
    guint shown = table_limit(table, rows->len, report->options, UNFINISHED_ROWS);
    for (guint i = 0; i < shown; i++) {
        struct stuck *stuck = rows->pdata[i];
        const struct unfinished *row = &stuck->sum;
        ROW(table, TEXT(report->profile->processes->len > 1 ? who_text(stuck) : NULL),
            TEXT(row->thread->name),
            TEXT(row->count ? intern_printf("%s pending", COUNT(row->count))
                 : stuck->blocked > stuck->processes
                     ? intern_printf("%s blocked in", COUNT(stuck->blocked))
                     : "blocked in"),
            label_cell(report->profile, row->site), NUMBER(row->age_ns),
            place_cell(place_of_path(report->profile, row->site->stack, NULL)));
    }
    return table;
}
