/* The order and the names of the entities in model.h. */
#include "analyzer/model/model.h"

#include <glib.h>
#include <string.h>

/* Settles the comparison of an entity with itself or with NULL. */
#define COMPARE_TRIVIAL(a, b)                                                                      \
    if ((a) == (b) || !(a) || !(b)) return COMPARE((a) != NULL, (b) != NULL)

static int text_compare(const char *a, const char *b) {
    COMPARE_TRIVIAL(a, b);
    return strcmp(a, b);
}

/* clang-format off */
#define BY_TEXT(member) text_compare(a->member, b->member)
#define BY_NUMBER(member) COMPARE(a->member, b->member)
#define BY_ENTITY(type, member) type##_compare(a->member, b->member)

static int frame_compare(const struct frame *a, const struct frame *b) {
    COMPARE_TRIVIAL(a, b);
    return BY_TEXT(function) ?: BY_TEXT(file) ?: BY_NUMBER(line) ?: BY_TEXT(module) ?: BY_NUMBER(offset)
        ?: BY_NUMBER(is_script) ?: BY_NUMBER(in_library);
}

int stack_compare(const struct stack *a, const struct stack *b) {
    COMPARE_TRIVIAL(a, b);
    for (uint32_t i = 0; i < a->depth && i < b->depth; i++)
        if (a->frames[i] != b->frames[i]) return BY_ENTITY(frame, frames[i]);
    return BY_NUMBER(depth) ?: BY_NUMBER(cut);
}

int thread_compare(const struct thread *a, const struct thread *b) {
    COMPARE_TRIVIAL(a, b);
    return -BY_NUMBER(is_main) ?: BY_TEXT(name);
}

int device_compare(const struct device *a, const struct device *b) {
    COMPARE_TRIVIAL(a, b);
    return BY_NUMBER(ordinal) ?: BY_TEXT(name) ?: BY_TEXT(vendor) ?: BY_TEXT(driver) ?: BY_TEXT(version)
        ?: BY_TEXT(platform) ?: BY_NUMBER(type) ?: BY_NUMBER(resolution_ns) ?: BY_NUMBER(compute_units);
}

int program_compare(const struct program *a, const struct program *b) {
    COMPARE_TRIVIAL(a, b);
    return BY_TEXT(options) ?: BY_NUMBER(content_hash) ?: BY_NUMBER(origin) ?: BY_TEXT(compile_options)
        ?: BY_TEXT(source);
}

int kernel_compare(const struct kernel *a, const struct kernel *b) {
    COMPARE_TRIVIAL(a, b);
    return BY_TEXT(name) ?: BY_ENTITY(program, program) ?: BY_TEXT(contents);
}

int buffer_compare(const struct buffer *a, const struct buffer *b) {
    COMPARE_TRIVIAL(a, b);
    return BY_TEXT(name) ?: BY_ENTITY(stack, stack) ?: BY_TEXT(function) ?: BY_NUMBER(kind);
}

int region_compare(const struct region *a, const struct region *b) {
    COMPARE_TRIVIAL(a, b);
    if (a->depth > b->depth) return region_compare(a->parent, b) ?: 1;
    if (a->depth < b->depth) return region_compare(a, b->parent) ?: -1;
    return BY_ENTITY(region, parent) ?: BY_TEXT(name);
}

int site_compare(const struct site *a, const struct site *b) {
    COMPARE_TRIVIAL(a, b);
    return BY_NUMBER(op) ?: BY_ENTITY(kernel, kernel) ?: BY_TEXT(function) ?: BY_ENTITY(device, device)
        ?: BY_NUMBER(dimensions) ?: BY_NUMBER(global[0]) ?: BY_NUMBER(global[1]) ?: BY_NUMBER(global[2])
        ?: BY_NUMBER(local[0]) ?: BY_NUMBER(local[1]) ?: BY_NUMBER(local[2]) ?: BY_ENTITY(stack, stack)
        ?: BY_ENTITY(region, region) ?: BY_ENTITY(buffer, buffer) ?: BY_ENTITY(buffer, source_buffer)
        ?: BY_ENTITY(program, program) ?: BY_NUMBER(blocking) ?: BY_NUMBER(local_bytes)
        ?: BY_NUMBER(private_bytes) ?: BY_NUMBER(preferred_multiple) ?: BY_NUMBER(argument_bytes);
}
/* clang-format on */

const char *op_name(uint32_t op) {
    static const char *const names[] = {
        [OP_KERNEL] = "kernel",     [OP_WRITE] = "write",
        [OP_READ] = "read",         [OP_COPY] = "copy",
        [OP_FILL] = "fill",         [OP_MAP] = "map",
        [OP_UNMAP] = "unmap",       [OP_MIGRATE] = "migrate",
        [OP_MARKER] = "marker",     [OP_OTHER_COMMAND] = "command",
        [OP_WAIT] = "wait",         [OP_POLL] = "poll",
        [OP_FLUSH] = "flush",       [OP_BUILD] = "build",
        [OP_CREATE] = "create",     [OP_DESTROY] = "destroy",
        [OP_FREE] = "free",         [OP_ALLOCATE] = "allocate",
        [OP_MPI] = "mpi",           [OP_MPI_BARRIER] = "barrier",
        [OP_MPI_POLL] = "mpi-poll",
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

bool patterns_match(char *const *patterns, const char *text) {
    for (; text && patterns && *patterns; patterns++)
        if (g_pattern_match_simple(*patterns, text)) return true;
    return false;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
