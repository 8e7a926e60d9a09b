#include "preload/stack/modules.h"

#include "preload/python/python.h"
#include "preload/stack/module_file.h"
#include "timers/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

enum { MAX_CACHED = 256, MAX_LOADERS = 8 };

_Atomic uint32_t modules_known_epoch, modules_in_doubt;
static _Atomic uint32_t listing, forking;

/* Under tracer.tables. */
static struct module cached[MAX_CACHED];
static uint32_t cached_count, cached_epoch;
static uintptr_t loaders[MAX_LOADERS];
static uint32_t loader_count;

/* Bounded, because the other side may itself wait for a lock that this thread holds. */
static void wait_for_zero(_Atomic uint32_t *count) {
    struct bell silent = {0};
    for (int i = 0; i < 1000 && atomic_load(count); i++) bell_wait(&silent, 0, 100000);
}

void modules_enter(void) {
    atomic_fetch_add(&listing, 1);
    if (!atomic_load(&forking)) return;
    atomic_fetch_sub(&listing, 1);
    wait_for_zero(&forking);
    atomic_fetch_add(&listing, 1);
}

void modules_leave(void) {
    atomic_fetch_sub(&listing, 1);
}

void modules_before_fork(void) {
    atomic_fetch_add(&forking, 1);
    wait_for_zero(&listing);
}

void modules_after_fork(void) {
    atomic_fetch_sub(&forking, 1);
}

void modules_forget(void) {
    listing = 0;
    forking = 0;
    cached_count = 0;
}

static void list_modules(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context) {
    modules_enter();
    dl_iterate_phdr(visit, context);
    modules_leave();
}

/* Stores under the C library's lock, so that an old count cannot replace a newer one. */
static int note_epoch(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size, (void)context;
    if (modules_known_epoch != (uint32_t)info->dlpi_subs)
        modules_known_epoch = (uint32_t)info->dlpi_subs;
    return 1;
}

uint32_t modules_refresh_epoch(void) {
    list_modules(note_epoch, NULL);
    return modules_known_epoch;
}

static int close_library(void *handle) {
    static int (*_Atomic next)(void *);
    if (!next) next = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    atomic_fetch_add(&modules_in_doubt, 1);
    int result = next(handle), saved_errno = errno;
    modules_refresh_epoch();
    atomic_fetch_sub(&modules_in_doubt, 1);
    errno = saved_errno;
    return result;
}

EXPORT int dlclose(void *handle) __attribute__((alias("close_library")));

void modules_prepare(void) {
    /* Loaded as a layer only, the tracer hears of no dlclose() and has to ask each time. */
    if (dlsym(RTLD_DEFAULT, "dlclose") != (void *)close_library) modules_in_doubt++;
    modules_refresh_epoch();
}

struct search {
    uintptr_t address;
    bool found;
    struct dl_phdr_info info; /* stays valid, as the module has code on the caller's stack */
    struct module module;
};

static int match(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    const ElfW(Phdr) *part = symbols_segment_of(info, (const void *)search->address);
    if (!part || !(part->p_flags & PF_X)) return 0;
    uintptr_t start = info->dlpi_addr + part->p_vaddr;
    struct module module = {
        .start = start, .end = start + part->p_memsz, .load_bias = info->dlpi_addr};
    *search = (struct search){search->address, true, *info, module};
    return 1;
}

const uint8_t *modules_unwind_table(uintptr_t address) {
    struct search search = {.address = address};
    list_modules(match, &search);
    for (size_t i = 0; i < search.info.dlpi_phnum; i++)
        if (search.info.dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            return (const uint8_t *)(search.info.dlpi_addr + search.info.dlpi_phdr[i].p_vaddr);
    return NULL;
}

static bool holds(const struct module *module, uintptr_t address) {
    return address >= module->start && address < module->end;
}

static bool find_cached(uintptr_t address, uint32_t epoch, struct module *module) {
    bool found = false;
    lock_take(&tracer.tables);
    for (uint32_t i = 0; !found && cached_epoch == epoch && i < cached_count; i++) {
        found = holds(&cached[i], address);
        if (found) *module = cached[i];
    }
    lock_drop(&tracer.tables);
    return found;
}

bool modules_find(uintptr_t address, struct module *module) {
    uint32_t epoch = modules_epoch();
    if (find_cached(address, epoch, module)) return true;
    struct search search = {.address = address};
    list_modules(match, &search);
    if (!search.found) return false;

    *module = search.module;
    module->id = module_file_define(&search.info, address);
    module->hidden = holds(module, (uintptr_t)modules_find);
    /* A program can load the interpreter at any time. Looking for it takes dlopen()'s lock, whose
     * holder may be waiting for this thread, so there has to be a reason. */
    if (module_file_has_symbol(&search.info, "Py_GetVersion")) python_start();
    lock_take(&tracer.tables);
    for (uint32_t i = 0; i < loader_count; i++) module->hidden |= holds(module, loaders[i]);
    if (cached_epoch != epoch || cached_count == MAX_CACHED) cached_count = 0;
    cached_epoch = epoch;
    cached[cached_count++] = *module;
    lock_drop(&tracer.tables);
    return true;
}

void modules_add_loader(const void *address) {
    struct search search = {.address = (uintptr_t)address};
    list_modules(match, &search);
    if (!search.found || !*search.info.dlpi_name) return; /* linked into the program itself */
    if (!dlopen(search.info.dlpi_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlerror();
    lock_take(&tracer.tables);
    if (loader_count < MAX_LOADERS) loaders[loader_count++] = search.address;
    cached_count = 0;
    lock_drop(&tracer.tables);
}
