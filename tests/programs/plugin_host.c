/* Loads, runs and unloads each plugin that is named, and prints where it was. Not linked to OpenCL.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        void (*run)(void) = plugin ? (void (*)(void))dlsym(plugin, "plugin_run") : NULL;
        if (!run) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        run(); /* @run */
        printf("%p\n", (void *)run);
        if (dlclose(plugin) != 0 || dlopen(argv[i], RTLD_NOW | RTLD_NOLOAD)) return 1;
    }
    if (argc > 1) usleep(150000); /* the tracer's thread must not call into what is gone */
    return 0;
}
