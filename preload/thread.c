#include "preload/thread.h"

#include "preload/cost.h"
#include "preload/definitions.h"
#include "preload/output/stream.h"
#include "preload/sanitizers.h"
#include "preload/stack/stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROOM_PATIENCE_NS = 20000 };

__thread struct thread_local local __attribute__((tls_model("initial-exec")));

static struct thread *_Atomic states;
static pthread_key_t exit_key;
static bool has_exit_key;

struct thread *threads_first(void) {
    return states;
}

void thread_define(struct thread *thread) {
    char name[THREAD_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    if (thread->id && strcmp(name, thread->name) == 0) return;
    memcpy(thread->name, name, sizeof name);
    if (!thread->id && !(thread->id = definitions_new_id(RECORD_THREAD))) return;
    uint32_t tid = (uint32_t)syscall(SYS_gettid);
    definitions_add(
        &(struct record){.kind = RECORD_THREAD,
                         .thread = {thread->id, tid, tid == (uint32_t)getpid(), string_of(name)}});
}

/* What the thread left in its ring carries its id, so the state can be reused at once. */
static void detach(void *state) {
    struct thread *thread = state;
    if (thread != local.thread) return; /* the state from before a fork */
    tracer_set_inside(true);
    if (thread->id) thread_define(thread);
    stack_leave_thread(thread);
    counter_set(&thread->blocked.what, 0);
    memset(thread->polls, 0, sizeof thread->polls);
    thread->id = 0;
    local.thread = NULL;
    lock_take(&tracer.tables);
    thread->in_use = false;
    lock_drop(&tracer.tables);
    tracer_set_inside(false);
}

void threads_prepare(void) {
    has_exit_key = pthread_key_create(&exit_key, detach) == 0;
}

/* Mapped, so that only the pages that a thread really uses take memory. */
static struct thread *new_state(void) {
    struct thread *thread =
        mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thread == MAP_FAILED) return NULL;
    sanitizers_add_root(thread, offsetof(struct thread, ring));
    thread->next = states;
    states = thread;
    return thread;
}

struct thread *threads_take_state(void) {
    lock_take(&tracer.tables);
    struct thread *thread = states;
    while (thread && thread->in_use) thread = thread->next;
    if (!thread) thread = new_state();
    if (thread) thread->in_use = true;
    lock_drop(&tracer.tables);
    return thread;
}

struct thread *thread_attach(void) {
    int saved_errno = errno;
    bool was_inside = local.inside;
    tracer_set_inside(true);
    tracer_prepare();
    struct thread *thread = threads_take_state();
    if (thread) {
        thread->errno_at = &errno;
        thread->calls = 0;
        local.thread = thread;
        if (has_exit_key) pthread_setspecific(exit_key, thread);
    }
    tracer_set_inside(was_inside);
    errno = saved_errno;
    return thread;
}

/* The thread empties the rings itself: the collector may be inside a driver that waits for it.
 * Signals are held back meanwhile, as a handler that ends the process needs the stream. */
struct event *thread_make_room(struct thread *thread) {
    sigset_t all, before;
    sigfillset(&all);
    uint64_t start = cost_clock(thread);
    struct event *event;
    while (!(event = ring_reserve(&thread->ring))) {
        pthread_sigmask(SIG_SETMASK, &all, &before);
        if (stream_lock(ROOM_PATIENCE_NS)) {
            stream_drain();
            stream_unlock();
        }
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    cost_end_span(thread, start);
    return event;
}

void thread_emit_on(struct thread *thread, const struct event *event) {
    if (!thread || !tracer.started || tracer.off) return;
    int saved_errno = errno;
    bool was_inside = local.inside;
    tracer_set_inside(true);
    *thread_reserve(thread) = *event;
    thread_commit(thread);
    tracer_set_inside(was_inside);
    errno = saved_errno;
}

/* The old states stay mapped: fork() may have been called below a call that still uses one. */
void threads_forget(void) {
    states = NULL;
    local.thread = NULL;
}
