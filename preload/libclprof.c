/* The top of the library: its constructor and destructor, and the wrappers that get the last
 * records out when the process ends or replaces itself. */
#include "preload/base/backend.h"
#include "preload/core/collector.h"
#include "preload/core/process.h"
#include "preload/core/thread.h"

#include <alloca.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

/* X(name, parameters, arguments) */
#define EXEC_FUNCTIONS(X)                                                                          \
    X(execve, (const char *path, char *const argv[], char *const envp[]), (path, argv, envp))      \
    X(execv, (const char *path, char *const argv[]), (path, argv))                                 \
    X(execvp, (const char *file, char *const argv[]), (file, argv))                                \
    X(execvpe, (const char *file, char *const argv[], char *const envp[]), (file, argv, envp))     \
    X(fexecve, (int fd, char *const argv[], char *const envp[]), (fd, argv, envp))                 \
    X(execveat, (int fd, const char *path, char *const argv[], char *const envp[], int flags),     \
      (fd, path, argv, envp, flags))

static struct {
    void (*exit)(int status);
    int (*daemon)(int keep_folder, int keep_streams);
#define X(name, parameters, arguments) int(*name) parameters; /* NOLINT(bugprone-macro-*) */
    EXEC_FUNCTIONS(X)
#undef X
} wrapped;

/* The constructor does this, since dlsym() is not safe in a signal handler or after vfork(). */
static void find_wrapped(void) {
    if (wrapped.exit) return;
#define X(name, parameters, arguments) *(void **)&wrapped.name = dlsym(RTLD_NEXT, #name);
    EXEC_FUNCTIONS(X)
#undef X
    *(void **)&wrapped.daemon = dlsym(RTLD_NEXT, "daemon");
    *(void **)&wrapped.exit = dlsym(RTLD_NEXT, "_exit");
    dlerror();
}

/* This is called in every process that inherits LD_PRELOAD, so it does as little as it can. */
__attribute__((constructor)) static void load(void) {
    PRESERVE_ERRNO;
    process_load();
    find_wrapped();
    BACKENDS_CALL(load);
}

static void flush_at_exit(int status, void *unused) {
    (void)status, (void)unused;
    collector_stop_polling();
    collector_flush(END_EXIT);
}

/* A handler that is registered while exit() calls the destructors comes after them all, so the
 * calls that they make are in the trace. */
__attribute__((destructor)) static void unload(void) {
    if (!tracer.started || tracer.off) return;
    struct thread *thread = this_thread.state;
    if (thread && thread->id && !this_thread.in_tracer) thread_define(thread);
    if (on_exit(flush_at_exit, NULL) != 0) flush_at_exit(0, NULL);
}

EXPORT void _exit(int status) {
    find_wrapped();
    collector_flush(END_EXIT);
    wrapped.exit(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status) __attribute__((alias("_exit")));

/* The parent ends in there, by a call of _exit() that stays inside the C library. */
EXPORT int daemon(int nochdir, int noclose) {
    find_wrapped();
    collector_flush(END_EXIT);
    int result = wrapped.daemon(nochdir, noclose);
    collector_resume(END_EXIT);
    return result;
}

#define X(name, parameters, arguments)                                                             \
    EXPORT int name parameters {                                                                   \
        find_wrapped();                                                                            \
        BACKENDS_CALL(before_exec);                                                                \
        collector_flush(END_EXEC);                                                                 \
        errno = ENOSYS;                                                                            \
        int result = wrapped.name ? wrapped.name arguments : -1;                                   \
        collector_resume(END_EXEC);                                                                \
        return result;                                                                             \
    }
EXEC_FUNCTIONS(X)
#undef X

enum list_form { WITH_PATH, WITH_SEARCH, WITH_ENVIRONMENT };

static int exec_list(enum list_form form, const char *path, const char *first, va_list rest) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *)) count++;
    va_end(counted);

    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) argv[i] = va_arg(rest, char *);
    if (form == WITH_ENVIRONMENT) return execve(path, argv, va_arg(rest, char **));
    return form == WITH_SEARCH ? execvp(path, argv) : execv(path, argv);
}

#define EXEC_LIST(name, form)                                                                      \
    EXPORT int name(const char *path, const char *arg, ...) {                                      \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int result = exec_list(form, path, arg, rest);                                             \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
EXEC_LIST(execl, WITH_PATH)
EXEC_LIST(execlp, WITH_SEARCH)
EXEC_LIST(execle, WITH_ENVIRONMENT)
