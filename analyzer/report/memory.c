/* The table of device memory. */
#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/places.h"
#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

enum { MEMORY_ROWS = 8 };

/* Buffers that read alike: of one name, and allocated at one line. */
struct allocation {
    const char *name, *at;
    struct memory_row sum; /* with no buffer */
};

static int by_leak_then_bytes(const void *left, const void *right) {
    const struct allocation *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->sum.leaked_bytes, a->sum.leaked_bytes)
               ?: COMPARE(b->sum.allocated_bytes, a->sum.allocated_bytes);
}

static GPtrArray *allocation_rows(const struct profile *profile) {
    g_autoptr(GPtrArray) buffers = profile_buffers(profile);
    g_autoptr(GHashTable) index = index_new();
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const struct memory_row, part, buffers) {
        const char *at = allocation_place(profile, part->buffer->stack);
        memory_row_add(&INDEX_ROW(index, rows, struct allocation, part->buffer->name, at)->sum,
                       part);
    }
    g_ptr_array_sort(rows, by_leak_then_bytes);
    return rows;
}

struct table *memory_table(const struct report *report) {
    g_autoptr(GPtrArray) rows = allocation_rows(report->profile);
    if (!rows->len) return NULL;
    struct process processes = profile_process_sum(report->profile);
    struct memory_row all = {0};
    FOR_EACH (const struct allocation, row, rows) memory_row_add(&all, &row->sum);
    bool known = processes.complete && !processes.lost_records && !processes.damaged_chunks;
    const char *leaks = all.leaked_bytes ? intern_printf("%s leaked", BYTES(all.leaked_bytes))
                        : known          ? "no leaks"
                                         : "leaks unknown";
    const char *peak =
        options_filtered(report->options)
            ? ""
            : intern_printf("peak %s%s, ", BYTES(processes.peak_bytes),
                            report->profile->processes->len > 1 ? " in one process" : "");
    const char *detail =
        intern_printf(": %slargest object %s, %s", peak, BYTES(all.largest_bytes), leaks);
    struct table *table = table_new(
        "Device memory", detail,
        "allocated at:line|name:name|objects:count|bytes:bytes|largest:bytes|never released:bytes");
    guint shown = table_limit(table, rows->len, report->options, MEMORY_ROWS);
    for (guint i = 0; i < shown; i++) {
        const struct allocation *allocation = rows->pdata[i];
        const struct memory_row *row = &allocation->sum;
        struct cell leaked = NUMBER_IF(row->leaked, row->leaked_bytes);
        leaked.text = intern_printf("%s in %s", BYTES(row->leaked_bytes), COUNT(row->leaked));
        ROW(table, TEXT(allocation->at), TEXT(allocation->name), NUMBER(row->allocated),
            NUMBER(row->allocated_bytes), NUMBER(row->largest_bytes), leaked);
    }
    return table;
}
