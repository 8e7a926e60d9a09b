/* Functions of known length, for host samples. Each scenario prints what it measured itself, as
 * lines of a function's name and its nanoseconds. */
#include "scenario.h"

#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define MS 1000000L

static long length_ns; /* of a scenario, roughly */

static inline __attribute__((always_inline)) long clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

#define SPIN(duration_ns)                                                                          \
    for (long end_ns = clock_ns(CLOCK_MONOTONIC) + (duration_ns);                                  \
         clock_ns(CLOCK_MONOTONIC) < end_ns;)                                                      \
        for (volatile int i = 0; i < 2000; i++) continue

#define SLEEP(duration_ns)                                                                         \
    REQUIRE(                                                                                       \
        nanosleep(&(struct timespec){(duration_ns) / (1000 * MS), (duration_ns) % (1000 * MS)},    \
                  NULL) == 0)

/* Neither inlined, cloned nor merged with its twin. */
#if __has_attribute(noipa)
#define FUNCTION __attribute__((noipa)) static void
#else
#define FUNCTION FRAME static void
#endif

#define TIMED(function, ...)                                                                       \
    do {                                                                                           \
        long start_ns = clock_ns(CLOCK_MONOTONIC);                                                 \
        function(__VA_ARGS__);                                                                     \
        printf(#function " %ld\n", clock_ns(CLOCK_MONOTONIC) - start_ns);                          \
    } while (0)

FUNCTION compute(long duration_ns) {
    SPIN(duration_ns); /* @compute */
}

FUNCTION refine(long duration_ns) {
    SPIN(duration_ns);
}

FUNCTION doze(long duration_ns) {
    SLEEP(duration_ns); /* @doze */
}

/* A process at the other end of two pipes answers each request after the time that it names. */
static int requests[2], answers[2];

static void start_peer(void) {
    REQUIRE(pipe(requests) == 0 && pipe(answers) == 0);
    if (fork()) return;
    close(requests[1]);
    for (long delay_ns; read(requests[0], &delay_ns, sizeof delay_ns) > 0;) {
        SLEEP(delay_ns);
        REQUIRE(write(answers[1], "x", 1) == 1);
    }
    _exit(0);
}

FUNCTION receive(long duration_ns) {
    char buffer[100000]; /* more than any copy of a running thread's stack */
    REQUIRE(write(requests[1], &duration_ns, sizeof duration_ns) > 0);
    REQUIRE(read(answers[0], buffer, sizeof buffer) == 1);
}

static void run_rounds(long rounds) {
    long tenth_ns = length_ns / rounds / 10;
    for (long i = 0; i < rounds; i++) {
        TIMED(compute, 4 * tenth_ns); /* @calls_compute */
        TIMED(doze, 3 * tenth_ns);
        TIMED(refine, tenth_ns);
        TIMED(receive, 2 * tenth_ns);
    }
}

static void phases(void) {
    start_peer();
    open_tick();
    run_rounds(1);
}

/* Rounds of about 7 ms, so that no function lasts more than a sample or two. */
static void rounds(void) {
    start_peer();
    open_tick();
    run_rounds(length_ns / (7 * MS));
}

static void before_first_call(void) {
    start_peer();
    run_rounds(1);
    open_tick();
    run_ticks(1);
}

static void forked(void) {
    open_tick();
    TIMED(compute, length_ns / 4);
    fflush(stdout);
    pid_t child = fork();
    if (child) return await_child(child);
    run_ticks(1);
    TIMED(compute, length_ns / 4);
    TIMED(doze, length_ns / 2);
}

/* With the simulated driver, SIM_KERNEL_NS says how long each wait is. */
static void between_waits(void) {
    open_tick();
    for (long start_ns = clock_ns(CLOCK_MONOTONIC);
         clock_ns(CLOCK_MONOTONIC) < start_ns + length_ns;) {
        run_ticks(1);
        compute(MS);
    }
}

FUNCTION copy_zeros(long duration_ns) {
    static char zeros[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    for (long end_ns = clock_ns(CLOCK_MONOTONIC) + duration_ns; clock_ns(CLOCK_MONOTONIC) < end_ns;)
        REQUIRE(read(fd, zeros, sizeof zeros) > 0);
}

static void in_kernel(void) {
    open_tick();
    TIMED(compute, length_ns / 2);
    TIMED(copy_zeros, length_ns / 2);
}

static void *compete(void *unused) {
    long cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    TIMED(compute, length_ns);
    printf("cpu %ld\n", clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
    return unused;
}

static void on_one_core(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    open_tick();
    pthread_t others[2];
    for (int i = 0; i < 2; i++) REQUIRE(pthread_create(&others[i], NULL, compete, NULL) == 0);
    compete(NULL);
    for (int i = 0; i < 2; i++) pthread_join(others[i], NULL);
}

FUNCTION descend(int depth) { /* NOLINT(misc-no-recursion) */
    if (depth)
        descend(depth - 1);
    else
        compute(length_ns / 4);
    KEEP_FRAME();
}

FUNCTION with_large_frame(void) {
    volatile char local[100000];
    local[0] = 0;
    refine(length_ns / 4 + local[0]);
    KEEP_FRAME();
}

FUNCTION note_return_address(void *volatile *word) {
    *word = __builtin_return_address(0);
}

/* Its memory is full of return addresses that are no longer in use. */
FUNCTION with_alloca(long bytes) {
    void *volatile *local = alloca(bytes);
    for (size_t i = 0; i < bytes / sizeof *local; i++) note_return_address(&local[i]);
    doze(length_ns / 4);
    KEEP_FRAME();
}

static void odd_frames(void) {
    open_tick();
    descend(200);
    with_large_frame();
    with_alloca(5000);
    KEEP_FRAME();
}

static void *work_and_call(void *unused) {
    pthread_setname_np(pthread_self(), "latecomer");
    TIMED(refine, length_ns / 2);
    run_ticks(1);
    TIMED(refine, length_ns / 2);
    return unused;
}

static void late_caller(void) {
    open_tick();
    pthread_t other;
    REQUIRE(pthread_create(&other, NULL, work_and_call, NULL) == 0);
    pthread_join(other, NULL);
}

static void team(void) {
    open_tick();
#ifdef _OPENMP
#pragma omp parallel num_threads(3)
#endif
    TIMED(compute, length_ns);
}

static void crowd(void) {
    open_tick();
    pthread_t others[24];
    for (int i = 0; i < 24; i++) REQUIRE(pthread_create(&others[i], NULL, compete, NULL) == 0);
    compute(length_ns * 3 / 4);
    printf("pinned %ld\n", own_status("VmPin:") * 1024);
    for (int i = 0; i < 24; i++) pthread_join(others[i], NULL);
}

static void busy_device(void) {
    cl = setup_open("kernel void tick(global int *x) {\n"
                    "    for (int i = 0; i < 20000000; i++) x[0] = x[x[0] & 1] * 3 + i;\n"
                    "}\n");
    tick = setup_kernel(&cl, "tick");
    for (long start_ns = clock_ns(CLOCK_MONOTONIC);
         clock_ns(CLOCK_MONOTONIC) < start_ns + length_ns;)
        run_ticks(1);
    TIMED(compute, length_ns / 4);
}

/* Nobody takes the snapshots while the launcher is stopped, and a timer's signal is blocked. */
static void unobserved(void) {
    compute(length_ns / 4);
    REQUIRE(kill(getppid(), SIGSTOP) == 0);
    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < length_ns / 2) compute(MS);
    REQUIRE(kill(getppid(), SIGCONT) == 0);
    compute(length_ns / 4);
    open_tick();
    compute(length_ns / 4);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    compute(length_ns / 2);
}

static void as_rank(void) {
#ifdef WITH_MPI
    int rank;
    TIMED(refine, length_ns / 2);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    TIMED(compute, length_ns / 2);
    if (rank) TIMED(doze, length_ns);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
}

/* A fixed amount of work, for timing. */
static void fixed_work(void) {
    open_tick();
    long start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t value = (uint64_t)start_ns;
    for (long i = 0; i < length_ns; i++) value = value * value + 1;
    __asm__ volatile("" : : "r"(value) : "memory");
    printf("cpu %ld\n", clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    length_ns = strtol(argv[2], NULL, 10) * MS;
    SCENARIO_RUN(argv[1], SCENARIO(phases), SCENARIO(rounds), SCENARIO(before_first_call),
                 SCENARIO(between_waits), SCENARIO(in_kernel), SCENARIO(on_one_core),
                 SCENARIO(odd_frames), SCENARIO(late_caller), SCENARIO(team), SCENARIO(crowd),
                 SCENARIO(forked), SCENARIO(busy_device), SCENARIO(unobserved), SCENARIO(as_rank),
                 SCENARIO(fixed_work));
    return 0;
}
