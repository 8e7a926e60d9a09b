#include "analyzer/model.h"

#include "analyzer/options.h"

#include <string.h>

/* Settles the comparison of a thing with itself or with NULL. */
#define COMPARE_TRIVIAL(a, b)                                                                      \
    if ((a) == (b) || !(a) || !(b)) return COMPARE((a) != NULL, (b) != NULL)

static int text_compare(const char *a, const char *b) {
    COMPARE_TRIVIAL(a, b);
    return strcmp(a, b);
}

/* clang-format off */
#define TEXT(member) text_compare(a->member, b->member)
#define NUMBER(member) COMPARE(a->member, b->member)
#define THING(type, member) type##_compare(a->member, b->member)

int frame_compare(const struct frame *a, const struct frame *b) {
    COMPARE_TRIVIAL(a, b);
    return TEXT(function) ?: TEXT(file) ?: NUMBER(line) ?: TEXT(module) ?: NUMBER(offset)
        ?: NUMBER(is_script) ?: NUMBER(in_library);
}

int stack_compare(const struct stack *a, const struct stack *b) {
    COMPARE_TRIVIAL(a, b);
    for (uint32_t i = 0; i < a->depth && i < b->depth; i++)
        if (a->frames[i] != b->frames[i]) return THING(frame, frames[i]);
    return NUMBER(depth) ?: NUMBER(cut);
}

int thread_compare(const struct thread *a, const struct thread *b) {
    COMPARE_TRIVIAL(a, b);
    return -NUMBER(is_main) ?: TEXT(name);
}

int device_compare(const struct device *a, const struct device *b) {
    COMPARE_TRIVIAL(a, b);
    return NUMBER(ordinal) ?: TEXT(name) ?: TEXT(vendor) ?: TEXT(driver) ?: TEXT(version)
        ?: TEXT(platform) ?: NUMBER(type) ?: NUMBER(resolution_ns) ?: NUMBER(compute_units);
}

int program_compare(const struct program *a, const struct program *b) {
    COMPARE_TRIVIAL(a, b);
    return TEXT(options) ?: NUMBER(content_hash) ?: NUMBER(origin) ?: TEXT(source);
}

int kernel_compare(const struct kernel *a, const struct kernel *b) {
    COMPARE_TRIVIAL(a, b);
    return TEXT(name) ?: THING(program, program);
}

int buffer_compare(const struct buffer *a, const struct buffer *b) {
    COMPARE_TRIVIAL(a, b);
    return TEXT(name) ?: THING(stack, stack) ?: TEXT(function) ?: NUMBER(kind);
}

int region_compare(const struct region *a, const struct region *b) {
    COMPARE_TRIVIAL(a, b);
    if (a->depth > b->depth) return region_compare(a->parent, b) ?: 1;
    if (a->depth < b->depth) return region_compare(a, b->parent) ?: -1;
    return THING(region, parent) ?: TEXT(name);
}

int site_compare(const struct site *a, const struct site *b) {
    COMPARE_TRIVIAL(a, b);
    return NUMBER(op) ?: THING(kernel, kernel) ?: TEXT(function) ?: THING(device, device)
        ?: NUMBER(dimensions) ?: NUMBER(global[0]) ?: NUMBER(global[1]) ?: NUMBER(global[2])
        ?: NUMBER(local[0]) ?: NUMBER(local[1]) ?: NUMBER(local[2]) ?: THING(stack, stack)
        ?: THING(region, region) ?: THING(buffer, buffer) ?: THING(buffer, source_buffer)
        ?: THING(program, program) ?: NUMBER(blocking) ?: NUMBER(local_bytes)
        ?: NUMBER(private_bytes) ?: NUMBER(preferred_multiple) ?: NUMBER(argument_bytes);
}
/* clang-format on */

const char *op_name(uint32_t op) {
    static const char *const names[] = {
        [OP_KERNEL] = "kernel", [OP_WRITE] = "write",
        [OP_READ] = "read",     [OP_COPY] = "copy",
        [OP_FILL] = "fill",     [OP_MAP] = "map",
        [OP_UNMAP] = "unmap",   [OP_MIGRATE] = "migrate",
        [OP_MARKER] = "marker", [OP_OTHER_COMMAND] = "command",
        [OP_WAIT] = "wait",     [OP_POLL] = "poll",
        [OP_FLUSH] = "flush",   [OP_BUILD] = "build",
        [OP_CREATE] = "create", [OP_DESTROY] = "destroy",
        [OP_FREE] = "free",     [OP_ALLOCATE] = "allocate",
        [OP_MPI] = "mpi",       [OP_MPI_BARRIER] = "barrier",
    };
    return op < G_N_ELEMENTS(names) && names[op] ? names[op] : "call";
}

const char *site_name(const struct site *site) {
    if (site->kernel) return site->kernel->name;
    return op_is_transfer(site->op) || !site->function ? op_name(site->op) : site->function;
}

/* Bits of cl_device_type. A simulator that claims them all runs on the host. */
enum { TYPE_CPU = 1 << 1, TYPE_GPU = 1 << 2, TYPE_ACCELERATOR = 1 << 3 };

bool device_is_cpu(const struct device *device) {
    return device->type & TYPE_CPU;
}

const char *device_type_name(const struct device *device) {
    if (device_is_cpu(device)) return "CPU";
    if (device->type & TYPE_GPU) return "GPU";
    return device->type & TYPE_ACCELERATOR ? "accelerator" : "other";
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool in_runtime(const struct frame *frame) {
    static const char *const modules[] = {"libc.so", "libc-2.", "libpthread", "ld-linux",
                                          "libstdc++.so"};
    for (size_t i = 0; frame->module && i < G_N_ELEMENTS(modules); i++)
        if (g_str_has_prefix(frame->module, modules[i])) return true;
    return false;
}

uint32_t stack_runtime_depth(const struct stack *stack) {
    /* _start is in the program itself, and has no name once that is stripped. */
    bool has_start =
        !stack->cut && stack->depth > 2 && in_runtime(stack->frames[1]) && !stack->frames[0]->file;
    uint32_t depth = has_start;
    while (depth + 1 < stack->depth && in_runtime(stack->frames[depth])) depth++;
    return depth;
}

static uint32_t user_index(const struct stack *stack) {
    uint32_t first = stack_runtime_depth(stack), at = stack->depth;
    while (at-- > first)
        if (!stack->frames[at]->in_library) return at;
    for (at = first; at + 1 < stack->depth; at++)
        if (stack->frames[at + 1]->module != stack->frames[first]->module) break;
    return at;
}

uint32_t stack_user_depth(const struct stack *stack) {
    return stack->depth ? user_index(stack) + 1 : 0;
}

const struct frame *stack_user_frame(const struct stack *stack) {
    return stack->depth ? stack->frames[user_index(stack)] : NULL;
}

const struct frame *stack_entry_frame(const struct stack *stack) {
    if (!stack->depth) return NULL;
    uint32_t next = user_index(stack) + 1;
    /* An entry point that ends in a tail call leaves an unnamed helper in its place. */
    for (uint32_t at = next; at < stack->depth; at++)
        if (stack->frames[at]->function) return stack->frames[at];
    return next < stack->depth ? stack->frames[next] : NULL;
}

const struct stack *stack_user_line(const struct stack *stack) {
    const struct frame *frames[] = {stack_user_frame(stack), stack_entry_frame(stack)};
    if (frames[1] && frames[1]->function)
        frames[1] = INTERN(struct frame, frames[1]->function, .module = frames[1]->module,
                           .is_script = frames[1]->is_script, .in_library = 1);
    return intern_stack(frames, (frames[0] != NULL) + (frames[1] != NULL), false);
}

static bool frame_matches(const struct frame *frame, char *const *patterns) {
    g_autofree char *stem = g_strdup(frame->module);
    if (stem) stem[strcspn(stem, ".")] = '\0';
    return patterns_match(patterns, frame->function) || patterns_match(patterns, frame->module) ||
           patterns_match(patterns, stem) || patterns_match(patterns, frame->file) ||
           (frame->file && patterns_match(patterns, base_name(frame->file)));
}

const struct stack *stack_without(const struct stack *stack, char *const *patterns) {
    if (!patterns) return stack;
    g_autofree const struct frame **kept = g_new(const struct frame *, stack->depth + 1);
    uint32_t depth = 0;
    for (uint32_t i = 0; i < stack->depth; i++)
        if (!frame_matches(stack->frames[i], patterns)) kept[depth++] = stack->frames[i];
    return intern_stack(kept, depth, stack->cut);
}
