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
    const char *trouble;
} papi;

const char *engine_counter_names[ENGINE_MAX_COUNTERS];
static int counter_codes[ENGINE_MAX_COUNTERS]; /* PAPI's for those names */

/* Of one thread. Its event set is made again when a counter is added. */
struct hardware {
    int set;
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
        papi.trouble = "libpapi.so was not found; timing goes on without hardware counters";
    } else if (!start_papi()) {
        papi.trouble = "PAPI did not start; timing goes on without hardware counters";
    } else {
        papi.thread_init(pthread_self);
    }
#undef NEED
}

static int refuse(const char *event, const char *reason, int error) {
    struct string names[] = {engine_text(event), engine_text(reason ? reason : "unknown error")};
    engine_warn(names[0], "cannot count %: %; timing goes on without it", names);
    return error;
}

int engine_find_counter(const char *event, int *code) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_papi);
    if (papi.trouble) {
        engine_warn(engine_text(papi.trouble), papi.trouble, NULL);
        return -ENOSYS;
    }
    int result = papi.event_name_to_code(event, code);
    return result == PAPI_OK ? 0 : refuse(event, papi.strerror(result), -ENOENT);
}

static void drop_set(int *set) {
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
    drop_set(&set);
    return result;
}

int engine_add_counter(const char *event) {
    int code = 0, result = engine_find_counter(event, &code);
    if (result != 0) return result;
    result = try_counter(code);
    if (result != PAPI_OK) return refuse(event, papi.strerror(result), -ENOTSUP);
    const struct clprof_name *name = engine_intern(event, strlen(event));
    if (!name) return engine_out_of_memory();

    engine_lock();
    size_t i = 0;
    while (i < engine_settings.counter_count && counter_codes[i] != code) i++;
    if (i == engine_settings.counter_count && i < ENGINE_MAX_COUNTERS) {
        engine_counter_names[i] = name->text;
        counter_codes[i] = code;
        engine_complete_entry();
        engine_settings.counter_count++;
        engine_version++;
    }
    engine_unlock();
    return i < ENGINE_MAX_COUNTERS ? 0 : refuse(event, "eight counters are in use", -E2BIG);
}

static void read_counters(const struct hardware *hardware, int64_t values[ENGINE_MAX_COUNTERS]) {
    long long counts[ENGINE_MAX_COUNTERS];
    memmove(values, hardware->earlier, sizeof hardware->earlier);
    if (!hardware->counted || papi.read(hardware->set, counts) != PAPI_OK) return;
    for (size_t i = 0; i < hardware->counted; i++) values[hardware->places[i]] += counts[i];
}

static void stop_counting(struct hardware *hardware) {
    long long counts[ENGINE_MAX_COUNTERS];
    read_counters(hardware, hardware->earlier);
    if (hardware->counted) papi.stop(hardware->set, counts);
    if (hardware->set != PAPI_NULL) drop_set(&hardware->set);
    hardware->counted = 0;
}

static void start_counting(struct hardware *hardware, size_t wanted) {
    stop_counting(hardware);
    hardware->wanted = wanted;
    int created = papi.create_eventset(&hardware->set);
    for (size_t i = 0; i < wanted; i++) {
        int result = created == PAPI_OK ? papi.add_event(hardware->set, counter_codes[i]) : created;
        if (result == PAPI_OK) hardware->places[hardware->counted++] = (int)i;
        if (result != PAPI_OK) refuse(engine_counter_names[i], papi.strerror(result), 0);
    }
    int result = hardware->counted ? papi.start(hardware->set) : PAPI_OK;
    if (result == PAPI_OK) return;
    refuse(engine_counter_names[hardware->places[0]], papi.strerror(result), 0);
    hardware->counted = 0;
}

/* ---- Around a visit ---- */

void engine_counters_begin(struct timers *timers, struct node *node) {
    int saved_errno = errno;
    if (!timers->hardware && (timers->hardware = calloc(1, sizeof *timers->hardware)))
        timers->hardware->set = PAPI_NULL;
    struct hardware *hardware = timers->hardware;
    size_t wanted = hardware ? timers->settings.counter_count : 0;
    if (wanted && hardware->wanted != wanted) start_counting(hardware, wanted);
    if (wanted) read_counters(hardware, node->rest->counters_at_begin);
    node->rest->counted = wanted;
    errno = saved_errno;
}

void engine_counters_end(struct timers *timers, struct node *node) {
    int saved_errno = errno;
    int64_t values[ENGINE_MAX_COUNTERS];
    if (node->rest->counted) read_counters(timers->hardware, values);
    for (size_t i = 0; i < node->rest->counted; i++)
        if (values[i] > node->rest->counters_at_begin[i])
            ADD(node->rest->counters[i], values[i] - node->rest->counters_at_begin[i]);
    node->rest->counted = 0;
    errno = saved_errno;
}

void engine_counters_leave(struct timers *timers) {
    if (timers->hardware && timers->hardware->wanted) {
        stop_counting(timers->hardware);
        papi.unregister_thread();
    }
    free(timers->hardware);
    timers->hardware = NULL;
}

/* The event sets are the parent's. */
void engine_forget_counters(struct timers *timers) {
    if (!timers || !timers->hardware) return;
    timers->hardware->counted = 0;
    timers->hardware->set = PAPI_NULL;
}
