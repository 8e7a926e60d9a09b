#include "preload/tracer.h"

#include "format/identity.h"
#include "preload/call.h"
#include "preload/definitions.h"
#include "preload/ending.h"
#include "preload/forks.h"
#include "preload/opencl/layer.h"
#include "preload/output/collector.h"
#include "preload/output/run.h"
#include "preload/output/writer.h"
#include "preload/python/python.h"
#include "preload/regions/regions.h"
#include "preload/stack/modules.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

struct tracer tracer;

void tracer_note_start_time(void) {
    tracer.start_ns = clock_read_ns(CLOCK_MONOTONIC);
    tracer.start_unix_ns = clock_read_ns(CLOCK_REALTIME);
}

/* From the constructor, or from a call that another library's constructor makes before it. */
static void note_origin(void) {
    if (tracer.start_ns) return;
    tracer_note_start_time();
    if (!getcwd(tracer.start_folder, sizeof tracer.start_folder)) tracer.start_folder[0] = '\0';
    warn_load();
    forks_watch();
}

/* Runs in every process that inherits LD_PRELOAD, so it does as little as it can. */
__attribute__((constructor)) static void load(void) {
    int saved_errno = errno;
    note_origin();
    ending_load();
    layer_announce();
    regions_start();
    errno = saved_errno;
}

static void complain(const char *message) {
    tracer_warn("%s; using the default", message);
}

static void prepare_once(void) {
    note_origin();
    tracer.used = true;
    clock_start();
    settings_read(&tracer.settings, complain);
    int rank = rank_from_environment();
    tracer.off = rank >= 0 && !settings_select_rank(&tracer.settings, (uint32_t)rank);
    gate_prepare();
    threads_prepare();
}

void tracer_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool prepared, searched;
    if (prepared) return;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_once(&once, prepare_once);
    /* These take the dynamic loader's lock. A thread that holds it, in a constructor, may be
     * waiting for pthread_once() above. */
    if (!atomic_exchange(&searched, true)) {
        modules_prepare();
        python_start();
        prepared = true;
    }
    pthread_setcancelstate(cancel_state, NULL);
}

void tracer_start(void) {
    if (tracer.started) return;
    int saved_errno = errno, cancel_state;
    bool was_inside = local.inside;
    tracer_set_inside(true);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    tracer_prepare();
    lock_take(&tracer.starting);
    if (!tracer.started && !tracer.off) {
        run_begin();
        int error = collector_start();
        if (error) tracer_warn("cannot start a thread (%s); recording nothing", strerror(-error));
        tracer.off = error != 0;
        if (!error) ending_watch();
    }
    tracer.started = true;
    lock_drop(&tracer.starting);
    gate_is_open(false); /* notes a window that has not begun */
    pthread_setcancelstate(cancel_state, NULL);
    tracer_set_inside(was_inside);
    errno = saved_errno;
}

void tracer_set_rank(uint32_t rank, uint32_t size, const char *library) {
    int saved_errno = errno;
    tracer_prepare();
    bool selected = settings_select_rank(&tracer.settings, rank);
    run.rank = (int)rank;
    if (!selected) tracer.off = true;
    tracer_start();
    definitions_add(
        &(struct record){.kind = RECORD_RANK, .rank = {rank, size, string_of(library)}});
    writer_request(selected ? FILE_RENAME : FILE_REMOVE);
    if (selected) collector_flush(END_NOT_YET); /* a job can be killed at any moment from here */
    errno = saved_errno;
}
