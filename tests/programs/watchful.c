/* Looks for signs of a sampler, before and after its first traced call, and prints what it finds.
 */
#include "scenario.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>

static volatile sig_atomic_t signals;

static void count_signal(int number) {
    (void)number;
    signals++;
}

/* Sleeps that SA_RESTART does not resume, between just enough work for a CPU timer to expire. */
static int count_interruptions(void) {
    int count = 0;
    for (int i = 0; i < 400; i++) {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 10000; clock() < end;) continue;
        struct timespec nap = {0, 20000};
        count += (i % 2 ? nanosleep(&nap, NULL) : ppoll(NULL, 0, &nap, NULL)) != 0;
    }
    return count;
}

static int count_entries(const char *path) {
    int count = 0;
    DIR *folder = opendir(path);
    REQUIRE(folder);
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void look_around(void) {
    int interruptions = count_interruptions();
    bool has_child = waitpid(-1, NULL, WNOHANG | __WALL) >= 0 || errno != ECHILD;
    printf("%d interruptions, %d signals, %d children, %d descriptors\n", interruptions, signals,
           has_child, count_entries("/proc/self/fd"));
}

/* With an argument, the program has its own use for SIGURG. */
int main(int argc, char **argv) {
    (void)argv;
    signal(SIGCHLD, count_signal);
    signal(SIGSYS, count_signal);
    if (argc > 1) signal(SIGURG, count_signal);
    look_around();
    printf("%ld thread\n", own_status("Threads:"));
    open_tick();
    run_ticks(100);
    look_around();
    return 0;
}
