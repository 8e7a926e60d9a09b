#include "preload/opencl/functions.h"

#include "preload/definitions.h"
#include "preload/opencl/api.h"

_Static_assert((int)FUNCTION_COUNT <= (int)THREAD_FUNCTIONS, "each function has its counters");

const char *const function_names[FUNCTION_COUNT] = {
#define ROW(result, name, ...) #name,
    EVERY_ROW(ALL_FUNCTIONS)
#undef ROW
};

_Atomic uint32_t function_ids[FUNCTION_COUNT];

uint32_t function_define(enum function function) {
    uint32_t id = define_function(function_names[function]);
    function_ids[function] = id;
    return id;
}

#define COUNTED(result, name, ...)                                                                 \
    result traced_##name(const struct entry *entry MORE_PARAMETERS(__VA_ARGS__)) {                 \
        struct call call;                                                                          \
        if (!call_begin(&call)) return NEXT(entry->route, name)(ARGUMENTS(__VA_ARGS__));           \
        call_forward(&call);                                                                       \
        result value = NEXT(entry->route, name)(ARGUMENTS(__VA_ARGS__));                           \
        call_returned(&call);                                                                      \
        counted_end(&call, FUNCTION_##name, _Generic(value, cl_int : value, default : !value));    \
        return value;                                                                              \
    }
ALL_FUNCTIONS(COUNTED, SKIP_ROW, SKIP_ROW)
