#include "timers/threads.h"

#include "timers/counters.h"
#include "timers/environment.h"
#include "timers/lock.h"
#include "timers/messages.h"
#include "timers/plain.h"
#include "timers/snapshot.h"
#include "timers/tree.h"
#include "timers/visits.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

extern int omp_get_thread_num(void) __attribute__((weak));

struct timers *_Atomic engine_threads;
_Thread_local struct timers *engine_self __attribute__((tls_model("initial-exec")));

static pthread_key_t thread_key;
static bool have_thread_key, may_be_plain;

/* ---- Arriving and leaving ---- */

static void number_threads(void) {
    int spare = 1;
    for (struct timers *timers = engine_threads; timers; timers = timers->next)
        if (timers->omp_number >= spare) spare = timers->omp_number + 1;
    for (struct timers *timers = engine_threads; timers; timers = timers->next)
        timers->number = timers->is_main ? 0 : timers->omp_number ? timers->omp_number : spare++;
}

/* The other threads do not exist in the child, so their open visits are dropped. Their timers may
 * be half updated, and are not used again. */
void engine_forget_threads(void) {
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
}

static void leave(void *argument) {
    struct timers *timers = argument;
    engine_end_all();
    engine_counters_leave(timers);
    timers->knows_likwid = false;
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
    engine_read_environment();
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
    pthread_once(&once, start);
    int omp_number = omp_get_thread_num ? omp_get_thread_num() : 0;
    engine_lock();
    struct timers *timers = take_timers(gettid() == getpid());
    if (timers) {
        timers->in_use = true;
        for (struct timers *other = engine_threads; other; other = other->next)
            if (other != timers && other->omp_number == omp_number) omp_number = 0;
        timers->omp_number = omp_number;
        number_threads();
        timers->prefix = NULL;
        timers->plain_version = timers->synced_version = 0;
    }
    engine_unlock();
    if (timers && have_thread_key) pthread_setspecific(thread_key, timers);
    return engine_self = timers;
}

/* ---- Following the settings ---- */

static struct string prefix_text(const struct clprof_name *prefix) {
    return prefix ? engine_name_text(prefix) : (struct string){"", 0};
}

struct string engine_full_name(struct timers *timers, struct string bare) {
    enum { PARTS = 4 };
    struct string parts[PARTS] = {prefix_text(timers->settings.prefix), prefix_text(timers->prefix),
                                  bare, engine_text(timers->suffix)};
    size_t size = 0;
    for (int i = 0; i < PARTS; i++) size += parts[i].size;
    if (size >= timers->full_name_capacity) {
        char *grown = realloc(timers->full_name, 2 * size + 1);
        if (!grown) return (struct string){NULL, size};
        timers->full_name = grown;
        timers->full_name_capacity = 2 * size + 1;
    }
    char *end = timers->full_name;
    for (int i = 0; i < PARTS; i++) end = mempcpy(end, parts[i].data, parts[i].size);
    return (struct string){timers->full_name, size};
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
    if (!timers->settings.prefix && !timers->prefix && !timers->suffix[0]) return;
    /* A zero byte in the name's place tells where the prefixes end and the suffix starts. */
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
    engine_unlock();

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

void engine_set_thread_prefix(const char *prefix, size_t size) {
    struct timers *timers = engine_enter();
    const struct clprof_name *name = size ? engine_intern(prefix, size) : NULL;
    if (!timers || (size && !name)) engine_out_of_memory();
    if (!timers) return;
    timers->prefix = name;
    update_affix(timers);
}
