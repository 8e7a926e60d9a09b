/* endings WAIT ENDING [MICROSECONDS BETWEEN THEM]: launches 100 ticks, waits, and ends. */
#include "scenario.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

static cl_event last;

static void finish(void) {
    CHECK(clFinish(cl.queue));
}

static void event(void) {
    CHECK(clWaitForEvents(1, &last));
}

static void blocking_read(void) {
    char byte;
    CHECK(clEnqueueReadBuffer(cl.queue, cl.buffer, CL_TRUE, 0, 1, &byte, 0, NULL, NULL));
}

static void polling(void) {
    CHECK(clFlush(cl.queue));
    while (status_of(last) != CL_COMPLETE) usleep(50);
}

static void post(cl_event done, cl_int status, void *semaphore) {
    (void)done, (void)status;
    sem_post(semaphore);
}

static void callback(void) {
    static sem_t done;
    sem_init(&done, 0, 0);
    CHECK(clSetEventCallback(last, CL_COMPLETE, post, &done));
    CHECK(clFlush(cl.queue));
    while (sem_wait(&done) != 0) continue;
}

static void killed(void) {
    kill(getpid(), SIGKILL);
}

static void terminated(void) {
    kill(getpid(), SIGTERM);
    pause();
}

static void segfault(void) {
    static volatile char *volatile nowhere;
    *nowhere = 0; /* NOLINT(clang-analyzer-core.NullDereference): the crash is the point */
}

static void plain_exit(void) {
    exit(0);
}

static void posix_exit(void) {
    _exit(0);
}

static void iso_exit(void) {
    _Exit(0);
}

static void quick(void) {
    quick_exit(0);
}

static void exec_list(void) {
    execlp("true", "true", NULL);
}

static void exec_vector(void) {
    execve("/bin/true", (char *[]){"true", NULL}, environ);
}

static void exec_again(void) {
    execl("/proc/self/exe", "endings", "finish", "plain_exit", NULL);
}

static void exec_fails(void) {
    execl("./no-such-program", "none", NULL);
    run_ticks(100);
    exit(0);
}

static ssize_t fail_to_exec(void *cookie, const char *bytes, size_t size) {
    (void)cookie, (void)bytes;
    execl("./no-such-program", "none", NULL);
    usleep(300000); /* time for a checkpoint that must not come */
    return (ssize_t)size;
}

/* Streams are flushed after all exit handlers, which is when another thread's exec can fail too. */
static void exec_fails_in_exit(void) {
    fputc('x', fopencookie(NULL, "w", (cookie_io_functions_t){.write = fail_to_exec}));
    exit(0);
}

static void *keep_failing_to_exec(void *unused) {
    while (execl("./no-such-program", "none", NULL)) continue;
    return unused;
}

static void exec_races_with_exit(void) {
    pthread_t thread;
    for (int i = 0; i < 2; i++) CHECK(pthread_create(&thread, NULL, keep_failing_to_exec, NULL));
    usleep(2000);
    exit(0);
}

static void clean_up(void) {
    while (unlink("out/trace.bin") != 0) usleep(1000);
    exit(rmdir("out"));
}

static void thread_exit(void) {
    pthread_exit(NULL);
}

static void hang(void) {
    cl_kernel tock = setup_kernel(&cl, "tock");
    cl_event gate = new_user_event();
    for (int i = 0; i < 3; i++) CHECK(clEnqueueTask(cl.queue, tock, 1, &gate, NULL)); /* @stuck */
    CHECK(clFinish(cl.queue));                                                        /* @hangs */
}

static void abandon(void) {
    launch_after(cl.queue, setup_kernel(&cl, "tock"), new_user_event(), NULL);
    exit(0);
}

int main(int argc, char **argv) {
    REQUIRE(argc >= 3);
    open_tick();
    launch_ticks(99);
    LAUNCH(cl.queue, tick, 1, &last);
    SCENARIO_RUN(argv[1], SCENARIO(finish), SCENARIO(event), SCENARIO(blocking_read),
                 SCENARIO(polling), SCENARIO(callback));
    if (argc > 3) usleep(atoi(argv[3]));
    SCENARIO_RUN(argv[2], SCENARIO(killed), SCENARIO(terminated), SCENARIO(abort),
                 SCENARIO(segfault), SCENARIO(plain_exit), SCENARIO(posix_exit), SCENARIO(iso_exit),
                 SCENARIO(quick), SCENARIO(exec_list), SCENARIO(exec_vector), SCENARIO(exec_again),
                 SCENARIO(exec_fails), SCENARIO(exec_fails_in_exit), SCENARIO(exec_races_with_exit),
                 SCENARIO(thread_exit), SCENARIO(clean_up), SCENARIO(hang), SCENARIO(abandon));
    return 1;
}
