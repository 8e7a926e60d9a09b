#include "preload/call.h"

#include "preload/regions/regions.h"

/* A thread tends to name itself early, so its name is read again after 1, 2, 4, ... calls. */
static bool is_power_of_two(uint64_t number) {
    return (number & (number - 1)) == 0;
}

void call_locate(struct call *call, uint32_t function, enum op op) {
    if (!atomic_load_explicit(&tracer.started, memory_order_acquire)) tracer_start();
    struct thread *thread = call->thread;
    if (!thread->id || is_power_of_two(thread->calls)) thread_define(thread);
    /* Memory is followed through a pause as well, or leaks and the peak would be wrong. */
    bool wanted = call->recorded || op == OP_ALLOCATE;
    uint32_t stack = wanted ? stack_capture(thread, &call->caller) : 0;
    uint32_t region = call->recorded ? regions_current() : 0;
    site_key_clear(&call->site);
    call->site.function = function;
    call->site.op = (uint8_t)op;
    call->site.stack = stack;
    call->site.region = region;
}

void call_record(struct call *call, uint32_t queue, int32_t error, uint64_t value) {
    struct site *site = call->recorded ? site_get(&call->site, NULL, NULL) : NULL;
    if (!site) return;
    uint32_t thread = thread_id(call->thread);
    struct event *event = thread_reserve(call->thread);
    event->kind = RECORD_CALL;
    event->call = (struct call_record){.site = site->id,
                                       .thread = thread,
                                       .queue = queue,
                                       .error = error,
                                       .enter_ns = call->enter_ticks,
                                       .duration_ns = call->return_ticks - call->enter_ticks,
                                       .value = value};
    thread_commit(call->thread);
}

void call_add_cost(const struct call *call) {
    uint64_t forwarded_ticks = call->return_ticks - call->enter_ticks;
    uint64_t ticks = cost_clock(call->thread) - call->cost_start - forwarded_ticks;
    cost_add_sample(call->thread, ticks, call->cost_weight);
}
