#include "analyzer/base/workers.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Items are taken in order, so all those before a failed one are still read. */
struct pool {
    const struct work *work;
    atomic_uint next;
    atomic_bool failed;
};

struct worker {
    struct pool *pool;
    GThread *thread; /* NULL for the caller, and when the system has no more */
    void *result;
    GError *error;
    unsigned item; /* the last one taken */
};

/* g_get_num_processors() ignores the affinity that a batch system sets. */
unsigned core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : g_get_num_processors();
}

static void *merged(const struct merger *merger, void *into, void *from) {
    if (into && from) merger->merge(into, from);
    return into ?: from;
}

static void *take_items(void *data) {
    struct worker *worker = data;
    struct pool *pool = worker->pool;
    const struct work *work = pool->work;
    while (!pool->failed && (worker->item = pool->next++) < work->count) {
        void *result = work->read(work->data, worker->item, &worker->error);
        if (!result) pool->failed = true;
        worker->result = merged(work->merger, worker->result, result);
    }
    return NULL;
}

void *workers_run(const struct work *work, GError **error) {
    struct pool pool = {.work = work};
    unsigned count = MAX(1, MIN(work->threads ?: core_count(), work->count));
    g_autofree struct worker *workers = g_new0(struct worker, count);
    for (unsigned i = 0; i < count; i++) {
        workers[i].pool = &pool;
        if (i) workers[i].thread = g_thread_try_new("worker", take_items, &workers[i], NULL);
    }
    take_items(&workers[0]);

    void *result = NULL;
    struct worker *failed = NULL;
    for (struct worker *worker = workers; worker < workers + count; worker++) {
        if (worker->thread) g_thread_join(worker->thread);
        if (worker->error && (!failed || worker->item < failed->item)) failed = worker;
        result = merged(work->merger, result, worker->result);
    }
    if (failed) g_propagate_error(error, g_steal_pointer(&failed->error));
    for (unsigned i = 0; i < count; i++) g_clear_error(&workers[i].error);
    if (!pool.failed) return result ?: work->merger->empty();
    if (result) work->merger->free(result);
    return NULL;
}
