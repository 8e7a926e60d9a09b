/* The settings of the process, and the life of each thread's timers. */
#include "timers/plain.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern int omp_get_thread_num(void) __attribute__((weak));

_Atomic uint64_t engine_version = 1;
struct settings engine_settings = {
    .values = {[ENGINE_DEPTH_LIMIT] = INT_MAX, [ENGINE_DETAIL_LIMIT] = INT_MAX}};
struct timers *_Atomic engine_threads;
const struct engine_tracer *_Atomic engine_tracer;
_Thread_local struct timers *engine_self __attribute__((tls_model("initial-exec")));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_key;
static bool have_thread_key, may_be_plain;
static struct text process_prefix;

static void before_fork(void) {
    pthread_mutex_lock(&lock);
}

void engine_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static void number_threads(void) {
    int spare = 1;
    for (struct timers *timers = engine_threads; timers; timers = timers->next)
        if (timers->omp_number >= spare) spare = timers->omp_number + 1;
    for (struct timers *timers = engine_threads; timers; timers = timers->next)
        timers->number = timers->is_main ? 0 : timers->omp_number ? timers->omp_number : spare++;
}

/* The other threads do not exist in the child, so their regions stop here. Their timers may be half
 * updated, and are not used again. */
static void in_child(void) {
    for (struct timers *timers = engine_threads; timers; timers = timers->next) {
        if (timers == engine_self) continue;
        timers->is_main = false;
        for (struct node *node = timers->root.next; node; node = node->next) {
            node->level = 0;
            node->total.since = node->self.since = 0;
        }
    }
    if (engine_self) engine_self->is_main = true;
    number_threads();
    engine_forget_counters(engine_self);
    engine_forget_events();
    engine_unlock();
}

static void leave(void *argument) {
    struct timers *timers = argument;
    engine_end_all();
    engine_counters_leave(timers);
    engine_self = NULL;
    engine_lock();
    timers->in_use = timers->is_main;
    timers->uncollected = GET(timers->trace_thread) != 0;
    engine_unlock();
}

static void start(void) {
    clock_start();
    /* Valgrind would report the plain path's reads past the end of a name. */
    const char *preloaded = getenv("LD_PRELOAD");
    may_be_plain = plain_clock_works() && !(preloaded && strstr(preloaded, "vgpreload"));
    have_thread_key = pthread_key_create(&thread_key, leave) == 0;
    pthread_atfork(before_fork, engine_unlock, in_child);
}

void engine_lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    pthread_mutex_lock(&lock);
}

/* Reuse keeps memory bounded in a program that makes a thread for each task. Timers whose figures
 * the tracer has yet to collect are passed over, up to a point, since it would give them to the new
 * thread. */
static struct timers *take_timers(bool is_main) {
    enum { MAX_UNCOLLECTED = 64 };
    struct timers *_Atomic *link = &engine_threads;
    for (int uncollected = 0; *link; link = &(*link)->next) {
        struct timers *idle = *link;
        if (is_main || idle->in_use) continue;
        if (!idle->uncollected || ++uncollected == MAX_UNCOLLECTED) return idle;
    }
    struct timers *timers = aligned_alloc(_Alignof(struct timers), sizeof *timers);
    if (!timers) return NULL;
    memset(timers, 0, sizeof *timers);
    timers->current = timers->last = &timers->root;
    timers->guess = &timers->root.first;
    timers->hints = &timers->first_hint;
    timers->root.rest = &timers->root_rest;
    timers->is_main = is_main;
    timers->settings = engine_settings;
    *link = timers;
    return timers;
}

static struct timers *arrive(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, engine_counters_from_environment);
    int omp_number = omp_get_thread_num ? omp_get_thread_num() : 0;
    engine_lock();
    struct timers *timers = take_timers(gettid() == getpid());
    if (timers) {
        timers->in_use = true;
        for (struct timers *other = engine_threads; other; other = other->next)
            if (other != timers && other->omp_number == omp_number) omp_number = 0;
        timers->omp_number = omp_number;
        number_threads();
        timers->prefix.size = timers->plain_version = timers->synced_version = 0;
    }
    engine_unlock();
    if (timers && have_thread_key) pthread_setspecific(thread_key, timers);
    return engine_self = timers;
}

void engine_update_plain(struct timers *timers) {
    const struct settings *settings = &timers->settings;
    const int *values = settings->values;
    bool plain = may_be_plain && !timers->unusual && !timers->ignored && !values[ENGINE_DISABLED] &&
                 values[ENGINE_DETAIL] <= values[ENGINE_DETAIL_LIMIT] && !settings->counter_count &&
                 !settings->markers;
    timers->plain_version = plain ? timers->synced_version : 0;
}

static void update_affix(struct timers *timers) {
    const int *values = timers->settings.values;
    memset(timers->suffix, 0, sizeof timers->suffix);
    if (values[ENGINE_DETAIL_SUFFIX] && values[ENGINE_DETAIL] >= 0 && values[ENGINE_DETAIL] <= 99)
        snprintf(timers->suffix, sizeof timers->suffix, "_%02d", values[ENGINE_DETAIL]);
    timers->affix = NULL;
    if (!timers->process_prefix.size && !timers->prefix.size && !timers->suffix[0]) return;
    /* The mark tells where the prefixes end and the suffix starts. */
    struct string text = engine_full_name(timers, (struct string){"", 1});
    if (text.data) timers->affix = engine_intern(text.data, text.size);
    if (!timers->affix) engine_out_of_memory();
}

static void synchronize(struct timers *timers) {
    engine_lock();
    timers->synced_version = engine_version;
    if (timers->settings.resets != engine_settings.resets ||
        timers->settings.pauses != engine_settings.pauses)
        engine_settle_extremes(timers);
    /* The plain path does not check the depth: only a begin within the limit leaves a guess
     * or a hint. */
    if (timers->settings.values[ENGINE_DEPTH_LIMIT] > engine_settings.values[ENGINE_DEPTH_LIMIT])
        engine_forget_guesses(timers);
    timers->settings = engine_settings;
    timers->process_prefix.size = 0;
    bool copied = engine_append(&timers->process_prefix, process_prefix.data, process_prefix.size);
    engine_unlock();
    if (!copied) engine_out_of_memory();

    const struct engine_tracer *tracer = engine_tracer;
    uint32_t trace_thread = tracer ? tracer->thread() : 0;
    PUT(timers->trace_thread, trace_thread);
    timers->traced = trace_thread && timers->settings.pauses % 2 == 0;
    update_affix(timers);
    engine_update_plain(timers);
}

struct timers *engine_enter(void) {
    struct timers *timers = engine_self;
    if (timers && timers->synced_version == GET(engine_version)) return timers;
    int saved_errno = errno;
    if (!timers) timers = arrive();
    if (timers) synchronize(timers);
    errno = saved_errno;
    return timers;
}

static int change_setting(enum engine_setting setting, bool relative, int64_t value) {
    engine_lock();
    int *stored = &engine_settings.values[setting];
    if (relative) value += *stored;
    int lowest = setting == ENGINE_DISABLED ? 0 : INT_MIN;
    int result = value < lowest ? lowest : value > INT_MAX ? INT_MAX : (int)value;
    if (result != *stored) engine_version++;
    *stored = result;
    engine_unlock();
    return result;
}

void engine_set(enum engine_setting setting, int value) {
    change_setting(setting, false, value);
}

int engine_adjust(enum engine_setting setting, int change) {
    return change_setting(setting, true, change);
}

void engine_set_prefix(const char *prefix, size_t size) {
    engine_lock();
    process_prefix.size = 0;
    bool copied = engine_append(&process_prefix, prefix, size);
    engine_version++;
    engine_unlock();
    if (!copied) engine_out_of_memory();
}

void engine_set_thread_prefix(const char *prefix, size_t size) {
    struct timers *timers = engine_enter();
    if (timers) timers->prefix.size = 0;
    if (!timers || !engine_append(&timers->prefix, prefix, size)) engine_out_of_memory();
    if (timers) update_affix(timers);
}
