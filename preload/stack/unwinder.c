#include "preload/stack/unwinder.h"

#include "preload/stack/modules.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef int backtrace_function(void **addresses, int limit);

static struct {
    atomic_flag tried;
    backtrace_function *_Atomic backtrace; /* publishes the rest */
    uint32_t epoch;
    int pipe_ends[2];
    struct stat pipe;
} libunwind;

/* libunwind tests addresses by writing them to a pipe whose numbers it remembers. If the program
 * has closed those, they may now be its own files. */
static bool pipe_is_intact(void) {
    for (int i = 0; i < 2; i++) {
        struct stat now;
        if (fstat(libunwind.pipe_ends[i], &now) != 0 || !S_ISFIFO(now.st_mode) ||
            now.st_ino != libunwind.pipe.st_ino || now.st_dev != libunwind.pipe.st_dev)
            return false;
    }
    return true;
}

/* Local, or its _Unwind_* would replace the C++ runtime's. A copy that the program has loaded is
 * left alone: its pipe and its cache are of unknown age. */
static void load_libunwind(void) {
    static const char name[] = "libunwind.so.8";
    if (dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) return;
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL), *address;
    backtrace_function *run =
        library ? (backtrace_function *)dlsym(library, "unw_backtrace") : NULL;
    dlerror();
    /* Its first run opens the pipe, on the lowest free numbers. */
    if (!run || pipe2(libunwind.pipe_ends, O_CLOEXEC) != 0) return;
    close(libunwind.pipe_ends[0]);
    close(libunwind.pipe_ends[1]);
    if (libunwind.pipe_ends[0] <= STDERR_FILENO) return; /* the program counts on getting those */
    libunwind.epoch = modules_epoch();
    modules_enter();
    run(&address, 1);
    modules_leave();
    if (fstat(libunwind.pipe_ends[0], &libunwind.pipe) == 0) libunwind.backtrace = run;
}

/* By its library, because a libunwind that the program links to takes over the name. */
static backtrace_function *libc_backtrace(void) {
    static backtrace_function *_Atomic found;
    if (!found) {
        void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
        found = libc ? (backtrace_function *)dlsym(libc, "backtrace") : backtrace;
    }
    return found;
}

static backtrace_function *choose(void) {
    if (!atomic_flag_test_and_set(&libunwind.tried)) load_libunwind();
    backtrace_function *run = libunwind.backtrace;
    /* Once a library has gone, libunwind's cache can cut stacks short, and cannot be flushed. */
    return run && libunwind.epoch == modules_epoch() && pipe_is_intact() ? run : libc_backtrace();
}

size_t unwinder_run(uintptr_t *addresses, size_t limit, const void *first) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    backtrace_function *run = choose();
    modules_enter();
    int found = run((void **)addresses, (int)(limit + UNWINDER_OWN_FRAMES));
    modules_leave();
    pthread_setcancelstate(cancel_state, NULL);

    for (int own = 0; own < found && own <= UNWINDER_OWN_FRAMES; own++) {
        if (addresses[own] != (uintptr_t)first) continue;
        size_t count = (size_t)(found - own) < limit ? (size_t)(found - own) : limit;
        memmove(addresses, addresses + own, count * sizeof *addresses);
        while (count > 1 && !addresses[count - 1]) count--;
        return count;
    }
    addresses[0] = (uintptr_t)first;
    return 1;
}
