#include "timers/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct reading {
    uint64_t ticks, ns;
};

bool clock_counts_cycles;
static struct reading origin;

/* The kernel stops using this clock source when the counters of the cores disagree or change rate.
 */
static bool kernel_trusts_cycles(void) {
#ifdef __x86_64__
    char name[8] = "";
    int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    bool trusted = read(fd, name, sizeof name - 1) > 0 && strcmp(name, "tsc\n") == 0;
    close(fd);
    return trusted;
#else
    return false;
#endif
}

/* Both clocks at one moment: the tightest of a few tries, since any one can be interrupted. */
static struct reading read_both(void) {
    struct reading best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t before = clock_ticks(), ns = clock_read_ns(CLOCK_MONOTONIC);
        uint64_t width = clock_ticks() - before;
        if (width >= tightest) continue;
        tightest = width;
        best = (struct reading){clock_counts_cycles ? before + width / 2 : ns, ns};
    }
    return best;
}

static void choose(void) {
    int saved_errno = errno;
    clock_counts_cycles = kernel_trusts_cycles();
    origin = read_both();
    errno = saved_errno;
}

void clock_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
}

double clock_ns_per_tick(void) {
    if (!clock_counts_cycles) return 1;
    struct reading now = read_both();
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}

/* A piece is added each time the clock's age has doubled. The rate's error halves as the pieces
 * double in length, so each adds the same few tens of nanoseconds at most. */
void clock_map_refine(struct clock_map *map) {
    if (map->count == 0) {
        map->pieces[map->count++] =
            (struct clock_piece){origin.ticks, origin.ns, clock_ns_per_tick()};
    }
    uint64_t now = clock_ticks(), last_age = map->pieces[map->count - 1].ticks - origin.ticks;
    if (now - origin.ticks <= 2 * last_age ||
        map->count == sizeof map->pieces / sizeof *map->pieces)
        return;
    struct clock_piece piece = {now, clock_map_ns(map, now), clock_ns_per_tick()};
    map->pieces[map->count++] = piece;
}
