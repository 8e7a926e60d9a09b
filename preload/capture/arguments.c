#include "preload/capture/arguments.h"

#include "format/capture.h"
#include "preload/opencl/buffers.h"

#include <inttypes.h>

#define MEMORY_INFO(type, memory, name)                                                            \
    QUERY_VALUE(type, capture->next, clGetMemObjectInfo, memory, name)
#define IMAGE_INFO(name) QUERY_VALUE(size_t, capture->next, clGetImageInfo, image, name)
#define SAMPLER_INFO(name) QUERY_VALUE(cl_uint, capture->next, clGetSamplerInfo, sampler, name)

void arguments_note_sampler(cl_sampler sampler) {
    struct refcount *known = malloc(sizeof *known);
    if (known) handles_add(HANDLE_SAMPLER, sampler, known);
}

static bool is_address(const void *word) {
    return buffers_may_hold(word) && buffers_find_address(word).handle &&
           !buffers_find(word).handle;
}

/* Memory that was never written can hold stale addresses. A kernel that follows a pointer leaves
 * one in its place, while one that writes its output there does not. */
static bool has_address(const char *before, const char *after, uint64_t bytes) {
    for (uint64_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *)) {
        const void *words[2];
        memcpy(&words[0], before + at, sizeof(void *));
        memcpy(&words[1], after + at, sizeof(void *));
        if (is_address(words[0]) && is_address(words[1])) return true;
    }
    return false;
}

bool arguments_check_data(struct capture *capture) {
    for (cl_uint i = 0; i < capture->argument_count; i++) {
        const struct memory *memory = capture->arguments[i].memory;
        if (memory && memory->kind != MEMORY_IMAGE &&
            has_address(memory->before, memory->after ?: memory->before, memory->bytes))
            return refuse(capture, "the data of argument %u holds SVM or USM pointers", i);
    }
    return true;
}

static void take_image(struct capture *capture, cl_mem image, struct memory *memory) {
    memory->kind = MEMORY_IMAGE;
    NEXT(capture->next, clGetImageInfo)
    (image, CL_IMAGE_FORMAT, sizeof memory->format, &memory->format, NULL);
    memory->shape = (cl_image_desc){MEMORY_INFO(cl_mem_object_type, image, CL_MEM_TYPE),
                                    IMAGE_INFO(CL_IMAGE_WIDTH), IMAGE_INFO(CL_IMAGE_HEIGHT),
                                    IMAGE_INFO(CL_IMAGE_DEPTH),
                                    .image_array_size = IMAGE_INFO(CL_IMAGE_ARRAY_SIZE)};
    size_t region[3];
    image_region(&memory->shape, region);
    memory->bytes = IMAGE_INFO(CL_IMAGE_ELEMENT_SIZE) * region[0] * region[1] * region[2];
}

static bool take_object(struct capture *capture, cl_uint index, cl_mem object) {
    struct argument *argument = &capture->arguments[index];
    cl_mem_object_type type = MEMORY_INFO(cl_mem_object_type, object, CL_MEM_TYPE);
    if (type == CL_MEM_OBJECT_PIPE) return refuse(capture, "argument %u is a pipe", index);
    argument->kind = ARGUMENT_MEMORY;
    argument->own.root = object;
    if (type != CL_MEM_OBJECT_BUFFER) {
        take_image(capture, object, &argument->own);
        return QUERY_VALUE(cl_uint, capture->next, clGetImageInfo, object,
                           CL_IMAGE_NUM_MIP_LEVELS) <= 1 ||
               refuse(capture, "argument %u is an image with mipmaps", index);
    }
    argument->own.root = MEMORY_INFO(cl_mem, object, CL_MEM_ASSOCIATED_MEMOBJECT) ?: object;
    argument->own.from = argument->offset = MEMORY_INFO(size_t, object, CL_MEM_OFFSET);
    argument->own.bytes = MEMORY_INFO(size_t, object, CL_MEM_SIZE);
    return true;
}

/* A kernel may reach all of the allocation, on both sides of the address. */
static bool take_address(struct capture *capture, cl_uint index, const char *address) {
    struct argument *argument = &capture->arguments[index];
    struct buffer_info allocation = buffers_find_address(address);
    if (!allocation.handle)
        return refuse(capture, "argument %u points to system memory, whose size is not known",
                      index);
    argument->kind = ARGUMENT_MEMORY;
    argument->own = (struct memory){MEMORY_SVM, allocation.handle, 0, allocation.bytes,
                                    .copier = argument->copier};
    argument->offset = address - (const char *)allocation.handle;
    return true;
}

static void take_sampler(struct capture *capture, struct argument *argument, cl_sampler sampler) {
    argument->kind = ARGUMENT_SAMPLER;
    argument->normalized = SAMPLER_INFO(CL_SAMPLER_NORMALIZED_COORDS);
    argument->addressing = SAMPLER_INFO(CL_SAMPLER_ADDRESSING_MODE);
    argument->filter = SAMPLER_INFO(CL_SAMPLER_FILTER_MODE);
}

static bool recognise(struct capture *capture, cl_uint index) {
    struct argument *argument = &capture->arguments[index];
    void *handle = NULL;
    if (!argument->value) return true;
    if (argument->size == sizeof handle) memcpy(&handle, argument->value, sizeof handle);
    if (handle && argument->copier) return take_address(capture, index, handle);
    if (buffers_find(handle).handle) return take_object(capture, index, handle);
    if (handles_find(HANDLE_SAMPLER, handle)) {
        take_sampler(capture, argument, handle);
        return true;
    }
    /* These two queries have an answer only where the driver has kept it. */
    OWNED char *type = QUERY_TEXT(capture->next, clGetKernelArgInfo, capture->kernel, index,
                                  CL_KERNEL_ARG_TYPE_NAME);
    cl_uint space = QUERY_VALUE(cl_uint, capture->next, clGetKernelArgInfo, capture->kernel, index,
                                CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (queues_find(handle) || (type && strcmp(type, "queue_t") == 0))
        return refuse(capture, "argument %u is a queue on the device", index);
    if (handle && space && space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return refuse(capture, "argument %u is memory that another API shares, or that is gone",
                      index);
    return !has_address(argument->value, argument->value, argument->size) ||
           refuse(capture, "argument %u holds an SVM or USM pointer by value", index);
}

static bool overlap(const struct memory *a, const struct memory *b) {
    return a->root == b->root && a->from < b->from + b->bytes && b->from < a->from + a->bytes;
}

/* The memory of this argument, and of all that overlap it or one another. */
static void add_memory(struct capture *capture, const struct argument *first) {
    struct memory *memory = &capture->memories[capture->memory_count++];
    *memory = first->own;
    for (cl_uint i = 0; i < capture->argument_count; i++) {
        struct argument *other = &capture->arguments[i];
        if (other->kind != ARGUMENT_MEMORY || other->memory || !overlap(memory, &other->own))
            continue;
        uint64_t end = MAX(memory->from + memory->bytes, other->own.from + other->own.bytes);
        memory->from = MIN(memory->from, other->own.from);
        memory->bytes = end - memory->from;
        other->memory = memory;
        i = -1; /* it may now reach one that has been passed over */
    }
}

/* The bytes that hold an image or a buffer, as a stretch of a whole buffer or an allocation. */
static struct memory storage_of(const struct capture *capture, struct memory memory) {
    if (memory.kind == MEMORY_SVM) return memory;
    cl_mem object = (cl_mem)memory.root;
    for (cl_mem parent; (parent = MEMORY_INFO(cl_mem, object, CL_MEM_ASSOCIATED_MEMOBJECT));
         object = parent)
        memory.from += MEMORY_INFO(size_t, object, CL_MEM_OFFSET);
    const char *host = MEMORY_INFO(void *, object, CL_MEM_HOST_PTR);
    memory.root = buffers_find_address(host).handle ?: object;
    if (memory.root != object) memory.from += host - (const char *)memory.root;
    return memory;
}

bool arguments_recognise(struct capture *capture) {
    for (cl_uint i = 0; i < capture->argument_count; i++)
        if (!recognise(capture, i)) return false;
    capture->memories = calloc(capture->argument_count + 1, sizeof *capture->memories);
    if (!capture->memories) return refuse(capture, "out of memory");
    uint64_t bytes = 0;
    for (cl_uint i = 0; i < capture->argument_count; i++) {
        struct argument *argument = &capture->arguments[i];
        if (argument->kind != ARGUMENT_MEMORY) continue;
        if (!argument->memory) {
            add_memory(capture, argument);
            if (!argument->memory)
                return refuse(capture, "the driver gives argument %u no size", i);
            bytes += argument->memory->bytes;
            struct memory storage = storage_of(capture, *argument->memory);
            for (const struct memory *other = capture->memories; other < argument->memory;
                 other++) {
                struct memory others = storage_of(capture, *other);
                if (overlap(&storage, &others))
                    return refuse(capture,
                                  "argument %u has the bytes of another, as another kind of object",
                                  i);
            }
        }
        argument->offset -= argument->memory->from;
    }
    return bytes <= tracer.settings.capture_size_bytes ||
           refuse(capture,
                  "its %" PRIu64 " bytes are more than the %" PRIu64 " of CLPROF_CAPTURE_SIZE",
                  bytes, tracer.settings.capture_size_bytes);
}
