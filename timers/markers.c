#include "timers/markers.h"

#include "timers/lock.h"
#include "timers/messages.h"
#include "timers/optional.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static struct {
    void (*Init)(void), (*ThreadInit)(void), (*Close)(void);
    int (*StartRegion)(const char *name), (*StopRegion)(const char *name);
    atomic_bool open;
} likwid;

static struct { int (*PushA)(const char *name), (*Pop)(void); } nvtx;

static void close_likwid(void) {
    if (atomic_exchange(&likwid.open, false)) likwid.Close();
}

static void load_likwid(void) {
    static const char *const files[] = {"liblikwid.so", "liblikwid.so.5", NULL};
    void *library = optional_open("likwid_markerInit", files);
#define NEED(name) OPTIONAL_LOAD(library, likwid, "likwid_marker", name)
    if (library && NEED(ThreadInit) && NEED(Close) && NEED(StartRegion) && NEED(StopRegion) &&
        NEED(Init))
        atexit(close_likwid);
#undef NEED
}

static void load_nvtx(void) {
    static const char *const files[] = {"libnvToolsExt.so", "libnvToolsExt.so.1",
                                        "libnvtx3interop.so.1", NULL};
    void *library = optional_open("nvtxRangePushA", files);
    if (library && OPTIONAL_LOAD(library, nvtx, "nvtxRange", Pop))
        OPTIONAL_LOAD(library, nvtx, "nvtxRange", PushA);
}

int engine_use_markers(int markers) {
    static pthread_once_t likwid_once = PTHREAD_ONCE_INIT, nvtx_once = PTHREAD_ONCE_INIT;
    if (markers & ~(CLPROF_LIKWID | CLPROF_NVTX)) return -EINVAL;
    int usable = 0;
    if (markers & CLPROF_LIKWID) {
        pthread_once(&likwid_once, load_likwid);
        const char *trouble = "liblikwid.so was not found; timing goes on without LIKWID markers";
        if (!likwid.Init) engine_warn(engine_text(trouble), trouble, NULL);
        if (likwid.Init) usable |= CLPROF_LIKWID;
        if (likwid.Init && !atomic_exchange(&likwid.open, true)) likwid.Init();
    }
    if (markers & CLPROF_NVTX) {
        pthread_once(&nvtx_once, load_nvtx);
        const char *trouble = "libnvToolsExt.so was not found; timing goes on without NVTX ranges";
        if (!nvtx.PushA) engine_warn(engine_text(trouble), trouble, NULL);
        if (nvtx.PushA) usable |= CLPROF_NVTX;
    }
    engine_lock();
    engine_settings.markers = usable;
    engine_version++;
    engine_unlock();
    if (!(usable & CLPROF_LIKWID)) close_likwid();
    return usable == markers ? 0 : -ENOSYS;
}

void engine_markers_begin(struct timers *timers, struct node *node) {
    int saved_errno = errno;
    node->rest->markers = timers->settings.markers;
    if (node->rest->markers & CLPROF_NVTX) nvtx.PushA(node->name->text);
    if (node->rest->markers & CLPROF_LIKWID) {
        if (!timers->knows_likwid) likwid.ThreadInit();
        timers->knows_likwid = true;
        likwid.StartRegion(node->name->text);
    }
    errno = saved_errno;
}

void engine_markers_end(struct node *node) {
    int saved_errno = errno;
    if (node->rest->markers & CLPROF_LIKWID && likwid.open) likwid.StopRegion(node->name->text);
    if (node->rest->markers & CLPROF_NVTX) nvtx.Pop();
    node->rest->markers = 0;
    errno = saved_errno;
}

/* LIKWID's file is the parent's. */
void engine_forget_markers(void) {
    likwid.open = false;
    engine_settings.markers &= ~CLPROF_LIKWID;
}
