/* The host clock of the timers and the tracer: the cycle counter where the kernel itself keeps time
 * with it, else CLOCK_MONOTONIC. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

extern __attribute__((visibility("hidden"))) bool clock_counts_cycles;

/* Chooses the clock. Must have returned before any other function here is used; may be repeated. */
void clock_start(void);

static inline uint64_t clock_read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline double clock_seconds(clockid_t clock) {
    return (double)clock_read_ns(clock) / 1e9;
}

static inline uint64_t clock_ticks(void) {
#ifdef __x86_64__
    if (__builtin_expect(clock_counts_cycles, 1)) return __builtin_ia32_rdtsc();
#endif
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* clock_ticks() without its test, which may be used if clock_has_fast_ticks(). On x86-64 it has no
 * call in it, so its caller need not save registers. */
#ifdef __x86_64__
#define clock_has_fast_ticks() clock_counts_cycles
static inline uint64_t clock_fast_ticks(void) {
    return __builtin_ia32_rdtsc();
}
#else
#define clock_has_fast_ticks() true
#define clock_fast_ticks clock_ticks
#endif

/* The length of a tick, measured from clock_start() until now. Costs about 0.2 µs. */
double clock_ns_per_tick(void);

static inline uint64_t clock_to_ns(uint64_t ticks, double ns_per_tick) {
    return (uint64_t)((double)ticks * ns_per_tick);
}

/* Maps ticks to CLOCK_MONOTONIC by a piecewise linear function, so that a tick keeps its time and
 * its order however late it is converted. Belongs to one thread. All zero before first use. */
struct clock_map {
    unsigned count;
    struct clock_piece {
        uint64_t ticks, ns;
        double ns_per_tick;
    } pieces[64];
};

/* Call before the first conversion, and then every now and again to sharpen later ones. */
void clock_map_refine(struct clock_map *map);

static inline uint64_t clock_map_ns(const struct clock_map *map, uint64_t ticks) {
    const struct clock_piece *piece = &map->pieces[map->count - 1];
    while (ticks < piece->ticks && piece > map->pieces) piece--;
    return piece->ns + (int64_t)((double)(int64_t)(ticks - piece->ticks) * piece->ns_per_tick);
}
