/* A preload under which the kernel seems not to keep time by the cycle counter. Leaves the file
 * `asked` when the tracer has looked. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (strstr(path, "/current_clocksource")) {
        mknod("asked", S_IFREG | 0600, 0);
        path = "/proc/sys/kernel/ostype";
    }
    return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, "open"))(path, flags, mode);
}
