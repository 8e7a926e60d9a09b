/* Callbacks that release what the call around them was given, or that make calls of their own. */
#include "scenario.h"

#include <CL/cl_icd.h>
#include <semaphore.h>
#include <setjmp.h>

static sem_t called;
static cl_program input;
static cl_event awaited[2];
static cl_mem image;
static cl_icd_dispatch driver;

/* The callback on the driver's thread comes in between. */
static cl_int slow_program_info(cl_program program, cl_program_info name, size_t room, void *value,
                                size_t *size) {
    usleep(100000);
    return driver.clGetProgramInfo(program, name, room, value, size);
}

static cl_program new_program(void) {
    const char *source = TICK_SOURCE;
    return clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
}

static void release_program(cl_program program, void *unused) {
    (void)unused;
    CHECK(clReleaseProgram(program));
    sem_post(&called);
}

static void build_releases(void) {
    CHECK(clBuildProgram(new_program(), 0, NULL, NULL, release_program, NULL));
    sem_wait(&called);
}

static void compile_releases(void) {
    CHECK(clCompileProgram(new_program(), 0, NULL, NULL, 0, NULL, NULL, release_program, NULL));
    sem_wait(&called);
}

static void release_input(cl_program linked, void *unused) {
    (void)linked;
    release_program(input, unused);
}

static void link_releases_input(void) {
    input = new_program();
    CHECK(clCompileProgram(input, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program linked =
        clLinkProgram(cl.context, 0, NULL, NULL, 1, &input, release_input, NULL, NULL);
    sem_wait(&called);
    cl_kernel kernel = clCreateKernel(linked, "tick", NULL);
    LAUNCH(cl.queue, kernel, 1, NULL);
    CHECK(clFinish(cl.queue));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(linked));
}

static void link_releases(void) {
    REQUIRE(clLinkProgram(cl.context, 0, NULL, NULL, 1, &cl.program, release_program, NULL, NULL));
    sem_wait(&called);
}

static void release_awaited(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    for (int i = 0; i < 2; i++) CHECK(clReleaseEvent(awaited[i]));
}

/* The callback runs as the driver waits for the last event. The tracer holds neither of the others.
 */
static void wait_releases(void) {
    cl_event last;
    awaited[0] = new_user_event();
    CHECK(clSetUserEventStatus(awaited[0], CL_COMPLETE));
    LAUNCH(cl.queue, tick, 1, &awaited[1]);
    CHECK(clFinish(cl.queue));
    cl_command_queue other = setup_queue(&cl, 0);
    LAUNCH(other, tick, 1, &last);
    CHECK(clSetEventCallback(last, CL_COMPLETE, release_awaited, NULL));
    CHECK(clWaitForEvents(3, (cl_event[]){awaited[0], awaited[1], last}));
    CHECK(clReleaseEvent(last));
    CHECK(clReleaseCommandQueue(other));
}

static void release_image(cl_event event, cl_int status, void *unused) {
    (void)status, (void)unused;
    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseEvent(event));
}

static void read_releases(void) {
    char pixels[8 * 8 * 16];
    cl_event event;
    image = clCreateImage2D(cl.context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, 8, 8, 0, 0, 0);
    LAUNCH(cl.queue, tick, 1, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, release_image, NULL));
    CHECK(clEnqueueReadImage(cl.queue, image, CL_TRUE, (size_t[3]){0}, (size_t[]){8, 8, 1}, 0, 0,
                             pixels, 0, NULL, NULL));
}

static void call_then_hang(cl_program program, void *unused) {
    (void)unused;
    CHECK(clRetainProgram(program));
    run_ticks(1);
    alarm(1);
    pause();
}

static void hang_in_a_wait(cl_program program, void *unused) {
    (void)program, (void)unused;
    cl_event never = new_user_event();
    alarm(1);
    clWaitForEvents(1, &never);
}

static void callback_hangs(void) {
    clBuildProgram(new_program(), 0, NULL, NULL, call_then_hang, NULL);
}

static void callback_blocks(void) {
    clBuildProgram(new_program(), 0, NULL, NULL, hang_in_a_wait, NULL);
}

static jmp_buf outside;

static void jump_out(cl_program program, void *unused) {
    (void)program, (void)unused;
    longjmp(outside, 1);
}

static void callback_jumps_out(void) {
    if (!setjmp(outside)) clBuildProgram(new_program(), 0, NULL, NULL, jump_out, NULL);
    launch_ticks(1);
    alarm(1);
    pause();
}

int main(int argc, char **argv) {
    open_tick();
    sem_init(&called, 0, 0);
    cl_icd_dispatch *table = *(cl_icd_dispatch **)cl.queue;
    driver = *table;
    table->clGetProgramInfo = slow_program_info;
    SCENARIO_RUN(argv[argc - 1], SCENARIO(build_releases), SCENARIO(compile_releases),
                 SCENARIO(link_releases), SCENARIO(link_releases_input), SCENARIO(wait_releases),
                 SCENARIO(read_releases), SCENARIO(callback_hangs), SCENARIO(callback_blocks),
                 SCENARIO(callback_jumps_out));
    usleep(100000); /* for the driver's thread to drop its own reference */
    close_tick();
    return 0;
}
