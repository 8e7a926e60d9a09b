/* What the tracer keeps for each thread. A finished thread's state passes to the next new one, and
 * is never freed. */
#ifndef CLPROF_PRELOAD_THREAD_H
#define CLPROF_PRELOAD_THREAD_H

#include "preload/output/collector.h"
#include "preload/ring.h"
#include "preload/tracer.h"

enum { THREAD_FUNCTIONS = 160, THREAD_POLLS = 8, THREAD_NAME_SIZE = 16 };

/* Has one writer, so it needs no atomic addition, and the collector reads it. */
typedef _Atomic uint64_t counter;

static inline uint64_t counter_read(const counter *value) {
    return atomic_load_explicit(value, memory_order_relaxed);
}

static inline void counter_set(counter *value, uint64_t to) {
    atomic_store_explicit(value, to, memory_order_relaxed);
}

static inline void counter_add(counter *value, uint64_t amount) {
    counter_set(value, counter_read(value) + amount);
}

struct thread {
    struct thread *next; /* in the list of all states; constant */
    bool in_use;         /* under tracer.tables */
    uint32_t id;         /* 0 until thread_id() */
    char name[THREAD_NAME_SIZE];
    int *errno_at;
    struct walker *walker; /* preload/stack/ */
    void *python;          /* preload/python/ */

    uint64_t calls;
    struct {
        counter sampled_ticks, span_ticks;
    } cost; /* preload/cost.h */
    struct {
        counter what; /* function << 32 | stack, or 0 outside such a call */
        counter enter_ticks;
        _Atomic uint32_t thread;
    } blocked;
    struct poll_run {
        const void *event;
        uint64_t enter_ticks, queries;
    } polls[THREAD_POLLS];
    uint64_t worked_until_ticks; /* the return of the last enqueue or wait */
    struct pace {
        uint64_t random, last_ticks, commands;
        double interval_ticks, certain_share;
    } pace; /* preload/opencl/sampling.c */
    struct function_counters {
        counter count, errors, ticks;
    } functions[THREAD_FUNCTIONS];

    struct ring ring;
};

/* Static thread-local data comes out of every thread's stack, so this is all there is. */
struct thread_local {
    struct thread *thread;
    uint16_t token; /* see preload/opencl/route.h */
    bool inside;    /* the tracer's own code is running, so it may hold a lock */
};

INTERNAL __thread struct thread_local local __attribute__((tls_model("initial-exec")));

static inline void tracer_set_inside(bool inside) {
    /* A signal handler on this thread must see the flag in step with the code around it. */
    atomic_signal_fence(memory_order_seq_cst);
    local.inside = inside;
    atomic_signal_fence(memory_order_seq_cst);
}

/* A state that belongs to no thread yet; NULL when out of memory. */
struct thread *threads_take_state(void);

struct thread *thread_attach(void);

/* The calling thread's state; NULL when out of memory. Keeps errno. */
static inline struct thread *thread_self(void) {
    return local.thread ? local.thread : thread_attach();
}

/* Defines the calling thread, or defines it again if its name has changed. */
void thread_define(struct thread *thread);

static inline uint32_t thread_id(struct thread *thread) {
    if (!thread->id) thread_define(thread);
    return thread->id;
}

/* The first of all states, in use or not. Any thread may walk the list. */
struct thread *threads_first(void);

struct event *thread_make_room(struct thread *thread);

/* The slot for the calling thread's next event, which must be filled in whole and committed before
 * another is reserved. Waits while the ring is full. Both may change errno. */
static inline struct event *thread_reserve(struct thread *thread) {
    struct event *event = ring_reserve(&thread->ring);
    return event ? event : thread_make_room(thread);
}

static inline void thread_commit(struct thread *thread) {
    if (ring_commit(&thread->ring)) collector_wake();
}

/* Both steps, from inside or outside the tracer; nothing for NULL. Keeps errno. */
void thread_emit_on(struct thread *thread, const struct event *event);

static inline void thread_emit(const struct event *event) {
    thread_emit_on(thread_self(), event);
}

void threads_prepare(void);
void threads_forget(void); /* in a forked child */

#endif
