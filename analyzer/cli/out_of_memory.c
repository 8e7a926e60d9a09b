/* Ends the program with a message and its documented status when any allocation fails. Left to
 * themselves, GLib aborts in several ways, libdw and libiberty exit with the status of a
 * regression, and others return less than was asked. Only the programs link this, not the tests. */
#include "analyzer/base/error.h"
#include "analyzer/base/target.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void check(bool failed) {
    if (!failed) return;
    target_abandon();
    fputs("clprof-report: out of memory; try --jobs 1, fewer traces, or a higher limit\n", stderr);
    _exit(STATUS_UNUSABLE);
}

/* Before glibc 2.34, dlsym() calls calloc(), and can do without its result. */
static void *find_next(const char *name) {
    static __thread volatile bool searching;
    if (searching) return NULL;
    searching = true;
    void *next = dlsym(RTLD_NEXT, name);
    searching = false;
    return next;
}

#define CHECKED(type, name, parameters, arguments, failed)                                         \
    __attribute__((visibility("default"))) type name parameters {                                  \
        static __typeof__(name) *_Atomic next;                                                     \
        if (!next) next = find_next(#name);                                                        \
        if (!next) return 0;                                                                       \
        type result = next arguments;                                                              \
        check(failed);                                                                             \
        return result;                                                                             \
    }

CHECKED(void *, malloc, (size_t size), (size), !result)
CHECKED(void *, calloc, (size_t nmemb, size_t size), (nmemb, size), !result)
CHECKED(void *, realloc, (void *ptr, size_t size), (ptr, size), !result && size)
CHECKED(int, posix_memalign, (void **memptr, size_t alignment, size_t size),
        (memptr, alignment, size), result == ENOMEM)
