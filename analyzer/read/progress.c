#include "analyzer/read/progress.h"

#include "analyzer/base/units.h"
#include "analyzer/timeline/stream.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INTERVAL_US = 250000, PASSES = 2 /* of a timeline */ };

struct progress {
    GThread *thread;
    GAsyncQueue *stop;
    uint64_t size_bytes, start_bytes;
};

static void *show(void *data) {
    const struct progress *progress = data;
    bool shown = false;
    while (!g_async_queue_timeout_pop(progress->stop, INTERVAL_US)) {
        uint64_t done = (stream_progress_bytes() - progress->start_bytes) / PASSES;
        fprintf(stderr, "\rReading %s: %u%%\033[K", BYTES(progress->size_bytes),
                (unsigned)MIN(99, done * 100 / (progress->size_bytes + 1)));
        shown = true;
    }
    if (shown) fputs("\r\033[K", stderr);
    return NULL;
}

struct progress *progress_start(const GPtrArray *paths) {
    if (!isatty(STDERR_FILENO)) return NULL;
    struct progress *progress = g_new0(struct progress, 1);
    for (guint i = 0; i < paths->len; i++) {
        struct stat status;
        if (stat(paths->pdata[i], &status) == 0) progress->size_bytes += status.st_size;
    }
    progress->start_bytes = stream_progress_bytes();
    progress->stop = g_async_queue_new();
    progress->thread = g_thread_new("progress", show, progress);
    return progress;
}

void progress_stop(struct progress *progress) {
    if (!progress) return;
    g_async_queue_push(progress->stop, progress);
    g_thread_join(progress->thread);
    g_async_queue_unref(progress->stop);
    g_free(progress);
}
