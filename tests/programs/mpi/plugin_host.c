/* Runs main() of the plugin named by its argument. MPI arrives with the plugin, under RTLD_LOCAL.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*run)(void) = plugin ? dlsym(plugin, "main") : NULL;
    if (run) return run();
    fprintf(stderr, "%s\n", dlerror());
    return 2;
}
