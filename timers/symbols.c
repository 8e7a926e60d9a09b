#include "timers/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

/* One object of the loader's list, picked by its position or by an address inside it. */
struct object {
    const void *address;
    int position, visited;
    char path[PATH_MAX];
};

const ElfW(Phdr) * symbols_segment_of(const struct dl_phdr_info *info, const void *address) {
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)address - info->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz) return segment;
    }
    return NULL;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    struct object *object = data;
    int position = object->visited++;
    if (object->address ? !symbols_segment_of(info, object->address) : position != object->position)
        return 0;
    object->position = position;
    snprintf(object->path, sizeof object->path, "%s", info->dlpi_name);
    return 1;
}

/* Copies the path out: dlopen from inside dl_iterate_phdr takes locks in the wrong order. */
static bool pick(struct object *object, const void *address, int position) {
    object->address = address;
    object->position = position;
    object->visited = 0;
    return dl_iterate_phdr(visit, object);
}

static void *open_loaded(const struct object *object) {
    return object->path[0] ? dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Asks each object from position `first` on, and takes no definition from an earlier one. */
static void *search(const char *name, int first) {
    struct object object;
    for (int position = first; pick(&object, NULL, position); position++) {
        void *handle = open_loaded(&object);
        if (!handle) continue;
        void *symbol = dlsym(handle, name);
        bool found = symbol && pick(&object, symbol, 0) && object.position >= first;
        if (found) open_loaded(&object); /* never closed */
        dlclose(handle);
        if (found) return symbol;
    }
    return NULL;
}

static int own_position(void) {
    struct object object;
    return pick(&object, (const void *)own_position, 0) ? object.position : 0;
}

static void *find(const char *name, bool next) {
    int saved_errno = errno;
    void *symbol = dlsym(next ? RTLD_NEXT : RTLD_DEFAULT, name);
    if (!symbol) {
        symbol = search(name, next ? own_position() + 1 : 0);
        dlerror(); /* the program must not find our failures there */
    }
    errno = saved_errno;
    return symbol;
}

void *symbols_find(const char *name) {
    return find(name, false);
}

void *symbols_find_next(const char *name) {
    return find(name, true);
}
