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
    int usable = markers;
    if (markers & CLPROF_LIKWID) pthread_once(&likwid_once, load_likwid);
    if (markers & CLPROF_LIKWID && !likwid.Init) {
        engine_warn_once("liblikwid.so was not found; timing goes on without LIKWID markers");
        usable &= ~CLPROF_LIKWID;
    }
    if (usable & CLPROF_LIKWID && !atomic_exchange(&likwid.open, true)) likwid.Init();
    if (markers & CLPROF_NVTX) pthread_once(&nvtx_once, load_nvtx);
    if (markers & CLPROF_NVTX && !nvtx.PushA) {
        engine_warn_once("libnvToolsExt.so was not found; timing goes on without NVTX ranges");
        usable &= ~CLPROF_NVTX;
    }
    engine_lock();
    engine_settings.markers = usable;
    engine_version++;
    engine_unlock();
    if (!(usable & CLPROF_LIKWID)) close_likwid();
    return usable == markers ? 0 : -ENOSYS;
}

int engine_marker_named(const char *word) {
    if (strcasecmp(word, "likwid") == 0) return CLPROF_LIKWID;
    if (strcasecmp(word, "nvtx") == 0) return CLPROF_NVTX;
    struct string text = engine_text(word);
    engine_warn(text, "CLPROF_MARKERS: \"%\" is neither likwid nor nvtx; ignored", &text);
    return 0;
}

void engine_markers_begin(struct timers *timers, struct node *node) {
    int saved_errno = errno;
    node->cold->markers = timers->settings.markers;
    if (node->cold->markers & CLPROF_NVTX) nvtx.PushA(node->name->text);
    if (node->cold->markers & CLPROF_LIKWID) {
        if (!timers->likwid_started) likwid.ThreadInit();
        timers->likwid_started = true;
        likwid.StartRegion(node->name->text);
    }
    errno = saved_errno;
}

void engine_markers_end(struct node *node) {
    int saved_errno = errno;
    if (node->cold->markers & CLPROF_LIKWID && likwid.open) likwid.StopRegion(node->name->text);
    if (node->cold->markers & CLPROF_NVTX) nvtx.Pop();
    node->cold->markers = 0;
    errno = saved_errno;
}

/* LIKWID writes its results to one file when it is closed, and that file is the parent's. */
void engine_markers_after_fork(void) {
    likwid.open = false;
    engine_settings.markers &= ~CLPROF_LIKWID;
}
