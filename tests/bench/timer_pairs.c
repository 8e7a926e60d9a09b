/* Times begin/end pairs against two reads of the host's fastest clock, in the same rounds.
 *
 *     timer_pairs name|length|gptl|perf_mod|handle|shuffled|prefixed|wide REGIONS THREADS PAIRS
 *
 * Prints the median nanoseconds of two reads and of a pair, and the peak memory in KiB. */
#include <clprof.h>
#include <gptl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 21, MAX_REGIONS = 1000, MAX_THREADS = 2, ORDER = 1 << 14 };

/* At every offset in a page, but in the same places from build to build. */
static _Alignas(4096) char names[MAX_REGIONS][51];
static size_t lengths[MAX_REGIONS];
static clprof_handle handles[MAX_REGIONS];
static unsigned short order[ORDER];
static const char *variant;
static long region_count, pairs;
static pthread_barrier_t barrier;

/* In timer_pairs.f90, for one region. */
void perf_mod_open(void);
void perf_mod_pairs(long count);

static bool is_variant(const char *name) {
    return strcmp(variant, name) == 0;
}

struct result {
    double reads_ns[ROUNDS], pair_ns[ROUNDS];
};

static double cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline uint64_t read_clock(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_nsec;
#endif
}

static void read_pairs(long count) {
    static _Thread_local volatile uint64_t sum;
    for (long i = 0; i < count; i++) {
        uint64_t before = read_clock();
        sum += read_clock() - before;
    }
}

static void time_pairs(long count) {
    if (is_variant("perf_mod")) {
        perf_mod_pairs(count);
        return;
    }
    bool by_handle = is_variant("handle"), by_length = is_variant("length"),
         by_gptl = is_variant("gptl");
    long at = 0, period = is_variant("shuffled") ? ORDER : region_count;
    for (long i = 0; i < count; i++, at = at + 1 < period ? at + 1 : 0) {
        unsigned region = order[at];
        if (by_handle) {
            clprof_begin_handle(handles[region]);
            clprof_end_handle(handles[region]);
        } else if (by_length) {
            clprof_begin_n(names[region], lengths[region]);
            clprof_end_n(names[region], lengths[region]);
        } else if (by_gptl) {
            GPTLstart(names[region]);
            GPTLstop(names[region]);
        } else {
            clprof_begin(names[region]);
            clprof_end(names[region]);
        }
    }
}

static void *work(void *argument) {
    struct result *result = argument;
    clprof_begin("outer");
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        double start = cpu_ns();
        read_pairs(pairs);
        result->reads_ns[round] = (cpu_ns() - start) / (double)pairs;
        pthread_barrier_wait(&barrier);
        start = cpu_ns();
        time_pairs(pairs);
        result->pair_ns[round] = (cpu_ns() - start) / (double)pairs;
    }
    clprof_end("outer");
    return NULL;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values) {
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

/* getrusage() would give the parent's peak, which outlasts exec. */
static long peak_kib(void) {
    FILE *status = fopen("/proc/self/status", "r");
    if (!status) exit(1);
    char line[256] = "";
    while (strncmp(line, "VmHWM:", 6) != 0)
        if (!fgets(line, sizeof line, status)) exit(1);
    fclose(status);
    return strtol(line + 6, NULL, 10);
}

static void prepare(void) {
    const char *stem =
        is_variant("wide") ? "ocean:baroclinic_momentum_advection_tendency" : "ocean:step";
    if (is_variant("gptl")) GPTLinitialize();
    if (is_variant("perf_mod")) perf_mod_open();
    if (is_variant("prefixed")) clprof_set_prefix("o:");
    for (long i = 0; i < region_count; i++) {
        lengths[i] = snprintf(names[i], sizeof names[i], "%s_%d", stem, (int)i);
        handles[i] = clprof_handle_of(names[i]);
    }
    unsigned seed = 1;
    for (long i = 0; i < ORDER; i++)
        order[i] = (is_variant("shuffled") ? rand_r(&seed) : i) % region_count;
}

static uint64_t count_visits(void) {
    uint64_t visits = 0;
    for (long i = 0; i < region_count; i++) {
        struct clprof_region region;
        char name[sizeof names[i] + 2];
        stpcpy(stpcpy(name, is_variant("prefixed") ? "o:" : ""), names[i]);
        clprof_query(name, &region, sizeof region);
        visits += region.count;
    }
    return visits;
}

int main(int count, char **arguments) {
    if (count != 5) return 2;
    variant = arguments[1];
    region_count = strtol(arguments[2], NULL, 10);
    long threads = strtol(arguments[3], NULL, 10);
    pairs = strtol(arguments[4], NULL, 10) / ROUNDS;
    if (region_count < 1 || region_count > MAX_REGIONS || threads < 1 || threads > MAX_THREADS)
        return 2;
    prepare();

    struct result results[MAX_THREADS];
    pthread_t second;
    pthread_barrier_init(&barrier, NULL, threads);
    if (threads > 1) pthread_create(&second, NULL, work, &results[1]);
    work(&results[0]);
    if (threads > 1) pthread_join(second, NULL);

    printf("%.2f %.2f %ld\n", median(results[0].reads_ns), median(results[0].pair_ns), peak_kib());
    return count_visits() != (uint64_t)(pairs * ROUNDS * threads);
}
