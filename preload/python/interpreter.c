#include "preload/python/interpreter.h"

#include "probe/memory/peek.h"
#include "timers/symbols.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define VERSION_FUNCTION "Py_GetVersion"

/* Extension modules find the interpreter in the global scope, so it is there. */
static void *symbol(const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    if (!address) (void)dlerror(); /* or the program would find our error */
    return address;
}

static void *renamed_symbol(const char *name, const char *name_before_3_13) {
    void *address = symbol(name);
    return address ? address : symbol(name_before_3_13);
}

/* Builds whose objects differ, each known by a function that only it has. What a function says
 * of a build changes between versions, so this holds only for those that have a layout. */
static const char *unusual_build(unsigned minor) {
    if (symbol("_Py_MergeZeroLocalRefcount")) return " (free-threaded build)";
    if (symbol("_Py_NegativeRefcount")) return " (debug build)";
    if (minor < 13 && symbol("_Py_ForgetReference")) return " (built with trace-refs)";
    if (sizeof(void *) != 8) return " (32-bit build)";
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) return " (big-endian build)";
    return "";
}

/* `text` is sys.version, such as "3.12.1 (main, ..." or "3.13.0a5+ (heads/...". */
static void identify(struct interpreter *python, const char *text) {
    int length = (int)strcspn(text, " ");
    bool released = (int)strspn(text, "0123456789.+") == length && strncmp(text, "3.", 2) == 0;
    const struct layout *layout =
        released ? layout_of((unsigned)strtoul(text + 2, NULL, 10)) : NULL;
    const char *build = layout ? unusual_build(layout->minor) : "";
    (void)snprintf(python->version, sizeof python->version, "%.*s%s", length, text, build);
    if (!*build) python->layout = layout;
}

static bool program_is_python(void) {
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return false;
    const char *name = basename(path);
    return strcmp(name, "python") == 0 || fnmatch("python[0-9]*", name, 0) == 0 ||
           fnmatch("platform-python*", name, 0) == 0;
}

static int find_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct interpreter *python = context;
    const ElfW(Phdr) *segment = symbols_segment_of(module, peek_pointer(python->evaluator.start));
    if (!segment) return 0;
    uintptr_t start = module->dlpi_addr + segment->p_vaddr;
    python->module = (struct address_range){start, start + segment->p_memsz};
    python->shares_module =
        !python->is_program && fnmatch("libpython*", basename(module->dlpi_name), 0) != 0;
    return 1;
}

static bool locate(struct interpreter *python) {
    void *evaluator = symbol("_PyEval_EvalFrameDefault"), *entry = NULL;
    Dl_info found;
    if (!evaluator || !dladdr1(evaluator, &found, &entry, RTLD_DL_SYMENT) || !entry) return false;
    python->evaluator.start = (uintptr_t)evaluator;
    python->evaluator.end = python->evaluator.start + ((const ElfW(Sym) *)entry)->st_size;
    python->is_program = program_is_python();
    return dl_iterate_phdr(find_module, python) != 0;
}

bool interpreter_is_named_in(const struct dl_phdr_info *info) {
    const ElfW(Dyn) *entry = NULL;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    uintptr_t names = 0, size = 0;
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
    }
    if (!names) return false;
    /* The dynamic loader has added the bias already, unless the section is read-only. */
    if (names < info->dlpi_addr) names += info->dlpi_addr;
    return memmem((const char *)names, size, VERSION_FUNCTION, sizeof VERSION_FUNCTION) != NULL;
}

bool interpreter_find(struct interpreter *python) {
    /* A successful lookup also keeps libpython loaded for as long as the tracer is: glibc notes
     * the dependency. */
    const char *(*get_version)(void) = symbol(VERSION_FUNCTION);
    if (!get_version) return false;
    *python = (struct interpreter){0};
    identify(python, get_version());
    if (!python->layout) return true;

    python->this_thread_state = symbol("PyGILState_GetThisThreadState");
    python->running_thread_state =
        renamed_symbol("PyThreadState_GetUnchecked", "_PyThreadState_UncheckedGet");
    python->is_finalizing = renamed_symbol("Py_IsFinalizing", "_Py_IsFinalizing");
    python->anchor = (struct python_anchor){.runtime = (uintptr_t)symbol("_PyRuntime"),
                                            .code_type = (uintptr_t)symbol("PyCode_Type"),
                                            .minor = python->layout->minor};
    if (!python->this_thread_state || !python->running_thread_state || !python->is_finalizing ||
        !locate(python))
        python->layout = NULL;
    return true;
}

bool interpreter_owns(const struct interpreter *python, uintptr_t address) {
    if (!range_has_call(python->module, address)) return false;
    if (!python->shares_module) return true;
    /* Only exported names tell the interpreter's functions from the program's. */
    Dl_info found;
    if (!dladdr(peek_pointer(address - 1), &found) || !found.dli_sname) return false;
    return strncmp(found.dli_sname + (found.dli_sname[0] == '_'), "Py", 2) == 0;
}
