#include "preload/core/thread.h"

#include "preload/base/definitions.h"
#include "preload/base/sanitizers.h"
#include "preload/output/stream.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { DRAIN_LOCK_TIMEOUT_NS = 20000 };

THREAD_LOCAL struct this_thread this_thread;
struct thread *_Atomic threads;
struct futex collector_wakeup;

static pthread_key_t exit_key;
static bool has_exit_key;

static struct thread_claim *claims; /* under tracer.tables */

static const struct thread *state_with(pid_t tid) {
    const struct thread *thread = threads;
    while (thread && RELAXED_LOAD(thread->tid) != tid) thread = thread->next;
    return thread;
}

uint32_t thread_claim(struct thread_claim *claim) {
    lock_acquire(&tracer.tables);
    const struct thread *thread = state_with(claim->tid);
    claim->id = thread ? thread->id : definitions_new_id(RECORD_THREAD);
    if (claim->id) {
        claim->next = claims;
        claims = claim;
    }
    lock_release(&tracer.tables);
    return claim->id;
}

void thread_unclaim(struct thread_claim *claim) {
    if (!claim->id) return;
    lock_acquire(&tracer.tables);
    struct thread_claim **link = &claims;
    while (*link != claim) link = &(*link)->next;
    *link = claim->next;
    lock_release(&tracer.tables);
}

bool thread_is_in_call(pid_t tid) {
    const struct thread *thread = state_with(tid);
    /* A call in a callback clears `inside`, although the one around it goes on. */
    return thread && (RELAXED_LOAD(thread->inside) || RELAXED_LOAD(thread->blocked[0].call));
}

static bool take_id(struct thread *thread, pid_t tid) {
    lock_acquire(&tracer.tables);
    const struct thread_claim *claim = claims;
    while (claim && claim->tid != tid) claim = claim->next;
    thread->id = claim ? claim->id : definitions_new_id(RECORD_THREAD);
    if (thread->id) thread->tid = tid;
    lock_release(&tracer.tables);
    return thread->id;
}

void thread_define(struct thread *thread) {
    char name[THREAD_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    if (thread->id && strcmp(name, thread->name) == 0) return;
    memcpy(thread->name, name, sizeof name);
    pid_t tid = gettid();
    if (!thread->id && !take_id(thread, tid)) return;
    definitions_add(&(struct record){
        .kind = RECORD_THREAD,
        .thread = {thread->id, tid, tid == getpid(), string_of(name), this_thread.owner}});
}

/* What the thread left in its ring carries its id, so the state can be reused at once. */
static void detach(void *state) {
    struct thread *thread = state;
    if (thread != this_thread.state) return; /* it is from before a fork */
    set_in_tracer(true);
    if (thread->id) thread_define(thread);
    thread->blocked[0].call = thread->blocked[1].call = 0;
    memset(thread->poll_loops, 0, sizeof thread->poll_loops);
    this_thread.state = NULL;
    lock_acquire(&tracer.tables);
    thread->id = 0;
    thread->tid = 0;
    thread->inside = 0;
    thread->in_use = false;
    lock_release(&tracer.tables);
    set_in_tracer(false);
}

void threads_prepare(void) {
    has_exit_key = pthread_key_create(&exit_key, detach) == 0;
}

/* It is mapped, so that only the pages that a thread really uses take memory. */
static struct thread *new_state(void) {
    struct thread *thread =
        mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thread == MAP_FAILED) return NULL;
    sanitizers_add_root(thread, offsetof(struct thread, functions));
    thread->next = threads;
    threads = thread;
    return thread;
}

struct thread *threads_take_state(void) {
    lock_acquire(&tracer.tables);
    struct thread *thread = threads;
    while (thread && thread->in_use) thread = thread->next;
    if (!thread) thread = new_state();
    if (thread) thread->in_use = true;
    lock_release(&tracer.tables);
    return thread;
}

struct thread *thread_attach(void) {
    ENTER_TRACER;
    struct thread *thread = threads_take_state();
    if (!thread) return NULL;
    thread->errno_at = &errno;
    thread->calls = 0;
    thread->is_own = false;
    stack_attach(&thread->stack);
    if (has_exit_key) pthread_setspecific(exit_key, thread);
    return this_thread.state = thread;
}

void thread_become_own(const char *name) {
    pthread_setname_np(pthread_self(), name);
    set_in_tracer(true);
    /* This takes a lock, which might never be released at exit. */
    struct thread *thread = thread_self();
    if (thread) thread->is_own = true;
}

void threads_drain(void) {
    for (struct thread *thread = threads; thread; thread = thread->next)
        stream_drain(&thread->ring);
}

/* The thread drains the rings itself, and so depends on no other.
 * Signals are blocked meanwhile, because a handler that ends the process needs the stream. */
struct ring_slot *thread_reserve_in_full_ring(struct thread *thread) {
    sigset_t all, before;
    sigfillset(&all);
    uint64_t start = thread_cost_clock(thread);
    struct ring_slot *slot;
    while (!(slot = ring_reserve(&thread->ring))) {
        pthread_sigmask(SIG_SETMASK, &all, &before);
        if (stream_lock(DRAIN_LOCK_TIMEOUT_NS)) {
            threads_drain();
            stream_unlock();
        }
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    thread_add_cost_span(thread, start);
    return slot;
}

void thread_emit(struct thread *thread, const struct ring_slot *slot) {
    if (!thread || !tracer.started || tracer.off) return;
    ENTER_TRACER;
    *thread_reserve(thread) = *slot;
    thread_commit(thread);
}

/* The old states stay mapped, since fork() may have been called below a call that uses one. */
void threads_after_fork(void) {
    if (this_thread.state) stack_attach(&this_thread.state->stack);
    threads = NULL;
    claims = NULL;
    this_thread.owner = this_thread.starts = OWNER_PROGRAM;
    this_thread.state = NULL;
}
