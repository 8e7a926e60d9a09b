#include "preload/stack/modules.h"

#include "preload/base/backend.h"
#include "preload/base/definitions.h"
#include "timers/symbols.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_CACHED = 256, MAX_HIDDEN = 8 };

_Atomic uint32_t modules_known_epoch, modules_unloading;

/* The threads that are in the C library's list of modules, and those in fork(). modules_enter() and
 * modules_before_fork() each raise their own count and then read the other's, so at least one of
 * them sees the other and waits. */
static _Atomic uint32_t listing, forking;

/* Under tracer.tables. */
static struct module cached[MAX_CACHED];
static uint32_t cached_count, cached_epoch;
static uintptr_t hidden[MAX_HIDDEN]; /* an address in each */
static uint32_t hidden_count;

/* The wait is bounded, because the other side may wait for a lock that this thread holds. */
static void wait_for_zero(_Atomic uint32_t *count) {
    for (int i = 0; i < 1000 && *count; i++) sleep_ns(100000);
}

void modules_enter(void) {
    listing++;
    if (!forking) return;
    listing--;
    wait_for_zero(&forking);
    listing++;
}

void modules_leave(void) {
    listing--;
}

void modules_before_fork(void) {
    forking++;
    wait_for_zero(&listing);
}

void modules_after_fork_in_parent(void) {
    forking--;
}

void modules_after_fork_in_child(void) {
    listing = 0;
    forking = 0;
    cached_count = 0;
}

static void list_modules(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context) {
    modules_enter();
    dl_iterate_phdr(visit, context);
    modules_leave();
}

/* The store is made under the C library's lock, so that an old count cannot replace a newer one. */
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
    modules_unloading++;
    int result = next(handle);
    PRESERVE_ERRNO;
    modules_refresh_epoch();
    modules_unloading--; /* publishes the new epoch to the acquire in modules_epoch() */
    return result;
}

EXPORT int dlclose(void *handle) __attribute__((alias("close_library")));

void modules_prepare(void) {
    /* Loaded as a layer only, the tracer hears of no dlclose() and has to ask each time. */
    if (dlsym(RTLD_DEFAULT, "dlclose") != (void *)close_library) modules_unloading++;
    modules_refresh_epoch();
}

struct search {
    uintptr_t address;
    void (*visit)(const struct dl_phdr_info *info, void *context); /* under the list's lock */
    void *context;
    bool found;
    struct dl_phdr_info info; /* stays valid if the module has code on the caller's stack */
    struct module module;
};

static int match(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    const ElfW(Phdr) *part = symbols_segment_of(info, (const void *)search->address);
    if (!part || !(part->p_flags & PF_X)) return 0;
    uintptr_t start = info->dlpi_addr + part->p_vaddr;
    search->module =
        (struct module){.start = start, .end = start + part->p_memsz, .load_bias = info->dlpi_addr};
    search->info = *info;
    search->found = true;
    if (search->visit) search->visit(info, search->context);
    return 1;
}

struct table_reader {
    void (*read)(const uint8_t *header, void *context);
    void *context;
};

static void read_table(const struct dl_phdr_info *info, void *context) {
    const struct table_reader *reader = context;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            reader->read((const uint8_t *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr),
                         reader->context);
}

void modules_read_unwind_table(uintptr_t address,
                               void (*read)(const uint8_t *header, void *context), void *context) {
    struct table_reader reader = {read, context};
    list_modules(match, &(struct search){address, read_table, .context = &reader});
}

static bool contains(const struct module *module, uintptr_t address) {
    return address >= module->start && address < module->end;
}

static bool find_cached(uintptr_t address, uint32_t epoch, struct module *module) {
    bool found = false;
    lock_acquire(&tracer.tables);
    for (uint32_t i = cached_count; !found && cached_epoch == epoch && i--;) { /* newest first */
        found = contains(&cached[i], address);
        if (found) *module = cached[i];
    }
    lock_release(&tracer.tables);
    return found;
}

static struct string build_id_of(const struct dl_phdr_info *info) {
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type != PT_NOTE) continue;
        const char *notes = (const char *)(info->dlpi_addr + part->p_vaddr);
        size_t pad = part->p_align == 8 ? 7 : 3;
        for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= part->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);
            size_t data_at = (at + sizeof *note + note->n_namesz + pad) & ~pad;
            if (data_at + note->n_descsz > part->p_memsz) break;
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
                memcmp(note + 1, "GNU", 4) == 0)
                return (struct string){notes + data_at, note->n_descsz};
            at = (data_at + note->n_descsz + pad) & ~pad;
        }
    }
    return (struct string){0};
}

/* The kernel's name for the file at an address, to be freed; NULL when there is none. A relative
 * name means nothing once the program has changed its folder, and /proc/self/exe is another file
 * under valgrind or when the dynamic loader is run as a command. There is no stream, because the
 * sampler's descriptors are not the program's, and exit() would seek on it. */
static char *mapped_path(uintptr_t address) {
    enum { CAPACITY = 2 * PATH_MAX };
    DISABLE_CANCELLATION;
    int maps = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0) return NULL;
    char *text = malloc(CAPACITY), *path = NULL;
    size_t size = 0;
    for (ssize_t got; text && !path && (got = read(maps, text + size, CAPACITY - size)) > 0;) {
        char *line = text, *end = text + size + got;
        for (char *stop, *rest; !path && (stop = memchr(line, '\n', end - line)); line = stop + 1) {
            *stop = '\0';
            uintptr_t low = strtoull(line, &rest, 16), high = strtoull(rest + 1, &rest, 16);
            if (address >= low && address < high && (rest = strchr(rest, '/'))) path = strdup(rest);
        }
        memmove(text, line, size = end - line);
    }
    free(text);
    close(maps);
    return path;
}

static struct string without_deleted_mark(const char *path) {
    static const char mark[] = " (deleted)";
    struct string name = string_of(path);
    if (name.size > strlen(mark) && strcmp(path + name.size - strlen(mark), mark) == 0)
        name.size -= strlen(mark);
    return name;
}

/* What a module's definition needs from its memory. */
struct identity {
    char name[PATH_MAX], build_id[256];
    size_t build_id_size;
};

static void copy_identity(const struct dl_phdr_info *info, void *context) {
    struct identity *identity = context;
    struct string build_id = build_id_of(info);
    strncat(identity->name, info->dlpi_name, sizeof identity->name - 1);
    if (build_id.size && build_id.size <= sizeof identity->build_id)
        memcpy(identity->build_id, build_id.data, identity->build_id_size = build_id.size);
}

/* By this definition the analyzer finds the module's file, and tells whether that has changed. */
static uint32_t define_module(const struct identity *identity, const struct module *module,
                              uintptr_t address) {
    const char *name = *identity->name ? identity->name : program_invocation_name;
    char *mapped = *identity->name == '/' ? NULL : mapped_path(address);
    const char *path = mapped ? mapped : name;
    struct stat file = {0};
    stat(path, &file); /* fails for a deleted one, so that no successor is taken for it */
    struct record record = {.kind = RECORD_MODULE,
                            .module = {.path = without_deleted_mark(path),
                                       .build_id = {identity->build_id, identity->build_id_size},
                                       .load_bias = module->load_bias,
                                       .file_size = (uint64_t)file.st_size,
                                       .file_mtime_ns = (uint64_t)file.st_mtim.tv_sec * 1000000000 +
                                                        (uint64_t)file.st_mtim.tv_nsec}};
    uint32_t id = define(&record);
    free(mapped);
    return id;
}

static bool find(uintptr_t address, struct module *module, bool announce) {
    uint32_t epoch = modules_epoch();
    if (find_cached(address, epoch, module) && (module->is_announced || !announce)) return true;
    struct identity *identity = calloc(1, sizeof *identity);
    struct search search = {address, copy_identity, .context = identity};
    if (identity) list_modules(match, &search);
    *module = search.module;
    if (search.found) module->id = define_module(identity, module, address);
    free(identity);
    if (!search.found) return false;

    module->hidden = contains(module, (uintptr_t)modules_find);
    module->is_announced = announce;
    if (announce) BACKENDS_CALL(module_found, &search.info);
    lock_acquire(&tracer.tables);
    for (uint32_t i = 0; i < hidden_count; i++) module->hidden |= contains(module, hidden[i]);
    if (cached_epoch != epoch || cached_count == MAX_CACHED) cached_count = 0;
    cached_epoch = epoch;
    cached[cached_count++] = *module;
    lock_release(&tracer.tables);
    return true;
}

bool modules_find(uintptr_t address, struct module *module) {
    return find(address, module, true);
}

bool modules_find_quietly(uintptr_t address, struct module *module) {
    return find(address, module, false);
}

void modules_hide(const void *address) {
    struct search search = {.address = (uintptr_t)address};
    list_modules(match, &search);
    if (!search.found || !*search.info.dlpi_name) return; /* linked into the program itself */
    if (!dlopen(search.info.dlpi_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlerror();
    lock_acquire(&tracer.tables);
    if (hidden_count < MAX_HIDDEN) hidden[hidden_count++] = search.address;
    cached_count = 0;
    lock_release(&tracer.tables);
}
