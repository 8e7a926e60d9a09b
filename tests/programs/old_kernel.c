/* A preload under which syscall() lacks close_range, as before Linux 5.9. Leaves the file `refused`
 * when it has been asked. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long number, ...) {
    if (number == SYS_close_range) {
        mknod("refused", S_IFREG | 0600, 0);
        errno = ENOSYS;
        return -1;
    }
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++) words[i] = va_arg(arguments, long);
    va_end(arguments);
    static long (*real)(long, ...);
    if (!real) real = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
