#include "preload/opencl/opencl.h"

#include "preload/base/backend.h"
#include "preload/opencl/buffers.h"
#include "preload/opencl/layer.h"
#include "preload/opencl/loader.h"
#include "preload/opencl/reading.h"
#include "preload/opencl/releases.h"

#include <stdio.h>

void opencl_name_buffer(const void *handle, const char *name) {
    if (this_thread.in_tracer) return; /* a signal handler has interrupted the tracer */
    ENTER_TRACER;
    buffers_name(handle, name);
}

void *opencl_untraced_function(const char *name) {
    const struct queue *queue = queues;
    const struct dispatch *next = dispatch_below_layer;
    if (!next && queue) next = queue->dispatch;
    return next ? loader_function(next, name) : NULL;
}

/* The command `oclgrind` puts its OpenCL first in LD_PRELOAD, where it would take every call. */
static void move_oclgrind_last(void) {
    static const char library[] = "liboclgrind-rt.so:";
    if (strcmp(program_invocation_short_name, "oclgrind") != 0) return;
    const char *list = getenv("LD_PRELOAD"), *rest = list ? strstr(list, library) : NULL;
    if (!rest) return;
    rest += strlen(library);
    char *reordered;
    if (asprintf(&reordered, "%s:%.*s", rest, (int)(rest - 1 - list), list) < 0) return;
    setenv("LD_PRELOAD", reordered, 1);
    free(reordered);
}

static void after_fork(void) {
    queues_after_fork();
    pending_after_fork();
    releases_after_fork();
    buffers_after_fork();
}

BACKEND(.load = layer_add_to_environment, .poll = read_all, .release = releases_make_handed_over,
        .list_pending = pending_list, .before_exec = move_oclgrind_last, .after_fork = after_fork);
