/* Finds the file that a module was loaded from, and caches the frames of its addresses. */
#include "analyzer/symbols/symbols.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/line_index.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Interned. Size and time are 0 when there is a build id, which says more. */
struct module_key {
    const char *path, *sysroot;
    const uint8_t *build_id;
    uint64_t build_id_size, file_size, file_mtime_ns;
};

struct module {
    const struct module_key *key;
    const char *name, *warning;
    uint64_t modified_ns;
    GHashTable *frames; /* by return offset; NULL until the file has been looked for */
    char *debug_path;
    Dwfl_Callbacks callbacks;
    Dwfl *session;
    Dwfl_Module *code; /* NULL when the file was not found */
    struct line_index *lines;
    Dwarf_Addr elf_bias, dwarf_bias;
};

/* libdw is not thread-safe. */
static GMutex lock;
static GHashTable *modules;

bool symbols_start(const struct options *options, GError **error) {
    const char *servers = g_getenv("DEBUGINFOD_URLS");
    if (options->debuginfod && (!servers || !*servers))
        return fail(error, "--debuginfod: DEBUGINFOD_URLS names no server");
    if (options->sysroot && !g_file_test(options->sysroot, G_FILE_TEST_IS_DIR))
        return fail(error, "--sysroot: %s is not a folder", options->sysroot);
    if (!options->debuginfod) g_unsetenv("DEBUGINFOD_URLS");
    return true;
}

static void module_free(void *data) {
    struct module *module = data;
    if (module->frames) g_hash_table_unref(module->frames);
    if (module->lines) line_index_free(module->lines);
    dwfl_end(module->session);
    g_free(module->debug_path);
    g_free(module);
}

void symbols_reset(void) {
    g_clear_pointer(&modules, g_hash_table_unref);
}

struct module *module_find(const struct module_record *record, const struct options *options) {
    bool has_id = record->build_id.size;
    g_autofree char *sysroot =
        options->sysroot ? g_canonicalize_filename(options->sysroot, NULL) : g_strdup("");
    const struct module_key *key = INTERN(
        struct module_key, intern(record->path.data, record->path.size),
        intern(sysroot, strlen(sysroot)), intern(record->build_id.data, record->build_id.size),
        record->build_id.size, has_id ? 0 : record->file_size, has_id ? 0 : record->file_mtime_ns);
    g_mutex_lock(&lock);
    if (!modules) modules = g_hash_table_new_full(NULL, NULL, NULL, module_free);
    struct module *module = g_hash_table_lookup(modules, key);
    if (!module) {
        module = g_new0(struct module, 1);
        module->key = key;
        module->name = intern_text(base_name(key->path));
        g_hash_table_insert(modules, (void *)key, module);
    }
    module->modified_ns = MAX(module->modified_ns, record->file_mtime_ns);
    g_mutex_unlock(&lock);
    return module;
}

uint64_t module_modified_ns(const char *name) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    uint64_t latest_ns = 0;
    if (!modules) return 0;
    FOR_EACH_VALUE (const struct module, module, modules)
        if (module->name == name) latest_ns = MAX(latest_ns, module->modified_ns);
    return latest_ns;
}

static bool is_same_file(const struct module_key *key, int fd, const struct stat *status) {
    if (!key->build_id_size)
        return (uint64_t)status->st_size == key->file_size &&
               status->st_mtim.tv_sec * UINT64_C(1000000000) + status->st_mtim.tv_nsec ==
                   key->file_mtime_ns;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    const void *id = NULL;
    bool same = elf && dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)key->build_id_size &&
                memcmp(id, key->build_id, key->build_id_size) == 0;
    elf_end(elf);
    return same;
}

/* Returns whether there is a file at all. Opens nothing else: a trace may name any path. */
static bool try_file(struct module *module, const char *path) {
    struct stat status;
    if (module->code || stat(path, &status) < 0 || !S_ISREG(status.st_mode)) return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    if (is_same_file(module->key, fd, &status))
        module->code = dwfl_report_elf(module->session, module->name, path, fd, 0, true);
    if (!module->code) close(fd);
    return true;
}

static void try_debug_file(struct module *module, const char *root) {
    g_autoptr(GString) path = g_string_new(root);
    g_string_append(path, "/usr/lib/debug/.build-id/");
    for (uint64_t i = 0; i < module->key->build_id_size; i++)
        g_string_append_printf(path, "%s%02x", i == 1 ? "/" : "", module->key->build_id[i]);
    try_file(module, g_string_append(path, ".debug")->str);
}

/* A debug file will do in place of the binary. libdw asks debuginfod for the binary itself. */
static void try_build_id(struct module *module) {
    const struct module_key *key = module->key;
    if (module->code || key->build_id_size < 2) return;
    try_debug_file(module, key->sysroot);
    try_debug_file(module, "");
    if (module->code) return;
    module->code = dwfl_report_module(module->session, module->name, 0, UINT64_C(1) << 47);
    if (module->code)
        dwfl_module_report_build_id(module->code, key->build_id, key->build_id_size, 0);
}

static void module_open(struct module *module) {
    const struct module_key *key = module->key;
    module->frames = g_hash_table_new(NULL, NULL);
    module->debug_path = g_strdup_printf(":.debug:%s/usr/lib/debug%s%s", key->sysroot,
                                         *key->sysroot ? ":/usr/lib/debug:" : "", key->sysroot);
    module->callbacks = (Dwfl_Callbacks){.find_elf = dwfl_build_id_find_elf,
                                         .find_debuginfo = dwfl_standard_find_debuginfo,
                                         .debuginfo_path = &module->debug_path};
    module->session = dwfl_begin(&module->callbacks);
    if (*key->sysroot) {
        g_autofree char *mirrored = g_build_filename(key->sysroot, key->path, NULL);
        g_autofree char *flat = g_build_filename(key->sysroot, base_name(key->path), NULL);
        try_file(module, mirrored);
        try_file(module, flat);
    }
    bool exists = try_file(module, key->path);
    try_build_id(module);
    dwfl_report_end(module->session, NULL, NULL);
    if (module->code && !dwfl_module_getelf(module->code, &module->elf_bias)) module->code = NULL;

    if (!module->code && strchr(key->path, '/'))
        module->warning = intern_printf(
            "%s %s, so its frames have no names. --sysroot can point to a copy of the traced file.",
            key->path, exists ? "has been rebuilt or replaced since the trace" : "cannot be read");
    /* The C library's frames are never shown with lines, and its DWARF takes 0.2 s to unpack. */
    if (!module->code || g_str_has_prefix(module->name, "libc.so")) return;
    Dwarf *dwarf = dwfl_module_getdwarf(module->code, &module->dwarf_bias);
    if (dwarf) module->lines = line_index_new(dwarf);
}

static const char *symbol_at(const struct module *module, Dwarf_Addr address) {
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(module->code, address, &offset, &symbol, NULL, NULL, NULL);
    /* In a stripped module the nearest symbol is often another function's. */
    return name && offset < symbol.st_size ? symbol_readable(name) : NULL;
}

static bool is_installed(const char *path) {
    static char *const patterns[] = {"/usr/lib*",
                                     "/lib/*",
                                     "/lib32/*",
                                     "/lib64/*",
                                     "/usr/include/*",
                                     "/usr/local/lib*",
                                     "/usr/local/include/*",
                                     "*/site-packages/*",
                                     "*/dist-packages/*",
                                     "*/include/c++/*",
                                     "*/CL/*.hpp",
                                     "*/lib-dynload/*",
                                     "*/libffi*",
                                     NULL};
    return patterns_match(patterns, path);
}

static bool in_library(const struct module *module, const struct frame *frame) {
    bool shared = g_str_has_suffix(module->name, ".so") || strstr(module->name, ".so.");
    return (shared && (!frame->file || is_installed(module->key->path))) ||
           is_installed(frame->file);
}

static const struct stack *resolve(struct module *module, uint64_t offset) {
    g_autoptr(GArray) found = g_array_new(FALSE, TRUE, sizeof(struct frame));
    Dwarf_Addr address = offset + module->elf_bias;
    if (module->lines) line_index_frames(module->lines, address - module->dwarf_bias, found);
    if (!found->len) g_array_set_size(found, 1);
    struct frame *frames = &g_array_index(found, struct frame, 0);
    if (!frames[0].function && module->code) frames[0].function = symbol_at(module, address);

    g_autofree const struct frame **interned = g_new(const struct frame *, found->len);
    for (guint i = 0; i < found->len; i++) {
        frames[i].module = module->name;
        frames[i].offset = frames[i].line && frames[i].function ? 0 : offset;
        frames[i].in_library = in_library(module, &frames[i]);
        interned[i] = intern(&frames[i], sizeof frames[i]);
    }
    return intern_stack(interned, found->len, false);
}

const struct stack *module_frames(struct module *module, uint64_t return_offset,
                                  const char **warning) {
    g_mutex_lock(&lock);
    if (!module->frames) module_open(module);
    const struct stack *frames =
        g_hash_table_lookup(module->frames, GSIZE_TO_POINTER(return_offset));
    if (!frames) {
        /* The byte before a return address is inside the call. */
        frames = resolve(module, return_offset - 1);
        g_hash_table_insert(module->frames, GSIZE_TO_POINTER(return_offset), (void *)frames);
    }
    g_mutex_unlock(&lock);
    *warning = module->warning;
    return frames;
}
