/* What traces speak of, with names resolved and ids replaced by pointers.
 *
 * Everything here is interned: equal content has one address in the whole program, whichever trace
 * or thread it came from, so compare and hash by pointer. Addresses differ from run to run: never
 * order by them. Nothing is freed before intern_reset(). Strings are valid UTF-8 and may hold
 * control characters. No pointer is NULL unless its comment says so. */
#pragma once

#include "format/records.h"

/* These structs have no padding, since they are interned as bytes. */

struct frame {
    const char *function; /* readable, without parameters; NULL when unknown */
    const char *file;     /* NULL when unknown */
    const char *module;   /* file name without folder; NULL for a script frame or a stray address */
    uint64_t offset;      /* in the module, of a frame with no line; else 0 */
    uint32_t line;        /* of the call; 0 when unknown */
    uint16_t is_script;
    uint16_t in_library; /* from an installed package or header, not from the user's own code */
};

/* Outermost first. Inlined calls are frames; --hide has been applied. */
struct stack {
    uint32_t depth;
    uint32_t cut; /* outer frames are missing */
    const struct frame *frames[];
};

/* Threads of one name count as one. */
struct thread {
    const char *name;
    uint64_t is_main;
};

struct device {
    const char *name, *vendor, *driver, *version, *platform;
    uint64_t type; /* cl_device_type */
    uint64_t resolution_ns;
    uint32_t ordinal, compute_units;
};

struct program {
    const char *options;
    uint64_t content_hash;
    uint64_t origin;             /* enum program_origin */
    const char *compile_options; /* of a linked program's first input; or NULL */
    const char *source;          /* NULL unless an input has stored it; see intern_program() */
};

struct kernel {
    const char *name;
    const struct program *program; /* or NULL */
    const char *contents;          /* of a command buffer, as in "advect x3, diffuse"; or NULL */
};

struct buffer {
    const char *name; /* empty unless the program named it */
    const char *function;
    const struct stack *stack;
    uint64_t kind; /* enum buffer_kind */
};

struct region {
    const char *name;
    const struct region *parent; /* or NULL */
    uint64_t depth;              /* 1 without a parent */
};

/* See struct site_record. All pointers but `function` and `stack` may be NULL. */
struct site {
    const char *function;
    const struct stack *stack;
    const struct region *region;
    const struct device *device; /* never NULL for a command */
    const struct kernel *kernel; /* set exactly when op is OP_KERNEL */
    const struct buffer *buffer, *source_buffer;
    const struct program *program;
    uint32_t op;
    uint16_t blocking, dimensions;
    uint64_t global[3], local[3];
    uint64_t local_bytes, private_bytes, preferred_multiple, argument_bytes;
};

enum { NO_RANK = -1 };

/* Whose trace it is. Its strings are interned, but it is not. */
struct identity {
    const char *path;
    const char *host, *command, *run_id, *tracer_version, *window, *mpi_library;
    uint64_t nonce, start_ns, start_unix_ns;
    int64_t rank; /* or NO_RANK */
    uint32_t size, pid, parent_pid;
    uint32_t stack_depth, host_only, overhead_permille, cpu_count;
    uint32_t trace_format; /* 0 in a profile that was stored before stamps were checked */
};

/* All may be called from any thread. The copy is followed by a zero byte. */
const void *intern(const void *data, size_t size);
#define INTERN(type, ...) ((const type *)intern(&(type){__VA_ARGS__}, sizeof(type)))
const char *intern_text(const char *text); /* NULL gives NULL */
const char *intern_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *intern_string(struct string string); /* mends invalid UTF-8 */
const struct stack *intern_stack(const struct frame *const *frames, uint32_t depth, bool cut);
/* JSON profiles and some traces lack the source, so a program is the same with and without it. */
const struct program *intern_program(const struct program *program);
void intern_reset(void);

/* Total orders by content, NULL first. */
int stack_compare(const struct stack *a, const struct stack *b);
int thread_compare(const struct thread *a, const struct thread *b);
int device_compare(const struct device *a, const struct device *b);
int program_compare(const struct program *a, const struct program *b);
int kernel_compare(const struct kernel *a, const struct kernel *b);
int buffer_compare(const struct buffer *a, const struct buffer *b);
int region_compare(const struct region *a, const struct region *b);
int site_compare(const struct site *a, const struct site *b);

/* For chains in comparison functions: COMPARE(a->x, b->x) ?: COMPARE(a->y, b->y). */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* "kernel", "write", "read", "marker", "wait", "build" and so on. */
const char *op_name(uint32_t op);

/* The kernel's own name, the kind of transfer, or else the function. */
const char *site_name(const struct site *site);

bool device_is_cpu(const struct device *device);
const char *device_type_name(const struct device *device); /* CPU, GPU, accelerator or other */

/* The line that the user would change: the innermost frame outside libraries; failing that, the
 * innermost frame of the outermost module that is not the C runtime. NULL for an empty stack. */
const struct frame *stack_user_frame(const struct stack *stack);

/* How many frames there are down to that one, itself included. */
uint32_t stack_user_depth(const struct stack *stack);

/* The library function that this line called (cv::add), or NULL when it called OpenCL itself. */
const struct frame *stack_entry_frame(const struct stack *stack);

/* A stack of those two, at whichever line of the second: what tables by line are keyed on. */
const struct stack *stack_user_line(const struct stack *stack);

/* The stack down to the user's line, and then only the other module's function that this calls, if
 * any. One with no name goes by its module's. */
const struct stack *stack_to_callee(const struct stack *stack);

/* A host sample's stack without the address of its instruction, which would split a function that
 * has no lines into hundreds. Code that has no name either goes by its caller's line. */
const struct stack *stack_sampled(const struct stack *stack);

/* How many outer frames only start the process or thread (_start, start_thread). */
uint32_t stack_runtime_depth(const struct stack *stack);

/* Without the frames whose function, file or module matches one of the NULL-ended patterns. */
const struct stack *stack_without(const struct stack *stack, char *const *patterns);

/* Whether the text equals or matches one of the patterns. False when either is NULL. */
bool patterns_match(char *const *patterns, const char *text);

/* What follows the last slash. */
const char *base_name(const char *path);
