#include "preload/ending.h"

#include "preload/opencl/oclgrind.h"
#include "preload/output/collector.h"
#include "preload/thread.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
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
} next;

void ending_load(void) {
    if (next.exit) return;
#define X(name, parameters, arguments) *(void **)&next.name = dlsym(RTLD_NEXT, #name);
    EXEC_FUNCTIONS(X)
#undef X
    *(void **)&next.daemon = dlsym(RTLD_NEXT, "daemon");
    *(void **)&next.exit = dlsym(RTLD_NEXT, "_exit");
    dlerror();
}

static void finish(void) {
    collector_flush(END_EXIT);
}

static void finish_last(int status, void *unused) {
    (void)status, (void)unused;
    collector_stop_polling();
    finish();
}

/* A handler that is registered while exit() runs the destructors comes after them all, so the calls
 * that they make are in the trace. */
__attribute__((destructor)) static void unload(void) {
    if (!tracer.started || tracer.off) return;
    if (local.thread && local.thread->id && !local.inside) thread_define(local.thread);
    if (on_exit(finish_last, NULL) != 0) finish_last(0, NULL);
}

void ending_watch(void) {
    static atomic_flag watching;
    if (!atomic_flag_test_and_set(&watching)) at_quick_exit(finish);
}

/* Handlers run newest first, so this one finds the driver still whole. */
void ending_watch_driver(void) {
    atexit(collector_stop_polling);
}

EXPORT void _exit(int status) {
    ending_load();
    finish();
    next.exit(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status) __attribute__((alias("_exit")));

/* The parent ends in there, by a call of _exit() that stays inside the C library. */
EXPORT int daemon(int nochdir, int noclose) {
    ending_load();
    finish();
    int result = next.daemon(nochdir, noclose);
    collector_resume();
    return result;
}

#define X(name, parameters, arguments)                                                             \
    EXPORT int name parameters {                                                                   \
        ending_load();                                                                             \
        oclgrind_before_exec();                                                                    \
        collector_flush(END_EXEC);                                                                 \
        errno = ENOSYS;                                                                            \
        int result = next.name ? next.name arguments : -1;                                         \
        collector_resume();                                                                        \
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
