#include "preload/base/sanitizers.h"

#include "preload/base/tracer.h"

#include <stdlib.h>

#define WEAK __attribute__((weak, visibility("default")))

WEAK void lsan_add_root(const void *start, size_t size) __asm__("__lsan_register_root_region");
WEAK void lsan_ignore(const void *block) __asm__("__lsan_ignore_object");

/* From the linker. */
extern const char variables_start[] __asm__("__bss_start"), variables_end[] __asm__("_end");

/* ASan ends a process in which a library is loaded before it, for fear that this has a malloc() of
 * its own. A program's own definition of this function comes first, and then it takes the
 * launcher, which sets the same option in the environment. */
EXPORT const char *asan_default_options(void) __asm__("__asan_default_options");
EXPORT const char *asan_default_options(void) {
    return "verify_asan_link_order=0";
}

void sanitizers_add_root(const void *start, size_t size) {
    if (lsan_add_root) lsan_add_root(start, size);
}

void sanitizers_ignore_leak(const void *block) {
    if (lsan_ignore && block) lsan_ignore(block);
}

/* This avoids memcpy(), which ASan would stop at the gaps between instrumented variables. */
__attribute__((no_sanitize("address"))) void sanitizers_ignore_inherited(void) {
    if (!lsan_ignore) return;
    const void *const volatile *variables = (const void *)((uintptr_t)variables_start & -8);
    size_t count = ((uintptr_t)variables_end - (uintptr_t)variables) / sizeof *variables;
    const void **copy = malloc(count * sizeof *copy);
    for (size_t i = 0; copy && i < count; i++) copy[i] = variables[i];
    sanitizers_ignore_leak(copy);
} /* NOLINT(clang-analyzer-unix.Malloc): the copy keeps the blocks reachable */
