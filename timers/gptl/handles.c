/* GPTL's starts and stops with a handle. One from GPTLinit_handle stands for its name, and is
 * refused with any other. Programs also pass zero, a null pointer and the fork's pointers, so any
 * other value leaves the name to decide, and only GPTLinit_handle writes. */
#include "timers/gptl/handles.h"

#include "format/inline.h"
#include "timers/engine.h"
#include "timers/gptl/gptl.h"
#include "timers/gptl/status.h"
#include "timers/gptl/timing.h"
#include "timers/names.h"
#include "timers/symbols.h"

#include <stdatomic.h>
#include <stdlib.h>

/* MARK is a number that a variable is unlikely to hold by chance. */
enum { MARK = 0x6b5d, SLOTS = 1 << 16, MAX_PROBES = 64 };

/* What the program's int holds. */
struct __attribute__((may_alias)) handle {
    uint16_t slot, mark;
};

struct entry {
    clprof_handle handle;
    const char *constant; /* where the program has the name in read-only memory, or NULL */
    size_t size;
    char name[];
};

/* A hash table that only grows. The exchange that fills a slot publishes the entry. */
static const struct entry *_Atomic slots[SLOTS];

static bool has_name(const struct entry *entry, struct string name) {
    return entry->size == name.size && memcmp(entry->name, name.data, name.size) == 0;
}

static int is_constant_in(struct dl_phdr_info *object, size_t size, void *address) {
    (void)size;
    const ElfW(Phdr) *segment = symbols_segment_of(object, address);
    return segment && !(segment->p_flags & PF_W);
}

static struct entry *new_entry(struct string name) {
    struct entry *entry = calloc(1, sizeof *entry + name.size + 1);
    if (!entry || !(entry->handle = engine->handle(name.data, name.size))) {
        free(entry);
        return NULL;
    }
    if (dl_iterate_phdr(is_constant_in, (void *)name.data)) entry->constant = name.data;
    entry->size = name.size;
    memcpy(entry->name, name.data, name.size);
    return entry;
}

/* All zero where there is no room. */
static struct handle handle_of(struct string name) {
    uint64_t hash = engine_hash(name);
    for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
        uint16_t slot = (hash + probe) % SLOTS;
        const struct entry *entry = slots[slot];
        if (!entry) {
            struct entry *made = new_entry(name);
            if (!made) break;
            if (atomic_compare_exchange_strong(&slots[slot], &entry, made))
                return (struct handle){slot, MARK};
            free(made);
        }
        if (has_name(entry, name)) return (struct handle){slot, MARK};
    }
    return (struct handle){0};
}

int handles_init(const char *name, size_t size, void *handle) {
    if (handle) *(struct handle *)handle = handle_of((struct string){name, size});
    return 0;
}

int GPTLinit_handle(const char *name, void *handle) {
    return handles_init(name, strlen(name), handle);
}

/* ---- A start or a stop. A `size` of NULL means that the name is terminated. ---- */

ALWAYS_INLINE int by_name(bool starts, const char *name, const size_t *size) {
    if (size) return (starts ? timing_route->begin : timing_route->end)(name, *size);
    return (starts ? timing_route->begin_terminated : timing_route->end_terminated)(name);
}

ALWAYS_INLINE int by_entry(bool starts, const struct entry *entry) {
    if (timing_route != engine) return by_name(starts, entry->name, &entry->size);
    return (starts ? engine->begin_handle : engine->end_handle)(entry->handle);
}

__attribute__((noinline, cold)) static int refuse(const struct entry *entry, struct string name) {
    return STATUS_ERROR("the handle of \"%s\" was passed with \"%.*s\"", entry->name,
                        (int)name.size, name.data);
}

/* Not inlined, so that a call with a constant name needs no stack frame. */
__attribute__((noinline)) static int compare(bool starts, const struct entry *entry,
                                             struct string name) {
    return has_name(entry, name) ? by_entry(starts, entry) : refuse(entry, name);
}

__attribute__((noinline)) static int compare_terminated(bool starts, const struct entry *entry,
                                                        const char *name) {
    return !strcmp(entry->name, name) ? by_entry(starts, entry) : refuse(entry, engine_text(name));
}

ALWAYS_INLINE int call(bool starts, const char *name, const size_t *size,
                       const struct handle *handle) {
    const struct entry *entry = handle && handle->mark == MARK ? slots[handle->slot] : NULL;
    if (!entry) return by_name(starts, name, size);
    if (entry->constant == name && (!size || *size == entry->size)) return by_entry(starts, entry);
    if (size) return compare(starts, entry, (struct string){name, *size});
    return compare_terminated(starts, entry, name);
}

int handles_start(const char *name, size_t size, const void *handle) {
    return call(true, name, &size, handle);
}

int handles_stop(const char *name, size_t size, const void *handle) {
    return call(false, name, &size, handle);
}

int GPTLstart_handle(const char *name, void *handle) {
    return call(true, name, NULL, handle);
}

int GPTLstop_handle(const char *name, void *handle) {
    return call(false, name, NULL, handle);
}

int GPTLstartf_handle(const char *name, int length, void *handle) {
    return handles_start(name, timing_size(length), handle);
}

int GPTLstopf_handle(const char *name, int length, void *handle) {
    return handles_stop(name, timing_size(length), handle);
}
