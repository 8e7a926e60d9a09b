#include "timers/counters.h"

#include "timers/lock.h"
#include "timers/messages.h"
#include "timers/optional.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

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

/* The counters of one thread. PAPI's event set is made again when a counter is added. */
struct event_set {
    int handle;
    size_t wanted, counted;
    int places[ENGINE_MAX_COUNTERS];      /* of the counted events among the process's */
    int64_t earlier[ENGINE_MAX_COUNTERS]; /* from its previous sets */
};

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
    void *library = optional_open("PAPI_library_init", files);
#define NEED(name) OPTIONAL_LOAD(library, papi, "PAPI_", name)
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
    *set = PAPI_NULL;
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
    stop_counting(own);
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

/* ---- Around a visit ---- */

void engine_counters_begin(struct timers *timers, struct node *node) {
    int saved_errno = errno;
    if (!timers->event_set && (timers->event_set = calloc(1, sizeof *timers->event_set)))
        timers->event_set->handle = PAPI_NULL;
    struct event_set *own = timers->event_set;
    size_t wanted = own ? timers->settings.counter_count : 0;
    if (wanted && own->wanted != wanted) start_counting(own, &timers->settings);
    if (wanted) read_counters(own, node->cold->counters_at_begin);
    node->cold->counter_count = wanted;
    errno = saved_errno;
}

void engine_counters_end(struct timers *timers, struct node *node) {
    int saved_errno = errno;
    int64_t values[ENGINE_MAX_COUNTERS];
    read_counters(timers->event_set, values);
    for (size_t i = 0; i < node->cold->counter_count; i++)
        if (values[i] > node->cold->counters_at_begin[i])
            ADD(node->cold->counters[i], values[i] - node->cold->counters_at_begin[i]);
    node->cold->counter_count = 0;
    errno = saved_errno;
}

void engine_counters_thread_exit(struct timers *timers) {
    if (timers->event_set && timers->event_set->wanted) {
        stop_counting(timers->event_set);
        papi.unregister_thread();
    }
    free(timers->event_set);
    timers->event_set = NULL;
}

/* The child must not read or stop an event set, which still counts for the parent. */
void engine_counters_after_fork(void) {
    struct timers *timers = engine_self;
    if (!timers || !timers->event_set) return;
    timers->event_set->counted = 0;
    timers->event_set->handle = PAPI_NULL;
}
