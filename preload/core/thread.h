/* What the tracer keeps for each thread. A finished thread's state passes to the next new one, and
 * is never freed. */
#pragma once

#include "preload/output/ring.h"
#include "preload/stack/stack.h"
#include "timers/clock.h"

enum { THREAD_FUNCTIONS = 512, THREAD_SITES = 2048, THREAD_POLL_LOOPS = 8, THREAD_NAME_SIZE = 16 };

/* The collector reads it, but it has only one writer and so needs no atomic addition. */
typedef _Atomic uint64_t counter;

static inline void counter_add(counter *value, uint64_t amount) {
    RELAXED_STORE(*value, RELAXED_LOAD(*value) + amount);
}

struct thread {
    struct thread *next;    /* in the list of all states; constant */
    bool in_use;            /* under tracer.tables */
    atomic_bool is_own;     /* the thread is the tracer's */
    uint32_t id;            /* 0 until thread_id() */
    _Atomic pid_t tid;      /* set with the id, under tracer.tables */
    _Atomic uint8_t inside; /* the enum thread_owner whose traced call it is in, or 0 */
    char name[THREAD_NAME_SIZE];
    int *errno_at;
    struct stack_state stack;
    uint64_t calls;
    uint64_t last_work_ticks; /* the return of its last enqueue or wait */

    /* What the tracer has cost this thread. The usual work is timed on a sample of the calls. Rare
     * and long work, which a sample would miss, is timed whenever it happens, as a span. */
    counter sampled_cost_ticks, span_cost_ticks;
    counter events_ns, flags_ns; /* as in a checkpoint, and from that sample unless budgeted */

    /* The outermost blocking call that it is in, and the innermost of a callback within that. */
    struct blocked_call {
        counter call; /* function << 32 | stack, or 0 for none */
        counter enter_ticks;
        _Atomic uint32_t thread;
        /* Calls within it have their frames below this. One that has not shows that the thread has
         * left it, perhaps by an exception or longjmp(). */
        uintptr_t floor;
    } blocked[2];
    struct poll_loop {
        const void *object;
        uint64_t enter_ticks, queries;
    } poll_loops[THREAD_POLL_LOOPS]; /* see call_note_poll() */
    struct command_rate {
        uint64_t random, last_ticks, commands;
        double interval_ticks, always_timed_share;
    } rate; /* see sampling.c */
    struct function_counters {
        counter count, errors, ticks;
    } functions[THREAD_FUNCTIONS];         /* by function id */
    struct site *last_sites[THREAD_SITES]; /* by stack */

    struct ring ring;
};

struct this_thread {
    struct thread *state;
    bool in_tracer; /* the tracer's own code is executing, so it may hold a lock */
    uint8_t owner;  /* an enum thread_owner */
    uint8_t starts; /* the same, of the threads that it starts; 0 leaves that to `inside` */
};

INTERNAL THREAD_LOCAL struct this_thread this_thread;

/* Returns the previous value. */
static inline bool set_in_tracer(bool in_tracer) {
    /* A signal handler on this thread reads the flag in call_begin(), and must see it in step with
     * the code around it. */
    atomic_signal_fence(memory_order_seq_cst);
    bool previous = this_thread.in_tracer;
    this_thread.in_tracer = in_tracer;
    atomic_signal_fence(memory_order_seq_cst);
    return previous;
}

static inline void restore_in_tracer(const bool *saved) {
    set_in_tracer(*saved);
}

/* For code that can be reached from outside a traced call. Holds until the end of the block. */
#define ENTER_TRACER                                                                               \
    PRESERVE_ERRNO;                                                                                \
    AT_END_OF_BLOCK(restore_in_tracer) bool was_in_tracer = set_in_tracer(true)

/* A state that belongs to no thread yet, or NULL when out of memory. */
struct thread *threads_take_state(void);

struct thread *thread_attach(void);

/* The first step of a thread of the tracer's that has a state. */
void thread_become_own(const char *name);

/* The calling thread's state, or NULL when out of memory. Needs process_prepare(). Keeps errno. */
static inline struct thread *thread_self(void) {
    return this_thread.state ? this_thread.state : thread_attach();
}

/* Defines the calling thread, or defines it again if its name has changed. */
void thread_define(struct thread *thread);

static inline uint32_t thread_id(struct thread *thread) {
    if (!thread->id) thread_define(thread);
    return thread->id;
}

/* The sampler's hold on the id of another thread, which that takes too if it makes a traced call.
 */
struct thread_claim {
    struct thread_claim *next;
    pid_t tid;
    uint32_t id;
};

/* Sets the id and returns it. Defines nothing. */
uint32_t thread_claim(struct thread_claim *claim);
void thread_unclaim(struct thread_claim *claim);

/* Whether another thread is within a traced call just now. */
bool thread_is_in_call(pid_t tid);

/* A clock in ticks that leaves out the thread's spans, so that no cost is counted twice. */
static inline uint64_t thread_cost_clock(const struct thread *thread) {
    return clock_ticks() - RELAXED_LOAD(thread->span_cost_ticks);
}

/* `start` is from thread_cost_clock(). Returns the span's ticks. */
static inline uint64_t thread_add_cost_span(struct thread *thread, uint64_t start) {
    int64_t ticks = (int64_t)(thread_cost_clock(thread) - start);
    if (ticks <= 0) return 0;
    counter_add(&thread->span_cost_ticks, (uint64_t)ticks);
    return (uint64_t)ticks;
}

/* All states, in use or not. Any thread may walk the list: new_state() publishes each here. */
INTERNAL struct thread *_Atomic threads;

/* The collector sleeps on this in collector_main(). thread_commit() and request_flush() wake it. */
INTERNAL struct futex collector_wakeup;

/* Empties every thread's ring. For the holder of the stream's lock. */
void threads_drain(void);

struct ring_slot *thread_reserve_in_full_ring(struct thread *thread);

/* The slot for the calling thread's next record, which must be filled in and committed before
 * another is reserved. Waits while the ring is full. Both may change errno. */
static inline struct ring_slot *thread_reserve(struct thread *thread) {
    struct ring_slot *slot = ring_reserve(&thread->ring);
    return slot ? slot : thread_reserve_in_full_ring(thread);
}

static inline void thread_commit(struct thread *thread) {
    if (ring_commit(&thread->ring)) futex_wake(&collector_wakeup);
}

/* Both steps, from inside or outside the tracer. Does nothing for NULL. Keeps errno. */
void thread_emit(struct thread *thread, const struct ring_slot *slot);

void threads_prepare(void);
void threads_after_fork(void);
