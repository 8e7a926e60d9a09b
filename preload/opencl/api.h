/* What the wrappers of OpenCL functions share. */
#ifndef CLPROF_PRELOAD_OPENCL_API_H
#define CLPROF_PRELOAD_OPENCL_API_H

#include "preload/call.h"
#include "preload/opencl/route.h"

/* Makes the program's own call, between the steps that time it. */
#define FORWARD(call, expression) FORWARD_IF(true, call, expression)

/* The same, with those steps left out unless `traced`. */
#define FORWARD_IF(traced, call, expression)                                                       \
    __extension__({                                                                                \
        if (traced) call_forward(call);                                                            \
        __auto_type forwarded = (expression);                                                      \
        if (traced) call_returned(call);                                                           \
        forwarded;                                                                                 \
    })

/* The same for a traced call that can block, which the trace of a hung program then shows. */
#define FORWARD_BLOCKING(call, expression)                                                         \
    __extension__({                                                                                \
        call_forward_blocking(call);                                                               \
        __auto_type forwarded = (expression);                                                      \
        call_returned(call);                                                                       \
        forwarded;                                                                                 \
    })

/* Ends the call of a function that has no record of its own. */
static inline void counted_end(struct call *call, enum function function, bool failed) {
    struct function_counters *counters = &call->thread->functions[function];
    if (call->recorded) {
        function_id(function); /* here, so that the collector needs no lock for it */
        counter_add(&counters->count, 1);
        counter_add(&counters->errors, failed);
        if ((int64_t)(call->return_ticks - call->enter_ticks) > 0)
            counter_add(&counters->ticks, call->return_ticks - call->enter_ticks);
    }
    call_end(call);
}

/* The steps around a call that has one. */
static inline bool recorded_begin(struct call *call, const struct entry *entry,
                                  enum function function, enum op op) {
    call->caller.frame = entry->caller.frame;
    call->caller.address = entry->caller.address;
    if (!call_begin_as(call, op_is_command(op))) return false;
    call_locate(call, function_id(function), op);
    return true;
}

static inline void recorded_end(struct call *call, uint32_t queue, cl_int status, uint64_t value) {
    call_record(call, queue, status, value);
    call_end(call);
}

/* The wrappers of clRetainOBJECT and clReleaseOBJECT, for an object kept by handles_add(). */
#define RETAIN_AND_RELEASE(object, type, kind)                                                     \
    cl_int traced_clRetain##object(const struct entry *entry, type handle) {                       \
        struct call call;                                                                          \
        bool traced = call_begin(&call);                                                           \
        cl_int status = FORWARD_IF(traced, &call, NEXT(entry->route, clRetain##object)(handle));   \
        if (status == CL_SUCCESS) handles_retain(kind, handle);                                    \
        if (traced) counted_end(&call, FUNCTION_clRetain##object, status);                         \
        return status;                                                                             \
    }                                                                                              \
    cl_int traced_clRelease##object(const struct entry *entry, type handle) {                      \
        struct call call;                                                                          \
        bool traced = call_begin(&call);                                                           \
        if (traced) handles_release(kind, handle);                                                 \
        cl_int status = FORWARD_IF(traced, &call, NEXT(entry->route, clRelease##object)(handle));  \
        if (traced) counted_end(&call, FUNCTION_clRelease##object, status);                        \
        return status;                                                                             \
    }

/* Where to have a status stored, since the program need not ask for it. */
#define STATUS_SLOT(given) ((given) ? (given) : &(cl_int){CL_SUCCESS})

/* The wrapper of a function that makes an object, from its (type, parameter) pairs without the
 * status. `ending` ends the call, and may use `call`, `status` and `object`, which can be NULL. */
#define CREATOR(type, name, op, ending, ...)                                                       \
    type traced_##name(const struct entry *entry EACH(PAIR_PARAMETER, __VA_ARGS__),                \
                       cl_int *given) {                                                            \
        struct call call;                                                                          \
        cl_int *status = STATUS_SLOT(given);                                                       \
        bool traced = recorded_begin(&call, entry, FUNCTION_##name, op);                           \
        type object = FORWARD_IF(                                                                  \
            traced, &call,                                                                         \
            NEXT(entry->route, name)(WITHOUT_COMMA(EACH(PAIR_NAME, __VA_ARGS__)), status));        \
        if (traced) (ending);                                                                      \
        return object;                                                                             \
    }

/* Answers a clGet*Info() in the way that the specification prescribes for all of them. */
static inline cl_int answer_query(const void *answer, size_t size, size_t room, void *value,
                                  size_t *size_out) {
    if (value && room < size) return CL_INVALID_VALUE;
    if (value && size) memcpy(value, answer, size);
    if (size_out) *size_out = size;
    return CL_SUCCESS;
}

/* The text that a clGet*Info() gives for these leading arguments, to be freed; NULL when none. */
#define QUERY_TEXT(route, name, ...)                                                               \
    __extension__({                                                                                \
        size_t size = 0;                                                                           \
        char *answer = NULL;                                                                       \
        if (NEXT(route, name)(__VA_ARGS__, 0, NULL, &size) == CL_SUCCESS && size &&                \
            size <= TRACE_MAX_TEXT && (answer = calloc(size + 1, 1)))                              \
            NEXT(route, name)(__VA_ARGS__, size, answer, NULL);                                    \
        answer;                                                                                    \
    })

/* The same for a value of fixed size; 0 when there is none. */
#define QUERY_VALUE(type, route, name, ...)                                                        \
    __extension__({                                                                                \
        type answer = 0;                                                                           \
        NEXT(route, name)(__VA_ARGS__, sizeof(type), &answer, NULL) == CL_SUCCESS ? answer : 0;    \
    })

#endif
