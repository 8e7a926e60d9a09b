/* The kinds of row in table.h. Each is short for a full row, which is a call of a macro that the
 * user of the table defines:
 *
 *     ROW(type, name, op, prologue, forward, error, after, (type, parameter)...)
 *
 * wrappers.c makes a function from it, in which `c` is the struct opencl_call:
 *
 *     op        is that of the call's record, or OP_COUNTED for a call that is only in totals
 *     prologue  always comes first, with `traced` telling whether the tracer sees this call
 *     forward   always makes the program's call, usually as REAL(...), and gives `result`
 *     error     gives the `status` to record, if the call is traced
 *     after     then describes the call, whether or not it has succeeded */
#pragma once

#define OP_COUNTED ((enum op)0xff)

/* clang-format off */
/* The call is passed on as it is, and `before` is only for a traced one. */
#define WRAPPED(type, name, op, before, error, after, ...) \
    ROW(type, name, op, if (traced) { before; }, REAL(ARGUMENTS(__VA_ARGS__)), error, after, \
        __VA_ARGS__)

/* Has no hook, so its parameters are only types. It returns a status, or an object. */
#define COUNTED(type, name, ...) \
    WRAPPED(type, name, OP_COUNTED, , _Generic(result, cl_int: result, default: !result), , \
            EACH(WITH_ANY_NAME, __VA_ARGS__))

/* Returns a status. */
#define CALL(name, op, before, after, ...) \
    WRAPPED(cl_int, name, op, before, result, after, __VA_ARGS__)

/* Returns an object, and `after` is only for one that is not NULL. ERRCODE is implied. */
#define CREATOR(type, name, op, after, ...) \
    WRAPPED(type, name, op, NEED_ERRCODE, op == OP_COUNTED || result ? !result : *errcode, \
            if (result) { after; }, __VA_ARGS__, ERRCODE)

/* Enqueues a command on `queue`, and `after` is only for one that the driver has accepted. */
#define ENQUEUE_ALONE(type, name, op, queue, before, error, after, ...) \
    WRAPPED(type, name, op, enqueue_begin(c, queue); before; event = enqueue_prepare(c, event), \
            error, if (status == CL_SUCCESS) { after; }, __VA_ARGS__)

/* The same for one that has EVENTS among its parameters. */
#define ENQUEUE(type, name, op, queue, before, error, after, ...) \
    ENQUEUE_ALONE(type, name, op, queue, before; wait_list_begin(c, wait_count, waits, event), \
                  error, wait_list_end(c, wait_count, waits); after, __VA_ARGS__)

/* The usual enqueue, which returns a status. QUEUE and EVENTS are implied. */
#define COMMAND(name, op, before, after, ...) \
    ENQUEUE(cl_int, name, op, queue, before, result, after, QUEUE, \
            __VA_ARGS__ __VA_OPT__(,) EVENTS)

#define QUEUE (cl_command_queue, queue)
#define EVENTS (cl_uint, wait_count), (const cl_event *, waits), (cl_event *, event)
#define ERRCODE (cl_int *, errcode)

/* The tracer needs the status, although the program need not ask for it. */
#define NEED_ERRCODE if (!errcode) errcode = &own_errcode

/* These turn (type, parameter) pairs into the lists of a declaration and of a call. */
#define PARAMETERS(...) EACH(AS_PARAMETER, __VA_ARGS__)
#define ARGUMENTS(...) EACH(AS_ARGUMENT, __VA_ARGS__)
#define AS_PARAMETER(n, pair) TYPE_AND_NAME pair
#define AS_ARGUMENT(n, pair) NAME_ALONE pair
#define TYPE_AND_NAME(type, name) type name
#define NAME_ALONE(type, name) name
#define WITH_ANY_NAME(n, type) (type, a##n)

/* EACH(f, a, b) is "f(2, a), f(1, b)". */
#define EACH(f, ...) __VA_OPT__(EACH_PICK(__VA_ARGS__, EACH_14, EACH_13, EACH_12, EACH_11, \
    EACH_10, EACH_9, EACH_8, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, _) \
    (f, __VA_ARGS__))
#define EACH_PICK(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, it, ...) it
#define EACH_1(f, x) f(1, x)
#define EACH_2(f, x, ...) f(2, x), EACH_1(f, __VA_ARGS__)
#define EACH_3(f, x, ...) f(3, x), EACH_2(f, __VA_ARGS__)
#define EACH_4(f, x, ...) f(4, x), EACH_3(f, __VA_ARGS__)
#define EACH_5(f, x, ...) f(5, x), EACH_4(f, __VA_ARGS__)
#define EACH_6(f, x, ...) f(6, x), EACH_5(f, __VA_ARGS__)
#define EACH_7(f, x, ...) f(7, x), EACH_6(f, __VA_ARGS__)
#define EACH_8(f, x, ...) f(8, x), EACH_7(f, __VA_ARGS__)
#define EACH_9(f, x, ...) f(9, x), EACH_8(f, __VA_ARGS__)
#define EACH_10(f, x, ...) f(10, x), EACH_9(f, __VA_ARGS__)
#define EACH_11(f, x, ...) f(11, x), EACH_10(f, __VA_ARGS__)
#define EACH_12(f, x, ...) f(12, x), EACH_11(f, __VA_ARGS__)
#define EACH_13(f, x, ...) f(13, x), EACH_12(f, __VA_ARGS__)
#define EACH_14(f, x, ...) f(14, x), EACH_13(f, __VA_ARGS__)
/* clang-format on */
