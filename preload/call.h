/* The steps of one intercepted call. They keep errno as the program and the library left it:
 *
 *     struct call call = {.caller = CALLER};
 *     if (!call_begin(&call)) return real(...);
 *     call_locate(&call, function_id, OP_MPI);    // takes the stack and the region
 *     call_forward_blocking(&call);               // or call_forward()
 *     result = real(...);
 *     call_returned(&call);
 *     call.site.communicator = ...;               // arguments are looked at only after success
 *     call_record(&call, 0, result, 0);
 *     call_end(&call);
 *
 * Calls may nest between call_forward() and call_returned(), as they do in callbacks. */
#ifndef CLPROF_PRELOAD_CALL_H
#define CLPROF_PRELOAD_CALL_H

#include "preload/cost.h"
#include "preload/gate.h"
#include "preload/site.h"
#include "preload/stack/stack.h"

/* Only `caller` needs a value beforehand. */
struct call {
    struct caller caller;
    struct thread *thread;
    int saved_errno;
    bool recorded;       /* false while tracing is paused: call_record() then does nothing */
    uint8_t cost_weight; /* the number of calls that this one's overhead stands for */
    uint64_t cost_start, enter_ticks, return_ticks;
    struct site_key site;
};

/* call_begin(), for a call that may be a command. */
static inline bool call_begin_as(struct call *call, bool command) {
    struct thread *thread = local.inside ? NULL : thread_self();
    if (!thread) {
        tracer_lose(); /* from a signal handler that interrupted the tracer, or out of memory */
        return false;
    }
    if (atomic_load_explicit(&tracer.off, memory_order_relaxed)) return false;
    tracer_set_inside(true);
    call->thread = thread;
    call->saved_errno = *thread->errno_at;
    call->cost_weight = cost_weight(thread->calls++);
    call->cost_start = call->cost_weight ? cost_clock(thread) : 0;
    call->recorded = gate_is_open(command);
    return true;
}

/* False when the call must be forwarded untouched, with no other step. */
static inline bool call_begin(struct call *call) {
    return call_begin_as(call, false);
}

/* Starts the site: `function` is from define_function(). Also starts the trace. */
void call_locate(struct call *call, uint32_t function, enum op op);

static inline void call_forward(struct call *call) {
    *call->thread->errno_at = call->saved_errno;
    tracer_set_inside(false);
    call->enter_ticks = clock_ticks();
}

/* Also lets the trace of a hung program show this call. Needs call_locate(). */
static inline void call_forward_blocking(struct call *call) {
    struct thread *thread = call->thread;
    atomic_store_explicit(&thread->blocked.thread, thread_id(thread), memory_order_relaxed);
    call_forward(call);
    if (!call->recorded) return;
    counter_set(&thread->blocked.enter_ticks, call->enter_ticks);
    /* Publishes the two stores above. Pairs with the acquire in the collector's snapshot. */
    atomic_store_explicit(&thread->blocked.what,
                          (uint64_t)call->site.function << 32 | call->site.stack,
                          memory_order_release);
}

static inline void call_returned(struct call *call) {
    call->return_ticks = clock_ticks();
    tracer_set_inside(true);
    call->saved_errno = *call->thread->errno_at;
    counter_set(&call->thread->blocked.what, 0);
}

/* Writes a CALL record; the arguments are its fields. */
void call_record(struct call *call, uint32_t queue, int32_t error, uint64_t value);

void call_add_cost(const struct call *call);

static inline void call_end(struct call *call) {
    if (call->cost_weight) call_add_cost(call);
    *call->thread->errno_at = call->saved_errno;
    tracer_set_inside(false);
}

#endif
