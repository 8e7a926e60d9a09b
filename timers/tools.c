#include "timers/tools.h"

#include "timers/lock.h"
#include "timers/messages.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* The first of `files`, which end in NULL, unless the program has brought a library that defines
 * `symbol`. NULL if there is none. */
static void *open_library(const char *symbol, const char *const *files) {
    if (dlsym(RTLD_DEFAULT, symbol)) return dlopen(NULL, RTLD_LAZY);
    void *library = NULL;
    for (; *files && !library; files++) library = dlopen(*files, RTLD_LAZY | RTLD_LOCAL);
    return library;
}

/* Sets a table's member to the function of that name in `library`, and gives it. */
#define LOAD(table, prefix, name) ((table).name = dlsym(library, prefix #name))

/* ---- PAPI ---- */

enum { PAPI_OK = 0, PAPI_NULL = -1, PAPI_EINVAL = -1, PAPI_OLDEST = 5, PAPI_NEWEST = 9 };

static struct {
    int (*is_initialized)(void), (*library_init)(int version);
    int (*thread_init)(pthread_t (*id)(void)), (*unregister_thread)(void);
    int (*event_name_to_code)(const char *name, int *code);
    int (*create_eventset)(int *set), (*add_event)(int set, int code);
    int (*cleanup_eventset)(int set), (*destroy_eventset)(int *set);
    int (*start)(int set), (*read)(int set, long long *values), (*stop)(int set, long long *values);
    char *(*strerror)(int error);
    const char *error; /* why it cannot be used, or NULL */
} papi;

/* PAPI's codes for the settings' counter_names. engine_add_counter() stores a code before it raises
 * counter_count under the lock, so a thread may read as many as its copy of the settings counts. */
static int counter_codes[ENGINE_MAX_COUNTERS];

/* PAPI starts only for a caller that names its exact major and minor version. */
static bool start_papi(void) {
    if (papi.is_initialized()) return true;
    for (int major = PAPI_NEWEST; major >= PAPI_OLDEST; major--) {
        for (int minor = 0; minor < 10; minor++) {
            int version = major << 24 | minor << 16, result = papi.library_init(version);
            if (result != PAPI_EINVAL) return result == version;
        }
    }
    return false;
}

static void load_papi(void) {
    static const char *const files[] = {
        "libpapi.so",     "libpapi.so.7.2", "libpapi.so.7.1", "libpapi.so.7.0",
        "libpapi.so.6.0", "libpapi.so.5.7", "libpapi.so.5",   NULL};
    void *library = open_library("PAPI_library_init", files);
#define NEED(name) LOAD(papi, "PAPI_", name)
    if (!library || !NEED(is_initialized) || !NEED(library_init) || !NEED(thread_init) ||
        !NEED(unregister_thread) || !NEED(event_name_to_code) || !NEED(create_eventset) ||
        !NEED(add_event) || !NEED(cleanup_eventset) || !NEED(destroy_eventset) || !NEED(start) ||
        !NEED(read) || !NEED(stop) || !NEED(strerror)) {
        papi.error = "libpapi.so was not found; timing goes on without hardware counters";
    } else if (!start_papi()) {
        papi.error = "PAPI did not start; timing goes on without hardware counters";
    } else {
        papi.thread_init(pthread_self);
    }
#undef NEED
}

static int warn_uncounted(const char *event, const char *reason, int error) {
    struct string names[] = {engine_text(event), engine_text(reason ? reason : "unknown error")};
    engine_warn(names[0], "cannot count %: %; timing goes on without it", names);
    return error;
}

int engine_find_counter(const char *event, int *code) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_papi);
    if (papi.error) {
        engine_warn_once(papi.error);
        return -ENOSYS;
    }
    int result = papi.event_name_to_code(event, code);
    return result == PAPI_OK ? 0 : warn_uncounted(event, papi.strerror(result), -ENOENT);
}

static void destroy_set(int *set) {
    papi.cleanup_eventset(*set);
    papi.destroy_eventset(set);
}

/* PAPI knows the names of events that this machine cannot count, or not together. */
static int try_counter(int code) {
    engine_lock();
    size_t count = engine_settings.counter_count;
    engine_unlock();
    int set = PAPI_NULL, result = papi.create_eventset(&set);
    if (result != PAPI_OK) return result;
    for (size_t i = 0; i < count; i++) {
        if (counter_codes[i] == code) code = 0;
        papi.add_event(set, counter_codes[i]);
    }
    if (code) result = papi.add_event(set, code);
    destroy_set(&set);
    return result;
}

int engine_add_counter(const char *event) {
    int code = 0, result = engine_find_counter(event, &code);
    if (result != 0) return result;
    result = try_counter(code);
    if (result != PAPI_OK) return warn_uncounted(event, papi.strerror(result), -ENOTSUP);
    const struct clprof_name *name = engine_intern(engine_text(event));
    if (!name) return engine_out_of_memory();

    engine_lock();
    size_t i = 0;
    while (i < engine_settings.counter_count && counter_codes[i] != code) i++;
    if (i == engine_settings.counter_count && i < ENGINE_MAX_COUNTERS) {
        engine_settings.counter_names[i] = name->text;
        counter_codes[i] = code;
        engine_fork_fence();
        engine_settings.counter_count++;
        engine_version++;
    }
    engine_unlock();
    return i < ENGINE_MAX_COUNTERS ? 0 : warn_uncounted(event, "eight counters are in use", -E2BIG);
}

static void read_counters(const struct event_set *own, int64_t values[ENGINE_MAX_COUNTERS]) {
    long long counts[ENGINE_MAX_COUNTERS];
    memmove(values, own->earlier, sizeof own->earlier);
    if (!own->counted || papi.read(own->handle, counts) != PAPI_OK) return;
    for (size_t i = 0; i < own->counted; i++) values[own->places[i]] += counts[i];
}

static void stop_counting(struct event_set *own) {
    long long counts[ENGINE_MAX_COUNTERS];
    read_counters(own, own->earlier);
    if (own->counted) papi.stop(own->handle, counts);
    if (own->handle != PAPI_NULL) destroy_set(&own->handle);
    own->counted = 0;
}

static void start_counting(struct event_set *own, const struct settings *settings) {
    const char *const *names = settings->counter_names;
    if (own->wanted) stop_counting(own);
    own->handle = PAPI_NULL;
    own->wanted = settings->counter_count;
    int created = papi.create_eventset(&own->handle);
    for (size_t i = 0; i < own->wanted; i++) {
        int result = created == PAPI_OK ? papi.add_event(own->handle, counter_codes[i]) : created;
        if (result == PAPI_OK) own->places[own->counted++] = (int)i;
        if (result != PAPI_OK) warn_uncounted(names[i], papi.strerror(result), 0);
    }
    int result = own->counted ? papi.start(own->handle) : PAPI_OK;
    if (result == PAPI_OK) return;
    warn_uncounted(names[own->places[0]], papi.strerror(result), 0);
    own->counted = 0;
}

/* ---- LIKWID and NVTX ---- */

static struct {
    void (*Init)(void), (*ThreadInit)(void), (*Close)(void);
    int (*StartRegion)(const char *name), (*StopRegion)(const char *name);
    atomic_bool open; /* exchanged, so that of several threads only one calls Init or Close */
} likwid;

static struct { int (*PushA)(const char *name), (*Pop)(void); } nvtx;

static void close_likwid(void) {
    if (atomic_exchange(&likwid.open, false)) likwid.Close();
}

/* Init and PushA are loaded last, so that each stands for its whole library. */
static void load_likwid(void) {
    static const char *const files[] = {"liblikwid.so", "liblikwid.so.5", NULL};
    void *library = open_library("likwid_markerInit", files);
#define NEED(name) LOAD(likwid, "likwid_marker", name)
    if (library && NEED(ThreadInit) && NEED(Close) && NEED(StartRegion) && NEED(StopRegion) &&
        NEED(Init))
        atexit(close_likwid);
#undef NEED
    if (!likwid.Init)
        engine_warn_once("liblikwid.so was not found; timing goes on without LIKWID markers");
}

static void load_nvtx(void) {
    static const char *const files[] = {"libnvToolsExt.so", "libnvToolsExt.so.1",
                                        "libnvtx3interop.so.1", NULL};
    void *library = open_library("nvtxRangePushA", files);
    if (!library || !LOAD(nvtx, "nvtxRange", Pop) || !LOAD(nvtx, "nvtxRange", PushA))
        engine_warn_once("libnvToolsExt.so was not found; timing goes on without NVTX ranges");
}

int engine_use_markers(int markers) {
    static pthread_once_t likwid_once = PTHREAD_ONCE_INIT, nvtx_once = PTHREAD_ONCE_INIT;
    if (markers & ~(CLPROF_LIKWID | CLPROF_NVTX)) return -EINVAL;
    int usable = 0;
    if (markers & CLPROF_LIKWID) {
        pthread_once(&likwid_once, load_likwid);
        if (likwid.Init) usable |= CLPROF_LIKWID;
        if (likwid.Init && !atomic_exchange(&likwid.open, true)) likwid.Init();
    }
    if (markers & CLPROF_NVTX) {
        pthread_once(&nvtx_once, load_nvtx);
        if (nvtx.PushA) usable |= CLPROF_NVTX;
    }
    engine_lock();
    engine_settings.markers = usable;
    engine_version++;
    engine_unlock();
    if (!(usable & CLPROF_LIKWID)) close_likwid();
    return usable == markers ? 0 : -ENOSYS;
}

/* ---- All three ---- */

static int marker_named(const char *word) {
    if (strcasecmp(word, "likwid") == 0) return CLPROF_LIKWID;
    if (strcasecmp(word, "nvtx") == 0) return CLPROF_NVTX;
    struct string text = engine_text(word);
    engine_warn(text, "CLPROF_MARKERS: \"%\" is neither likwid nor nvtx; ignored", &text);
    return 0;
}

/* Returns the OR of the results. */
static int for_each_word(const char *setting, int (*take)(const char *word)) {
    const char *value = getenv(setting);
    char *words = value ? strdup(value) : NULL, *rest = words;
    int results = 0;
    for (const char *word; (word = strsep(&rest, ", \t\r\n"));)
        if (*word) results |= take(word);
    free(words);
    return results;
}

void engine_tools_read_environment(void) {
    for_each_word("CLPROF_COUNTERS", engine_add_counter);
    int markers = for_each_word("CLPROF_MARKERS", marker_named);
    engine_lock();
    int earlier = engine_settings.markers;
    engine_unlock();
    if (markers) engine_use_markers(markers | earlier);
}

/* The counters are read inside the markers, so that they leave out the markers' work. */
void engine_tools_begin(struct timers *timers, struct node *node) {
    int saved_errno = errno;
    struct node_cold *visit = node->cold;
    visit->markers = timers->settings.markers;
    if (visit->markers & CLPROF_NVTX) nvtx.PushA(node->name->text);
    if (visit->markers & CLPROF_LIKWID) {
        if (!timers->likwid_started) likwid.ThreadInit();
        timers->likwid_started = true;
        likwid.StartRegion(node->name->text);
    }
    visit->counter_count = timers->settings.counter_count;
    if (timers->event_set.wanted != visit->counter_count)
        start_counting(&timers->event_set, &timers->settings);
    if (visit->counter_count) read_counters(&timers->event_set, visit->counters_at_begin);
    errno = saved_errno;
}

void engine_tools_end(struct timers *timers, struct node *node) {
    int saved_errno = errno;
    struct node_cold *visit = node->cold;
    int64_t values[ENGINE_MAX_COUNTERS];
    if (visit->counter_count) read_counters(&timers->event_set, values);
    for (size_t i = 0; i < visit->counter_count; i++)
        if (values[i] > visit->counters_at_begin[i])
            ADD(visit->counters[i], values[i] - visit->counters_at_begin[i]);
    if (visit->markers & CLPROF_LIKWID && likwid.open) likwid.StopRegion(node->name->text);
    if (visit->markers & CLPROF_NVTX) nvtx.Pop();
    visit->counter_count = visit->markers = 0;
    errno = saved_errno;
}

void engine_tools_thread_exit(struct timers *timers) {
    if (timers->event_set.wanted) {
        stop_counting(&timers->event_set);
        papi.unregister_thread();
    }
    timers->event_set = (struct event_set){0};
    timers->likwid_started = false;
}

/* The child must not stop the parent's event set, nor close LIKWID, which would write the parent's
 * file. */
void engine_tools_after_fork(void) {
    if (engine_self) engine_self->event_set.counted = 0;
    if (engine_self) engine_self->event_set.handle = PAPI_NULL;
    likwid.open = false;
    engine_settings.markers &= ~CLPROF_LIKWID;
}
