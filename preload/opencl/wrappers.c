#include "preload/opencl/wrappers.h"

#include "format/inline.h"
#include "preload/opencl/buffers.h"
#include "preload/opencl/command_buffers.h"
#include "preload/opencl/enqueue.h"
#include "preload/opencl/loader.h"
#include "preload/opencl/profiling.h"
#include "preload/opencl/programs.h"
#include "preload/opencl/revisions.h"
#include "preload/opencl/table.h"
#include "preload/opencl/transfers.h"
#include "preload/opencl/waits.h"

/* ---- The steps of a wrapper. `op` is a constant, so each wrapper keeps only its own case. ---- */

ALWAYS_INLINE bool begin(struct opencl_call *c, struct function *function, enum op op) {
    if (!call_begin(&c->call, op)) return false;
    if (op == OP_COUNTED) return true;
    call_locate(&c->call, function, op);
    if (!op_is_command(op)) c->value = c->queue_id = 0;
    if (op == OP_KERNEL) c->capture = NULL;
    return true;
}

ALWAYS_INLINE void start_forwarding(struct opencl_call *c, enum op op) {
    if (op == OP_WAIT || op == OP_BUILD || (op_is_command(op) && c->call.site.blocking))
        call_forward_blocking(&c->call);
    else
        call_forward(&c->call);
}

ALWAYS_INLINE void end(struct opencl_call *c, struct function *function, enum op op,
                       cl_int status) {
    if (op == OP_COUNTED)
        call_count(&c->call, function, status);
    else if (op_is_command(op))
        enqueue_end(c, status);
    else
        call_record(&c->call, c->queue_id, status, c->value);
    CAPTURE(after_call, c, op == OP_KERNEL ? c->capture : NULL, status);
    call_end(&c->call);
}

#define REAL(...) ((real_type *)real_function(c))(__VA_ARGS__)

#define WRAPPER(type, name, op, prologue, forward, error, after, ...)                              \
    static type traced_##name(struct opencl_call *c __VA_OPT__(, ) PARAMETERS(__VA_ARGS__)) {      \
        __attribute__((unused)) typedef type real_type(PARAMETERS(__VA_ARGS__));                   \
        __attribute__((unused)) cl_int own_errcode = CL_SUCCESS;                                   \
        static struct function function = {#name, 0};                                              \
        bool traced = begin(c, &function, op);                                                     \
        prologue;                                                                                  \
        if (traced) start_forwarding(c, op);                                                       \
        __auto_type result = (forward);                                                            \
        if (traced) {                                                                              \
            call_returned(&c->call);                                                               \
            cl_int status = (error);                                                               \
            after;                                                                                 \
            end(c, &function, op, status);                                                         \
        }                                                                                          \
        if (c->next->needs_token) dispatch_token = 0; /* there may be no layer to clear it */      \
        return (type)result;                                                                       \
    }

/* The body of a function that the program calls. */
#define CALL_WRAPPER(name, its_dispatch, its_function, its_token, ...)                             \
    struct opencl_call c;                                                                          \
    c.call.caller = CALLER;                                                                        \
    c.next = (its_dispatch);                                                                       \
    c.real = (its_function);                                                                       \
    c.token = (its_token);                                                                         \
    return traced_##name(&c __VA_OPT__(, ) ARGUMENTS(__VA_ARGS__))

/* ---- Extension functions. A program calls them through pointers that differ between platforms.
 * Each distinct pointer gets an entry point of its own, so a call goes where it would have. ---- */

enum { MAX_POINTERS = 8 }; /* for one function */

/* Set once, under tracer.tables, before the program gets the entry point. */
struct target {
    void *real;
    const struct dispatch *next;
};

/* clang-format off */
#define EACH_POINTER(f, ...) f(0, __VA_ARGS__) f(1, __VA_ARGS__) f(2, __VA_ARGS__) \
    f(3, __VA_ARGS__) f(4, __VA_ARGS__) f(5, __VA_ARGS__) f(6, __VA_ARGS__) f(7, __VA_ARGS__)
/* clang-format on */
#define ENTRY_POINT(i, type, name, ...)                                                            \
    static type name##_##i(PARAMETERS(__VA_ARGS__)) {                                              \
        CALL_WRAPPER(name, name##_targets[i].next, name##_targets[i].real, 0, __VA_ARGS__);        \
    }
#define ROW(type, name, op, prologue, forward, error, after, ...)                                  \
    WRAPPER(type, name, op, prologue, forward, error, after, __VA_ARGS__)                          \
    static struct target name##_targets[MAX_POINTERS];                                             \
    EACH_POINTER(ENTRY_POINT, type, name, __VA_ARGS__)
EXTENSION_FUNCTIONS
#undef ROW

static const struct extension {
    const char *name;
    struct target *targets;
    void *entry_points[MAX_POINTERS];
} extensions[] = {
#define ADDRESS(i, name) name##_##i,
#define ROW(type, name, ...) {#name, name##_targets, {EACH_POINTER(ADDRESS, name)}},
    EXTENSION_FUNCTIONS
#undef ROW
};

static void *entry_point_for(const struct extension *extension, struct target wanted) {
    for (size_t i = 0; i < MAX_POINTERS; i++) {
        if (wanted.real == extension->entry_points[i]) return wanted.real;
        if (!extension->targets[i].real) extension->targets[i] = wanted;
        if (extension->targets[i].real == wanted.real) return extension->entry_points[i];
    }
    tracer_count_loss();
    return wanted.real;
}

/* NULL, and functions that the table lacks or has in another revision, are handed back untouched.
 */
static void *wrap_extension(const struct opencl_call *c, cl_platform_id platform, const char *name,
                            void *real) {
    for (size_t i = 0; real && i < LENGTH(extensions); i++) {
        if (strcmp(name, extensions[i].name) != 0) continue;
        if (!revision_is_known(c->next, platform, name)) break;
        lock_acquire(&tracer.tables);
        real = entry_point_for(&extensions[i], (struct target){real, c->next});
        lock_release(&tracer.tables);
    }
    return real;
}

/* ---- Core functions. Each has an exported symbol, and an entry point for the layer. ---- */

#define ROW(type, name, op, prologue, forward, error, after, ...)                                  \
    WRAPPER(type, name, op, prologue, forward, error, after, __VA_ARGS__)                          \
    EXPORT type name(PARAMETERS(__VA_ARGS__)) {                                                    \
        CALL_WRAPPER(name, loader_dispatch(), c.next->slots[SLOT_OF(name)],                        \
                     token_for(c.next, SLOT_OF(name)), __VA_ARGS__);                               \
    }                                                                                              \
    static type layer_##name(PARAMETERS(__VA_ARGS__)) {                                            \
        const struct dispatch *below = dispatch_below_layer;                                       \
        if (dispatch_token == SLOT_OF(name) + 1) {                                                 \
            dispatch_token = 0;                                                                    \
            return below->table.name(ARGUMENTS(__VA_ARGS__));                                      \
        }                                                                                          \
        CALL_WRAPPER(name, below, below->slots[SLOT_OF(name)], 0, __VA_ARGS__);                    \
    }
CORE_FUNCTIONS
#undef ROW

void *const layer_entry_points[DISPATCH_SLOTS] = {
#define ROW(type, name, ...) [SLOT_OF(name)] = layer_##name,
    CORE_FUNCTIONS
#undef ROW
};
