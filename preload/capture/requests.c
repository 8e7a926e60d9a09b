#include "preload/capture/requests.h"

#include <fnmatch.h>
#include <inttypes.h>

enum { EXEC_INFO_USM_POINTERS = 0x4203, EXEC_INFO_SVM_POINTERS_ARM = 0x40b8 };

struct request *_Atomic requests;

static bool matches(size_t index, const char *name) {
    return fnmatch(tracer.settings.captures[index].pattern, name, 0) == 0;
}

/* NULL for a kernel that is not wanted. The first pattern that matches counts. */
static struct request *request_for(const char *name) {
    size_t index = 0;
    while (index < tracer.settings.capture_count && !matches(index, name)) index++;
    if (index == tracer.settings.capture_count) return NULL;
    lock_acquire(&tracer.tables);
    struct request *request = requests;
    while (request && strcmp(request->name, name) != 0) request = request->next;
    if (!request && (request = calloc(1, sizeof *request + strlen(name) + 1))) {
        request->next = requests;
        request->wanted = tracer.settings.captures[index].launch;
        memcpy(request->name, name, strlen(name) + 1);
        requests = request;
    }
    lock_release(&tracer.tables);
    return request;
}

/* An entry lasts until the driver reuses the handle. */
static void watch(cl_kernel handle, const struct watched_kernel *like) {
    struct watched_kernel *kernel = like && like->request ? malloc(sizeof *kernel) : NULL;
    if (kernel) {
        *kernel = *like;
        kernel->arguments = arguments_copy(like->arguments, like->count);
        if (!kernel->arguments)
            *kernel = (struct watched_kernel){like->request, .lacks_memory = true};
    }
    struct watched_kernel *earlier = handles_set(HANDLE_WATCHED_KERNEL, handle, kernel);
    if (earlier) arguments_free(earlier->arguments, earlier->count);
    free(earlier);
}

void requests_note_kernel(cl_kernel kernel, const char *name) {
    watch(kernel, &(struct watched_kernel){.request = name ? request_for(name) : NULL});
}

void requests_note_clone(cl_kernel clone, cl_kernel original) {
    watch(clone, watched_kernel(original));
}

static bool set(struct argument *argument, size_t size, const void *value, const char *copier) {
    free(argument->value);
    *argument = (struct argument){size, value ? malloc(size) : NULL, copier,
                                  .kind = value ? ARGUMENT_VALUE : ARGUMENT_LOCAL};
    if (argument->value) memcpy(argument->value, value, size);
    return !value || argument->value;
}

struct argument *arguments_copy(const struct argument *arguments, cl_uint count) {
    struct argument *copy = calloc(count + 1, sizeof *copy);
    for (cl_uint i = 0; copy && i < count; i++) {
        const struct argument *from = &arguments[i];
        if (!from->kind || set(&copy[i], from->size, from->value, from->copier)) continue;
        arguments_free(copy, count);
        return NULL;
    }
    return copy;
}

void requests_note_argument(cl_kernel handle, cl_uint index, size_t size, const void *value,
                            const char *copier) {
    struct watched_kernel *kernel = watched_kernel(handle);
    if (!kernel || kernel->lacks_memory) return;
    if (index >= kernel->count) {
        struct argument *longer = reallocarray(kernel->arguments, index + 1, sizeof *longer);
        if ((kernel->lacks_memory = !longer)) return;
        memset(longer + kernel->count, 0, (index + 1 - kernel->count) * sizeof *longer);
        kernel->arguments = longer;
        kernel->count = index + 1;
    }
    kernel->lacks_memory = !set(&kernel->arguments[index], size, value, copier);
}

/* The flags for indirect access say nothing, since SYCL sets them on every kernel. */
void requests_note_exec_info(cl_kernel handle, cl_kernel_exec_info name, size_t size) {
    struct watched_kernel *kernel = watched_kernel(handle);
    if (kernel && (name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == EXEC_INFO_USM_POINTERS ||
                   name == EXEC_INFO_SVM_POINTERS_ARM))
        kernel->has_other_pointers = size;
}

void requests_note_buffered(cl_kernel handle) {
    const struct watched_kernel *kernel = watched_kernel(handle);
    if (kernel) kernel->request->is_buffered = true;
}

void requests_warn_of_unmet(void) {
    for (size_t i = 0; i < tracer.settings.capture_count; i++) {
        const struct request *request = requests;
        while (request &&
               !((request->launches || request->is_buffered) && matches(i, request->name)))
            request = request->next;
        if (!request)
            tracer_warn("nothing captured: no kernel called %.400s was launched",
                        tracer.settings.captures[i].pattern);
    }
    for (const struct request *request = requests; request; request = request->next) {
        uint64_t launches = request->launches;
        if (launches < request->wanted && request->is_buffered)
            tracer_warn("cannot capture %.200s: it runs from a command buffer", request->name);
        else if (launches < request->wanted && launches)
            tracer_warn("cannot capture launch %" PRIu64 " of %.200s: it had %" PRIu64,
                        request->wanted, request->name, launches);
    }
}
