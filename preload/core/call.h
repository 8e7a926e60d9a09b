/* The steps of one intercepted call. They keep errno as the program and the library left it:
 *
 *     struct call call = {.caller = CALLER};
 *     if (!call_begin(&call, OP_WAIT)) return real(...);
 *     call_locate(&call, &function, OP_WAIT);     // takes the stack and the region
 *     call_forward_blocking(&call);               // or call_forward()
 *     result = real(...);
 *     call_returned(&call);
 *     call.site.communicator = ...;               // arguments are looked at only after success
 *     call_record(&call, 0, result, 0);
 *     call_end(&call);
 *
 * A call that needs no record of its own leaves out call_locate(), and has call_count() in place of
 * call_record(). Calls may nest between the forward and the return, as they do in callbacks. */
#pragma once

#include "format/inline.h"
#include "preload/base/definitions.h"
#include "preload/core/site.h"
#include "preload/core/thread.h"
#include "preload/core/window.h"

/* The tracer times its own work in a thread's first calls, and then in one of so many. A prime
 * seldom falls in step with the program's loops. */
enum { COST_FIRST_CALLS = 1024, COST_STRIDE = 127 };

/* Only `caller` needs a value beforehand. */
struct call {
    struct caller caller;
    struct thread *thread;
    int saved_errno;
    bool recorded;       /* false while recording is paused */
    uint8_t cost_weight; /* the number of calls that this one's overhead stands for, or 0 */
    uint64_t cost_start, enter_ticks, return_ticks;
    struct site_record site;
};

struct thread *call_first_on_thread(void);

/* Returns false when the call must be forwarded untouched, with no other step. */
ALWAYS_INLINE bool call_begin(struct call *call, enum op op) {
    struct thread *thread = this_thread.state;
    /* A call from inside the tracer comes from a signal handler that has interrupted it. */
    if (this_thread.in_tracer || (!thread && !(thread = call_first_on_thread()))) {
        tracer_count_loss();
        return false;
    }
    if (RELAXED_LOAD(tracer.off)) return false;
    set_in_tracer(true);
    RELAXED_STORE(thread->inside, op_is_mpi(op) ? OWNER_MPI : OWNER_DRIVER);
    call->thread = thread;
    call->saved_errno = *thread->errno_at;
    uint64_t earlier = thread->calls++;
    call->cost_weight = earlier < COST_FIRST_CALLS ? 1 : earlier % COST_STRIDE ? 0 : COST_STRIDE;
    call->cost_start = call->cost_weight ? thread_cost_clock(thread) : 0;
    call->recorded = window_is_open(op_is_command(op));
    return true;
}

/* Starts the call's site. The first such call of a process also starts the trace. */
void call_locate(struct call *call, struct function *function, enum op op);

ALWAYS_INLINE void call_forward(struct call *call) {
    *call->thread->errno_at = call->saved_errno;
    set_in_tracer(false);
    call->enter_ticks = clock_ticks();
}

/* Forgets the blocking calls that this one is not within. Returns whether any is left. */
ALWAYS_INLINE bool call_leave_blocked(const struct call *call) {
    struct blocked_call *blocked = call->thread->blocked;
    if (!RELAXED_LOAD(blocked[0].call)) return false;
    uintptr_t frame = (uintptr_t)call->caller.frame;
    bool within = frame < blocked[0].floor;
    if (!within) RELAXED_STORE(blocked[0].call, 0);
    if (!within || frame >= blocked[1].floor) RELAXED_STORE(blocked[1].call, 0);
    return within;
}

/* Also lets the trace of a hung program show this call. Needs call_locate(). */
ALWAYS_INLINE void call_forward_blocking(struct call *call) {
    struct blocked_call *blocked = &call->thread->blocked[call_leave_blocked(call)];
    RELAXED_STORE(blocked->thread, thread_id(call->thread));
    blocked->floor = (uintptr_t)call->caller.frame - sizeof *call;
    call_forward(call);
    if (!call->recorded) return;
    RELAXED_STORE(blocked->enter_ticks, call->enter_ticks);
    /* Publishes the thread and the time. Pairs with the acquire in add_blocked(). */
    atomic_store_explicit(&blocked->call, (uint64_t)call->site.function << 32 | call->site.stack,
                          memory_order_release);
}

ALWAYS_INLINE void call_returned(struct call *call) {
    call->return_ticks = clock_ticks();
    set_in_tracer(true);
    call->saved_errno = *call->thread->errno_at;
    call_leave_blocked(call);
}

/* As site_get(). Most stacks lead to the same site each time. */
ALWAYS_INLINE struct site *call_site(struct call *call,
                                     void (*describe)(struct site_record *record, void *context),
                                     void *context) {
    struct site **last = &call->thread->last_sites[call->site.stack % THREAD_SITES];
    if (!*last || !site_has_key(*last, &call->site))
        *last = site_get(&call->site, describe, context);
    return *last;
}

/* Writes a CALL record. The arguments are its fields. */
void call_record(struct call *call, uint32_t queue, int32_t error, uint64_t value);

/* Adds the call to its function's FUNCTION_TOTAL. */
ALWAYS_INLINE void call_count(struct call *call, struct function *function, bool failed) {
    if (!call->recorded) return;
    uint32_t id = function_id(function);
    if (id >= THREAD_FUNCTIONS) {
        tracer_count_loss();
        return;
    }
    struct function_counters *counters = &call->thread->functions[id];
    int64_t ticks = (int64_t)(call->return_ticks - call->enter_ticks);
    counter_add(&counters->count, 1);
    counter_add(&counters->errors, failed);
    if (ticks > 0) counter_add(&counters->ticks, (uint64_t)ticks);
}

/* For a query of whether `object` has finished. A loop of such queries is one wait. Once the object
 * has finished, this returns their number and makes `wait` a located call that spans them all, to
 * be passed to call_record(). Until then it returns 0. */
uint64_t call_note_poll(const struct call *query, struct function *function, const void *object,
                        bool finished, struct call *wait);

/* Writes a command's record, on any thread that is in the tracer. `stamps` is NULL if it has none.
 */
ALWAYS_INLINE void call_record_command(const struct enqueued *command, int32_t error,
                                       const struct stamps *stamps) {
    struct thread *thread = thread_self();
    if (!thread) {
        tracer_count_loss();
        return;
    }
    struct ring_slot *slot = thread_reserve(thread);
    slot->kind = RECORD_COMMAND;
    slot->command.enqueued = *command;
    if (stamps)
        slot->command.stamps = *stamps;
    else
        slot->command.error = error;
    thread_commit(thread);
}

void call_add_cost(const struct call *call);

ALWAYS_INLINE void call_end(struct call *call) {
    if (call->cost_weight) call_add_cost(call);
    RELAXED_STORE(call->thread->inside, 0);
    *call->thread->errno_at = call->saved_errno;
    set_in_tracer(false);
}
