/* As a library: its constructor waits for a thread that launches, while dlopen() holds its lock.
 * As a program: sets OpenCL up, and loads that library. */
#include "scenario.h"

#include <dlfcn.h>
#include <pthread.h>

void launch_one(void);

#ifdef LIBRARY
static void *launch(void *unused) {
    launch_one();
    return unused;
}

__attribute__((constructor)) static void warm_up(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, launch, NULL) == 0);
    pthread_join(thread, NULL);
}
#else
void launch_one(void) {
    run_ticks(1);
}

int main(int argc, char **argv) {
    alarm(60);
    open_tick();
    launch_one();
    REQUIRE(dlopen(argv[argc - 1], RTLD_NOW));
    return 0;
}
#endif
