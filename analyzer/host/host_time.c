#include "analyzer/host/host_time.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"

struct host_time *host_time_new(void) {
    struct host_time *host = g_new0(struct host_time, 1);
    for (int list = 0; list < HOST_LISTS; list++) {
        host->rows[list] = g_ptr_array_new_with_free_func(g_free);
        host->indexes[list] = index_new();
    }
    return host;
}

void host_time_free(void *result) {
    struct host_time *host = result;
    for (int list = 0; list < HOST_LISTS; list++) {
        g_hash_table_unref(host->indexes[list]);
        g_ptr_array_unref(host->rows[list]);
    }
    g_free(host);
}

void host_figures_add(struct host_figures *into, const struct host_figures *from) {
#define X(name) into->name += from->name;
    HOST_FIGURES(X)
#undef X
}

struct host_row *host_time_add(struct host_time *host, enum host_list list,
                               const struct host_row *like) {
    struct host_row *row = INDEX_ROW(host->indexes[list], host->rows[list], struct host_row,
                                     like->stack, like->thread, like->before);
    host_figures_add(&row->figures, &like->figures);
    return row;
}

/* By content, so that the order of merging does not show. */
static const char *either(const char *a, const char *b) {
    return g_strcmp0(a, b) > 0 ? a : b;
}

void host_time_merge(void *into_result, void *from_result) {
    struct host_time *into = into_result, *from = from_result;
    const struct host_sampling *a = &into->sampling, *b = &from->sampling;
    into->sampling =
        (struct host_sampling){.processes = a->processes + b->processes,
                               .rate = MAX(a->rate, b->rate),
                               .unsampled_ns = a->unsampled_ns + b->unsampled_ns,
                               .lost = a->lost + b->lost,
                               .rest_in_calls_ns = a->rest_in_calls_ns + b->rest_in_calls_ns,
                               .refused = a->refused + b->refused,
                               .mode = either(a->mode, b->mode),
                               .refusal = either(a->refusal, b->refusal)};
    for (enum host_list list = 0; list < HOST_LISTS; list++)
        FOR_EACH (const struct host_row, row, from->rows[list]) host_time_add(into, list, row);
    host_time_free(from);
}

static int by_time(const void *left, const void *right) {
    const struct host_row *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(host_total_ns(&b->figures), host_total_ns(&a->figures))
               ?: stack_compare(a->stack, b->stack)
               ?: thread_compare(a->thread, b->thread) ?: stack_compare(a->before, b->before);
}

void host_time_sort(struct host_time *host) {
    for (int list = 0; list < HOST_LISTS; list++) g_ptr_array_sort(host->rows[list], by_time);
}
