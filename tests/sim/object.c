/* The life of a handle, and the answers to queries. */
#include "tests/sim/sim.h"

struct destructor {
    void (*function)(void *handle, void *data);
    void *data;
    struct destructor *next;
};

atomic_bool objects_lock;
static struct object *unused[KIND_END - KIND_PLATFORM];

void *allocate(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) abort();
    return memory;
}

void *object_new(enum kind kind, size_t bytes, cl_int *status) {
    enum { APART = 128 }; /* so that two threads' objects share no cache line */
    lock(&objects_lock);
    struct object *object = settings.fresh_handles ? NULL : unused[kind - KIND_PLATFORM];
    if (object) unused[kind - KIND_PLATFORM] = object->next;
    unlock(&objects_lock);
    object = object ? memset(object, 0, bytes) : allocate(bytes + APART);
    *object = (struct object){.dispatch = &dispatch, .kind = kind, .references = 1};
    COUNT(objects);
    if (status) *status = CL_SUCCESS;
    return object;
}

void object_free(struct object *object) {
    struct object **list = &unused[object->kind - KIND_PLATFORM];
    object->kind = KIND_DEAD;
    COUNT(objects_freed);
    lock(&objects_lock);
    object->next = *list;
    *list = object;
    unlock(&objects_lock);
}

cl_int object_retain(void *handle, enum kind kind, cl_int error) {
    if (!is(handle, kind)) return error;
    ((struct object *)handle)->references++;
    return CL_SUCCESS;
}

bool object_release(struct object *object) {
    if (--object->references) return false;
    while (object->destructors) {
        struct destructor *newest = object->destructors;
        object->destructors = newest->next;
        newest->function(object, newest->data);
        free(newest);
    }
    return true;
}

void object_add_destructor(struct object *object, void (*function)(void), void *data) {
    struct destructor *added = allocate(sizeof *added);
    lock(&objects_lock);
    *added = (struct destructor){(void (*)(void *, void *))function, data, object->destructors};
    object->destructors = added;
    unlock(&objects_lock);
}

void *refuse(cl_int *status, cl_int error) {
    if (status) *status = error;
    return NULL;
}

cl_int answer(const void *data, size_t bytes, QUERY) {
    if (value && capacity < bytes) return CL_INVALID_VALUE;
    if (value && bytes) memcpy(value, data, bytes);
    if (size_out) *size_out = bytes;
    return CL_SUCCESS;
}
