#include "preload/forks.h"

#include "preload/definitions.h"
#include "preload/gate.h"
#include "preload/mpi/mpi.h"
#include "preload/opencl/buffers.h"
#include "preload/opencl/queues.h"
#include "preload/output/collector.h"
#include "preload/python/python.h"
#include "preload/regions/regions.h"
#include "preload/sanitizers.h"
#include "preload/stack/modules.h"

#include <errno.h>
#include <pthread.h>

static void before_fork(void) {
    int saved_errno = errno;
    modules_before_fork();
    errno = saved_errno;
}

/* Calls no driver: the child has none of its threads. */
static void forget_parent(void) {
    sanitizers_excuse_inherited();
    bool was_changing = tracer.tables.taken;
    lock_drop(&tracer.tables);
    lock_drop(&tracer.starting);
    tracer.started = false;
    tracer.lost_records = 0;
    collector_forget();
    threads_forget();
    definitions_restart();
    sites_forget();
    queues_forget();
    buffers_forget(was_changing);
    gate_prepare();
    regions_forget();
    python_forget();
    mpi_forget();
}

static void in_child(void) {
    int saved_errno = errno;
    tracer_note_start_time();
    modules_forget();
    if (tracer.used) forget_parent();
    errno = saved_errno;
}

void forks_watch(void) {
    pthread_atfork(before_fork, modules_after_fork, in_child);
}
