/* Buffers that are created and released in a loop. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"

enum {
    LEAST_BUFFERS = 10,
    /* From this size malloc() maps new pages, and each faults in when a command first touches it,
     * which shows as that command's time: up to 4 us for 4 KB in a virtual machine. */
    MAPPED_BYTES = 128 * 1024,
    FAULT_NS_PER_BYTE = 1,
};

struct releases {
    uint64_t count, host_ns;
    GPtrArray *rows;
};

static void releases_free(void *releases) {
    g_ptr_array_unref(((struct releases *)releases)->rows);
    g_free(releases);
}

static bool has_cpu_device(const struct explanation *explanation) {
    for (guint i = 0; i < explanation->devices->len; i++)
        if (device_is_cpu(((const struct device_blame *)explanation->devices->pdata[i])->device))
            return true;
    return false;
}

/* The process cannot have spent more on page faults than its time in the system. */
static uint64_t faults_ns(const struct advisor *advisor, const struct figures *made) {
    if (!has_cpu_device(advisor->explanation) || made->bytes / made->count < MAPPED_BYTES) return 0;
    return MIN(made->bytes * FAULT_NS_PER_BYTE, profile_process_sum(advisor->profile).system_ns);
}

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct figures *made = subject->figures;
    if (subject->site->op != OP_ALLOCATE || made->count < LEAST_BUFFERS ||
        subject->blame.figures.steady_count < made->count / 3)
        return;
    uint64_t freed = 0, calls_ns = made->host_ns;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* it has a row for each thread */
    for (guint i = 0; i < subject->rows->len; i++) {
        const struct buffer *buffer = ((const struct row *)subject->rows->pdata[i])->site->buffer;
        struct releases *releases = g_hash_table_lookup(advisor->state, buffer);
        if (!releases || !g_hash_table_add(seen, releases)) continue;
        freed += releases->count;
        calls_ns += releases->host_ns;
    }
    if (freed < made->count / 2) return;

    uint64_t fault_ns = scaled(faults_ns(advisor, made), made->count - 1, made->count);
    struct cut cut = {.call = share_of(made->count - 1, made->count)};
    struct finding *finding = advise(
        advisor, subject, calls_ns + fault_ns, cut,
        "Create this buffer once and reuse it, or take it from a pool.",
        intern_printf("%s buffers of %s were created and released, in %s of calls%s",
                      COUNT(made->count), BYTES(made->bytes / made->count), DURATION(calls_ns),
                      fault_ns ? "; new memory also slows the commands that first touch it" : ""));
    finding->beyond_model_ns = fault_ns;
    FOR_EACH_VALUE (const struct releases, releases, seen)
        finding_cut(advisor, finding, releases->rows, NULL, cut);
}

void advise_buffer_churn(struct advisor *advisor) {
    g_autoptr(GHashTable) by_buffer = g_hash_table_new_full(NULL, NULL, NULL, releases_free);
    FOR_EACH (const struct row, row, advisor->profile->rows) {
        const struct buffer *buffer = row->site->buffer;
        if (row->site->op != OP_FREE || !buffer || buffer->kind == BUFFER_VIEW) continue;
        if (!g_hash_table_contains(by_buffer, buffer))
            g_hash_table_insert(by_buffer, (void *)buffer, g_new0(struct releases, 1));
        struct releases *releases = g_hash_table_lookup(by_buffer, buffer);
        if (!releases->rows) releases->rows = g_ptr_array_new();
        g_ptr_array_add(releases->rows, (void *)row);
        releases->count += row->figures.count;
        releases->host_ns += row->figures.host_ns;
    }
    advisor->state = by_buffer;
    for_each_subject(advisor, ROWS_OTHER_CALLS, 0, check);
}
