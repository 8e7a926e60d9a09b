/* Macros that turn the rows of table.h into parameter and argument lists. */
#ifndef CLPROF_PRELOAD_OPENCL_ROWS_H
#define CLPROF_PRELOAD_OPENCL_ROWS_H

/* clang-format off */
/* EACH(f, a, b) is ", f(2, a), f(1, b)". */
#define EACH(f, ...) EACH_PICK(_ __VA_OPT__(,) __VA_ARGS__, EACH_14, EACH_13, EACH_12, EACH_11, \
    EACH_10, EACH_9, EACH_8, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, EACH_0, _) \
    (f, __VA_ARGS__)
#define EACH_PICK(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, it, ...) it
#define EACH_0(f, ...)
#define EACH_1(f, x, ...) , f(1, x) EACH_0(f, __VA_ARGS__)
#define EACH_2(f, x, ...) , f(2, x) EACH_1(f, __VA_ARGS__)
#define EACH_3(f, x, ...) , f(3, x) EACH_2(f, __VA_ARGS__)
#define EACH_4(f, x, ...) , f(4, x) EACH_3(f, __VA_ARGS__)
#define EACH_5(f, x, ...) , f(5, x) EACH_4(f, __VA_ARGS__)
#define EACH_6(f, x, ...) , f(6, x) EACH_5(f, __VA_ARGS__)
#define EACH_7(f, x, ...) , f(7, x) EACH_6(f, __VA_ARGS__)
#define EACH_8(f, x, ...) , f(8, x) EACH_7(f, __VA_ARGS__)
#define EACH_9(f, x, ...) , f(9, x) EACH_8(f, __VA_ARGS__)
#define EACH_10(f, x, ...) , f(10, x) EACH_9(f, __VA_ARGS__)
#define EACH_11(f, x, ...) , f(11, x) EACH_10(f, __VA_ARGS__)
#define EACH_12(f, x, ...) , f(12, x) EACH_11(f, __VA_ARGS__)
#define EACH_13(f, x, ...) , f(13, x) EACH_12(f, __VA_ARGS__)
#define EACH_14(f, x, ...) , f(14, x) EACH_13(f, __VA_ARGS__)

#define APPLY(macro, ...) macro(__VA_ARGS__)
#define DROP_FIRST(first, ...) __VA_ARGS__
#define WITHOUT_COMMA(...) DROP_FIRST(_ __VA_ARGS__)

/* For a list of types. The MORE_ forms start with a comma. */
#define AS_PARAMETER(n, type) type a##n
#define AS_ARGUMENT(n, type) a##n
#define MORE_PARAMETERS(...) EACH(AS_PARAMETER, __VA_ARGS__)
#define MORE_ARGUMENTS(...) EACH(AS_ARGUMENT, __VA_ARGS__)
#define PARAMETERS(...) WITHOUT_COMMA(MORE_PARAMETERS(__VA_ARGS__))
#define ARGUMENTS(...) WITHOUT_COMMA(MORE_ARGUMENTS(__VA_ARGS__))

/* For a list of (type, name) pairs. */
#define FIRST_OF(type, name) type
#define SECOND_OF(type, name) name
#define BOTH_OF(type, name) type name
#define PAIR_TYPE(n, pair) FIRST_OF pair
#define PAIR_NAME(n, pair) SECOND_OF pair
#define PAIR_PARAMETER(n, pair) BOTH_OF pair

/* Passes any row to the macro ROW(result, name, parameter types...), which the user defines. */
#define COMMAND_AS_ROW(name, op, blocking, description, ...) \
    APPLY(ROW, cl_int, name, cl_command_queue EACH(PAIR_TYPE, __VA_ARGS__), WAIT_LIST)
#define EVERY_ROW(FUNCTIONS) FUNCTIONS(ROW, ROW, COMMAND_AS_ROW)
#define SKIP_ROW(...)
/* clang-format on */

#endif
