#include "timers/threads.h"

#include "timers/figures.h"
#include "timers/lock.h"
#include "timers/messages.h"
#include "timers/visits.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

extern int omp_get_thread_num(void) __attribute__((weak));

static pthread_key_t exit_key;
static bool have_exit_key, no_fast_path;

/* ---- A thread's exit, and fork ---- */

void engine_end_all(void) {
    struct timers *timers = engine_self ? engine_enter() : NULL;
    if (!timers) return;
    while (timers->current->parent) visit_stop(timers);
    engine_clear_expected_ends(timers);
    visit_update_fast_path(timers);
}

static void thread_exit(void *argument) {
    struct timers *timers = argument;
    engine_end_all();
    engine_tools_thread_exit(timers);
    engine_self = NULL;
    engine_lock();
    timers->in_use = timers->is_main;
    timers->uncollected = GET(timers->trace_thread) != 0;
    engine_unlock();
}

static void number_threads(void) {
    int spare = 1;
    for (struct timers *timers = engine_threads; timers; timers = timers->next)
        if (timers->omp_number >= spare) spare = timers->omp_number + 1;
    for (struct timers *timers = engine_threads; timers; timers = timers->next)
        timers->number = timers->is_main ? 0 : timers->omp_number ?: spare++;
}

/* The other threads do not exist in the child, so their open visits are dropped. Their timers may
 * be half updated, and are not used again. */
void engine_threads_after_fork(void) {
    for (struct timers *timers = engine_threads; timers; timers = timers->next) {
        timers->is_main = timers == engine_self;
        if (timers->is_main) continue;
        for (struct node *node = timers->root.next; node; node = node->next) {
            node->level = 0;
            node->total.since = node->self.since = 0;
        }
    }
    number_threads();
}

/* ---- A thread's first call ---- */

/* Runs at the first region and not at load, so that a program without regions loads no PAPI, and
 * one with regions can set these variables itself. */
static void start_process(void) {
    clock_start();
    /* Valgrind would report the fast path's reads past the end of a name. */
    const char *preloaded = getenv("LD_PRELOAD");
    no_fast_path = !clock_has_fast_ticks() || (preloaded && strstr(preloaded, "vgpreload"));
    have_exit_key = pthread_key_create(&exit_key, thread_exit) == 0;
    engine_tools_read_environment();
}

/* Reuse keeps memory bounded in a program that makes a thread for each task. Timers that the tracer
 * has yet to collect are skipped, up to a limit, because it would credit their figures to the new
 * thread. */
static struct timers *reusable_timers(void) {
    enum { MAX_UNCOLLECTED = 64 };
    int uncollected = 0;
    for (struct timers *timers = engine_threads; timers; timers = timers->next) {
        if (timers->in_use) continue;
        if (!timers->uncollected || ++uncollected == MAX_UNCOLLECTED) return timers;
    }
    return NULL;
}

static struct timers *start_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_process);
    int omp_number = omp_get_thread_num ? omp_get_thread_num() : 0;
    bool is_main = gettid() == getpid();
    engine_lock();
    struct timers *timers = (is_main ? NULL : reusable_timers()) ?: engine_new_timers();
    if (timers) {
        for (struct timers *other = engine_threads; other; other = other->next)
            if (other != timers && other->omp_number == omp_number) omp_number = 0;
        timers->omp_number = omp_number;
        timers->is_main = is_main;
        timers->in_use = true;
        timers->no_fast_path = no_fast_path;
        timers->prefix = NULL;
        timers->fast_version = timers->version = 0;
        number_threads();
    }
    engine_unlock();
    if (timers && have_exit_key) pthread_setspecific(exit_key, timers);
    return engine_self = timers;
}

/* ---- Following the settings ---- */

static struct string prefix_text(const struct clprof_name *prefix) {
    return prefix ? engine_name_text(prefix) : (struct string){"", 0};
}

struct string engine_full_name(struct timers *timers, struct string base) {
    enum { PARTS = 4 };
    struct string parts[PARTS] = {prefix_text(timers->settings.prefix), prefix_text(timers->prefix),
                                  base, engine_text(timers->suffix)};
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

static void update_affix(struct timers *timers) {
    const int *values = timers->settings.values;
    memset(timers->suffix, 0, sizeof timers->suffix);
    if (values[ENGINE_DETAIL_SUFFIX] && values[ENGINE_DETAIL] >= 0 && values[ENGINE_DETAIL] <= 99)
        snprintf(timers->suffix, sizeof timers->suffix, "_%02d", values[ENGINE_DETAIL]);
    timers->affix = NULL;
    if (!timers->settings.prefix && !timers->prefix && !timers->suffix[0]) return;
    /* A zero byte in the name's place tells where the prefixes end and the suffix starts. */
    struct string text = engine_full_name(timers, (struct string){"", 1});
    if (text.data) timers->affix = engine_intern(text);
    if (!timers->affix) engine_out_of_memory();
}

static void copy_settings(struct timers *timers) {
    struct settings *copy = &timers->settings;
    const int *values = copy->values;
    engine_lock();
    timers->version = engine_version;
    if (copy->resets != engine_settings.resets ||
        copy->pause_changes != engine_settings.pause_changes)
        engine_flush_recent(timers);
    /* The fast path does not check the depth. It relies on this: only a begin within the limit is
     * remembered for it. */
    if (values[ENGINE_DEPTH_LIMIT] > engine_settings.values[ENGINE_DEPTH_LIMIT])
        engine_clear_predictions(timers);
    *copy = engine_settings;
    engine_unlock();

    bool enabled = !values[ENGINE_DISABLED] && values[ENGINE_DETAIL] <= values[ENGINE_DETAIL_LIMIT];
    timers->depth_limit = enabled ? values[ENGINE_DEPTH_LIMIT] : 0;
    const struct engine_tracer *tracer = engine_tracer;
    uint32_t trace_thread = tracer ? tracer->thread() : 0;
    PUT(timers->trace_thread, trace_thread);
    timers->traced = trace_thread && !engine_is_paused(copy);
    update_affix(timers);
    visit_update_fast_path(timers);
}

struct timers *engine_synchronize(void) {
    int saved_errno = errno;
    struct timers *timers = engine_self ?: start_thread();
    if (timers) copy_settings(timers);
    errno = saved_errno;
    return timers;
}

void engine_set_thread_prefix(const char *prefix, size_t size) {
    struct timers *timers = engine_enter();
    const struct clprof_name *name = size ? engine_intern((struct string){prefix, size}) : NULL;
    if (!timers || (size && !name)) engine_out_of_memory();
    if (!timers) return;
    timers->prefix = name;
    update_affix(timers);
}
