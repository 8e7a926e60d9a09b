/* Forks while another thread keeps the timers' lock busy, with fork handlers that use regions and
 * wait for that thread. With the argument "early" they are registered before any library's. */
#include "common.h"

#include <clprof.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FORKS = 100, PATIENCE_S = 60 };

static atomic_bool done;
static atomic_uint rounds;

static void *keep_busy(void *unused) {
    for (; !done; rounds++) {
        char name[32];
        snprintf(name, sizeof name, "name %u", rounds % 5000);
        clprof_add_time(name, 1, 1);
        clprof_allocated(name, rounds);
        clprof_set_thread_prefix(rounds % 2 ? "odd " : "");
        clprof_query(name, NULL, 0);
    }
    return unused;
}

static uint64_t visits(const char *name) {
    struct clprof_region region;
    clprof_query(name, &region, sizeof region);
    return region.count;
}

static void prepare(void) {
    clprof_begin("fork");
    for (unsigned seen = rounds; rounds - seen < 2;) usleep(100);
}

static void in_parent(void) {
    clprof_end("fork");
}

static void in_child(void) {
    alarm(PATIENCE_S);
    clprof_end("fork");
    clprof_add_time("handler", 1, 1);
}

static void register_if_early(int count, char **arguments) {
    (void)arguments;
    if (count > 1) pthread_atfork(prepare, in_parent, in_child);
}

__attribute__((section(".preinit_array"), used)) static void *preinit = register_if_early;

int main(int count, char **arguments) {
    (void)arguments;
    alarm(PATIENCE_S);
    if (count == 1) pthread_atfork(prepare, in_parent, in_child);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
    for (uint64_t i = 1; i <= FORKS; i++) {
        if (fork() == 0)
            _exit(visits("fork") != i || visits("handler") != 1 || !visits("name 0") ||
                  clprof_report_file("/dev/null") != 0);
        int status;
        REQUIRE(wait(&status) > 0 && status == 0);
    }
    done = true;
    pthread_join(thread, NULL);
    printf("%d forks\n", (int)visits("fork"));
    return 0;
}
