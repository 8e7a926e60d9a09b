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
#define TEXT(member) text_compare(a->member, b->member)
#define NUMBER(member) COMPARE(a->member, b->member)
#define ENTITY(type, member) type##_compare(a->member, b->member)

int frame_compare(const struct frame *a, const struct frame *b) {
    COMPARE_TRIVIAL(a, b);
    return TEXT(function) ?: TEXT(file) ?: NUMBER(line) ?: TEXT(module) ?: NUMBER(offset)
        ?: NUMBER(is_script) ?: NUMBER(in_library);
}

int stack_compare(const struct stack *a, const struct stack *b) {
    COMPARE_TRIVIAL(a, b);
    for (uint32_t i = 0; i < a->depth && i < b->depth; i++)
        if (a->frames[i] != b->frames[i]) return ENTITY(frame, frames[i]);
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
    return TEXT(name) ?: ENTITY(program, program);
}

int buffer_compare(const struct buffer *a, const struct buffer *b) {
    COMPARE_TRIVIAL(a, b);
    return TEXT(name) ?: ENTITY(stack, stack) ?: TEXT(function) ?: NUMBER(kind);
}

int region_compare(const struct region *a, const struct region *b) {
    COMPARE_TRIVIAL(a, b);
    if (a->depth > b->depth) return region_compare(a->parent, b) ?: 1;
    if (a->depth < b->depth) return region_compare(a, b->parent) ?: -1;
    return ENTITY(region, parent) ?: TEXT(name);
}

int site_compare(const struct site *a, const struct site *b) {
    COMPARE_TRIVIAL(a, b);
    return NUMBER(op) ?: ENTITY(kernel, kernel) ?: TEXT(function) ?: ENTITY(device, device)
        ?: NUMBER(dimensions) ?: NUMBER(global[0]) ?: NUMBER(global[1]) ?: NUMBER(global[2])
        ?: NUMBER(local[0]) ?: NUMBER(local[1]) ?: NUMBER(local[2]) ?: ENTITY(stack, stack)
        ?: ENTITY(region, region) ?: ENTITY(buffer, buffer) ?: ENTITY(buffer, source_buffer)
        ?: ENTITY(program, program) ?: NUMBER(blocking) ?: NUMBER(local_bytes)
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

bool patterns_match(char *const *patterns, const char *text) {
    for (; text && patterns && *patterns; patterns++)
        if (g_pattern_match_simple(*patterns, text)) return true;
    return false;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
