#include "preload/host/births.h"

#include "preload/core/thread.h"

#include <dlfcn.h>
#include <unistd.h>

enum { FREE = 0, NOT_YET_RUNNING = -1 };

/* They are static, because a new thread passes here before a sanitizer has set it up. */
static struct birth {
    _Atomic pid_t tid; /* its store in begin() publishes the owner to births_take() */
    enum thread_owner owner;
    void *(*routine)(void *), *argument;
} births[1024];

static atomic_bool has_news;

__attribute__((no_sanitize("address", "thread"))) static void *begin(void *data) {
    struct birth *birth = data;
    void *(*routine)(void *) = birth->routine, *argument = birth->argument;
    this_thread.owner = this_thread.starts = (uint8_t)birth->owner;
    birth->tid = gettid();
    has_news = true;
    return routine(argument);
}

/* NULL for a thread of the program's, or one that nobody needs to tell apart. */
static struct birth *new_birth(void) {
    const struct thread *parent = this_thread.state;
    enum thread_owner owner = this_thread.starts ?: parent ? RELAXED_LOAD(parent->inside) : 0;
    if (!owner || !tracer.settings.host_rate || this_thread.in_tracer) return NULL;
    for (struct birth *birth = births; birth < births + LENGTH(births); birth++) {
        pid_t unused = FREE;
        if (!atomic_compare_exchange_strong(&birth->tid, &unused, NOT_YET_RUNNING)) continue;
        birth->owner = owner;
        return birth;
    }
    return NULL;
}

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static create_function *_Atomic next;

/* Not only on first use, which may be below a lock that another thread's dlopen() waits for. */
__attribute__((constructor)) static void find_next(void) {
    PRESERVE_ERRNO;
    next = (create_function *)dlsym(RTLD_NEXT, "pthread_create");
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument) {
    if (!next) find_next();
    struct birth *birth = new_birth();
    if (!birth) return next(thread, attributes, routine, argument);
    birth->routine = routine;
    birth->argument = argument;
    int error = next(thread, attributes, begin, birth);
    if (error) birth->tid = FREE;
    return error;
}

void births_take(void (*report)(pid_t tid, enum thread_owner owner)) {
    if (!atomic_exchange(&has_news, false)) return;
    for (struct birth *birth = births; birth < births + LENGTH(births); birth++) {
        pid_t tid = birth->tid;
        if (tid <= FREE) continue;
        report(tid, birth->owner);
        birth->tid = FREE;
    }
}

void births_after_fork(void) {
    memset(births, 0, sizeof births);
}
