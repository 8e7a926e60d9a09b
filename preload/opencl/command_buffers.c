#include "preload/opencl/command_buffers.h"

#include "preload/opencl/capture_hooks.h"
#include "preload/opencl/pending.h"

#include <inttypes.h>
#include <stdio.h>

struct launches {
    struct launches *next;
    uint64_t count;
    char name[];
};

struct command_buffer {
    struct refcount refcount;
    cl_command_queue queue_handle;
    struct queue *queue; /* stays in use after the program's own release */
    _Atomic uint32_t kernel;
    struct lock lock;          /* for recording */
    struct launches *launches; /* by name, in the order of their first */
};

static struct command_buffer *find(const void *handle) {
    return handles_find(HANDLE_COMMAND_BUFFER, handle);
}

static void destroy(struct command_buffer *buffer) {
    if (!buffer) return;
    for (struct launches *each = buffer->launches, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    queue_release(buffer->queue);
    if (buffer->queue) pending_shrink_if_empty(buffer->queue);
    free(buffer);
}

static void add(struct command_buffer *buffer, const char *name, uint64_t count) {
    lock_acquire(&buffer->lock);
    struct launches **link = &buffer->launches;
    while (*link && strcmp((*link)->name, name) != 0) link = &(*link)->next;
    size_t size = strlen(name) + 1;
    if (!*link && (*link = calloc(1, sizeof **link + size))) memcpy((*link)->name, name, size);
    if (*link)
        (*link)->count += count;
    else
        tracer_count_loss();
    lock_release(&buffer->lock);
}

void command_buffer_created(const void *handle, cl_command_queue queue, const void *original) {
    struct command_buffer *buffer = malloc(sizeof *buffer), *like = find(original);
    if (!buffer) return;
    *buffer = (struct command_buffer){{1}, queue, .queue = queues_find(queue)};
    queue_retain(buffer->queue);
    for (struct launches *each = like ? like->launches : NULL; each; each = each->next)
        add(buffer, each->name, each->count);
    destroy(handles_set(HANDLE_COMMAND_BUFFER, handle, buffer));
}

void command_buffer_releasing(const void *handle) {
    struct command_buffer *buffer = find(handle);
    if (buffer && --buffer->refcount.references == 0)
        destroy(handles_set(HANDLE_COMMAND_BUFFER, handle, NULL));
}

void command_buffer_add(const struct opencl_call *c, const void *handle, cl_kernel kernel) {
    struct command_buffer *buffer = find(handle);
    char *name = QUERY_TEXT(c->next, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    CAPTURE(launch_buffered, kernel);
    if (buffer && name) add(buffer, name, 1);
    free(name);
}

cl_command_queue command_buffer_queue(const void *handle) {
    const struct command_buffer *buffer = find(handle);
    return buffer ? buffer->queue_handle : NULL;
}

static uint32_t define_kernel(const struct launches *launches) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = launches ? open_memstream(&text, &size) : NULL;
    for (const struct launches *each = launches; stream && each; each = each->next) {
        fprintf(stream, "%s%s", each == launches ? "" : ", ", each->name);
        if (each->count > 1) fprintf(stream, " x%" PRIu64, each->count);
    }
    if (stream) fclose(stream);
    struct kernel_record kernel = {.name = string_of("(command buffer)"),
                                   .contents = string_of(text)};
    uint32_t id = define(&(struct record){.kind = RECORD_KERNEL, .kernel = kernel});
    free(text);
    return id;
}

uint32_t command_buffer_kernel(const void *handle) {
    struct command_buffer *buffer = find(handle);
    if (!buffer) return define_kernel(NULL);
    if (!buffer->kernel) buffer->kernel = define_kernel(buffer->launches);
    return buffer->kernel;
}
