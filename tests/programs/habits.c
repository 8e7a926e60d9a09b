/* What programs do with signals, descriptors, threads and errno, and must still be able to. */
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>

static void keeps_errno(void) {
    char byte;
    cl_event event;
    for (int i = 0; i < 100; i++) {
        errno = EDOM;
        cl_command_queue queue = setup_queue(&cl, 0);
        cl_kernel kernel = setup_kernel(&cl, "tick");
        LAUNCH(queue, kernel, 1, &event);
        CHECK(clWaitForEvents(1, &event));
        CHECK(clEnqueueReadBuffer(queue, cl.buffer, CL_TRUE, 0, 1, &byte, 0, NULL, NULL));
        REQUIRE(clFinish(NULL) != CL_SUCCESS);
        CHECK(clReleaseEvent(event));
        CHECK(clReleaseKernel(kernel));
        CHECK(clReleaseCommandQueue(queue));
        REQUIRE(errno == EDOM);
    }
}

/* A thread of the tracer's that had a signal unblocked would take it, and the process would die. */
static void signals(void) {
    run_ticks(100);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf("%d has an action\n", number);
    }
    sigset_t set, before;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, &before);
    printf("blocked before: %d\n", !sigisemptyset(&before));
    kill(getpid(), SIGUSR1);
    kill(getpid(), SIGTERM);
    usleep(150000);
    for (int i = 0; i < 2; i++) printf("took %d\n", sigwaitinfo(&set, NULL));
}

static void every(long microseconds, void (*handler)(int)) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void do_nothing(int number) {
    (void)number;
}

static void interrupted(void) {
    every(100, do_nothing);
    for (int i = 0; i < 1000; i++) run_ticks(100);
    every(0, SIG_IGN);
}

static void leave(int number) {
    (void)number;
    exit(7); /* NOLINT(bugprone-signal-handler): programs do, so the tracer must cope */
}

static void exit_in_handler(void) {
    run_ticks(100);
    every(3000 + getpid() % 997, leave);
    for (;;) run_ticks(10);
}

static void launch_at_exit(void) {
    run_ticks(50);
}

static void exit_handler(void) {
    run_ticks(50);
    exit(0);
}

static void *run_hundred(void *unused) {
    run_ticks(100);
    return unused;
}

static void small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    REQUIRE(pthread_create(&thread, &attributes, run_hundred, NULL) == 0);
    pthread_join(thread, NULL);
}

static void *outlive_main(void *unused) {
    usleep(250000);
    return run_hundred(unused);
}

static void main_leaves_first(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, outlive_main, NULL) == 0);
    pthread_exit(NULL);
}

static void *launch_and_go(void *unused) {
    launch_ticks(100);
    return unused;
}

static void thread_leaves_commands(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, launch_and_go, NULL) == 0);
    pthread_join(thread, NULL);
    CHECK(clFinish(cl.queue));
}

static void cancelled(void) {
    /* Acted on at the first cancellation point; the driver has none. */
    pthread_cancel(pthread_self());
    run_ticks(100);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    puts("not cancelled");
}

FRAME static void new_stacks(int depth) {
    volatile char page[4096]; /* an unwinder probes each new page of the stack */
    page[0] = 0;
    run_ticks(1);
    if (depth > 1) new_stacks(depth - 1 + page[0]);
    KEEP_FRAME();
}

static void own_descriptors(int first) {
    enum { FILES = 40 };
    static const char content[] = "mine";
    run_ticks(50);
    closefrom(first);
    for (int i = first; i < FILES; i++) {
        char name[32];
        snprintf(name, sizeof name, "file-%d", i);
        REQUIRE(open(name, O_RDWR | O_CREAT, 0600) == i);
        REQUIRE(pwrite(i, content, sizeof content, 0) == sizeof content);
    }
    new_stacks(50);
    usleep(250000);
    for (int i = first; i < FILES; i++) {
        struct stat status;
        REQUIRE(fstat(i, &status) == 0 && S_ISREG(status.st_mode) &&
                status.st_size == sizeof content);
        REQUIRE(lseek(i, 0, SEEK_CUR) == 0);
    }
}

static void closes_descriptors(void) {
    own_descriptors(3);
}

static void closes_streams_too(void) {
    own_descriptors(0);
}

/* The lowest free number is the program's to take, as when it redirects stdin by close and open. */
static void reopens_stdin(void) {
    run_ticks(100);
    REQUIRE(open("/dev/null", O_RDONLY) == STDIN_FILENO);
}

static void changes_folder(void) {
    run_ticks(100);
}

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    if (strcmp(argv[1], "exit_handler") == 0) atexit(launch_at_exit); /* runs after the tracer's */
    if (strcmp(argv[1], "reopens_stdin") == 0) close(STDIN_FILENO);
    if (strcmp(argv[1], "changes_folder") == 0)
        REQUIRE(mkdir("sub", 0700) == 0 && chdir("sub") == 0);
    open_tick();
    SCENARIO_RUN(argv[1], SCENARIO(keeps_errno), SCENARIO(signals), SCENARIO(interrupted),
                 SCENARIO(exit_in_handler), SCENARIO(exit_handler), SCENARIO(small_stack),
                 SCENARIO(main_leaves_first), SCENARIO(thread_leaves_commands), SCENARIO(cancelled),
                 SCENARIO(closes_descriptors), SCENARIO(closes_streams_too),
                 SCENARIO(reopens_stdin), SCENARIO(changes_folder));
    return 0;
}
