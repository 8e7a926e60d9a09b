#include "preload/core/call.h"

#include "preload/core/process.h"
#include "timers/engine.h"

/* A sampled call in which the tracer took longer than this, about 0.1 ms, was preempted or did
 * something for the first time. It does not stand for the calls around it. */
enum { COST_MAX_SAMPLE_TICKS = 1 << 18 };

struct thread *call_first_on_thread(void) {
    process_prepare();
    return thread_attach();
}

void call_locate(struct call *call, struct function *function, enum op op) {
    /* Sees the tracer set up. Pairs with the store in process_start_recording(). */
    if (!atomic_load_explicit(&tracer.started, memory_order_acquire)) process_start_recording();
    struct thread *thread = call->thread;
    /* A thread tends to name itself early, so its name is read again after 1, 2, 4, ... calls. */
    if (!thread->id || powerof2(thread->calls)) thread_define(thread);
    /* Memory is followed through a pause as well, or leaks and the peak would be wrong. */
    bool wanted = call->recorded || op == OP_ALLOCATE;
    uint32_t stack = wanted ? stack_capture(&thread->stack, &call->caller) : 0;
    uint32_t region = call->recorded ? engine->current_region() : 0;
    site_clear(&call->site);
    call->site.function = function_id(function);
    call->site.op = op;
    call->site.stack = stack;
    call->site.region = region;
}

void call_record(struct call *call, uint32_t queue, int32_t error, uint64_t value) {
    struct site *site = call->recorded ? call_site(call, NULL, NULL) : NULL;
    if (!site) return;
    uint32_t thread = thread_id(call->thread);
    struct ring_slot *slot = thread_reserve(call->thread);
    slot->kind = RECORD_CALL;
    slot->call.has_bytes = op_has_bytes(call->site.op);
    slot->call.record = (struct call_record){.site = site->id,
                                             .thread = thread,
                                             .queue = queue,
                                             .error = error,
                                             .enter_ns = call->enter_ticks,
                                             .duration_ns = call->return_ticks - call->enter_ticks,
                                             .value = value};
    thread_commit(call->thread);
}

/* A new loop replaces the oldest. A thread that asks about many objects in turn is waiting all
 * along, so the new loop then takes over the old one's start. */
static struct poll_loop *loop_for(const struct call *query, const void *object) {
    struct poll_loop *loops = query->thread->poll_loops, *oldest = loops;
    for (struct poll_loop *loop = loops; loop < loops + THREAD_POLL_LOOPS; loop++) {
        if (loop->object == object) return loop;
        if (loop->enter_ticks < oldest->enter_ticks) oldest = loop;
    }
    bool goes_on = oldest->object && oldest->enter_ticks >= query->thread->last_work_ticks;
    if (!goes_on) *oldest = (struct poll_loop){.enter_ticks = query->enter_ticks};
    oldest->object = object;
    return oldest;
}

uint64_t call_note_poll(const struct call *query, struct function *function, const void *object,
                        bool finished, struct call *wait) {
    struct poll_loop *loop = loop_for(query, object);
    /* A thread that has enqueued or waited since its last query was not waiting for this object. */
    uint64_t last_work_ticks = query->thread->last_work_ticks;
    if (loop->enter_ticks < last_work_ticks)
        loop->enter_ticks = loop->queries ? query->enter_ticks : last_work_ticks;
    uint64_t queries = ++loop->queries;
    if (!finished) return 0;
    *wait = *query;
    wait->enter_ticks = loop->enter_ticks;
    *loop = (struct poll_loop){0};
    call_locate(wait, function, OP_POLL);
    return queries;
}

void call_add_cost(const struct call *call) {
    uint64_t forwarded_ticks = call->return_ticks - call->enter_ticks;
    int64_t ticks = (int64_t)(thread_cost_clock(call->thread) - call->cost_start - forwarded_ticks);
    if (ticks > 0)
        counter_add(&call->thread->sampled_cost_ticks,
                    ticks < COST_MAX_SAMPLE_TICKS ? ticks * call->cost_weight : ticks);
}
