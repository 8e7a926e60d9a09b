/* Leaves its device idle in known ways, and waits for it in known ways. */
#include "common.h"

#include <unistd.h>

static const char source[] = "#warning mind the \x1b[31mgap\n"
                             "#line 40 \"kernels/solver.cl\"\n"
                             "kernel void quick(global int *x) { /* sim_ns=5000000 */ }\n"
                             "kernel void slow(global int *x) { /* sim_ns=200000000 */ }\n";

int main(void) {
    struct setup cl = setup_open(source);
    cl_kernel quick = setup_kernel(&cl, "quick"), slow = setup_kernel(&cl, "slow");
    LAUNCH(cl.queue, quick, 64, NULL);
    CHECK(clFinish(cl.queue));

    usleep(50000);
    LAUNCH(cl.queue, quick, 64, NULL); /* @after-sleep */
    CHECK(clFinish(cl.queue));

    cl_program other = clCreateProgramWithSource(cl.context, 1, &(const char *){"\n"}, NULL, NULL);
    CHECK(clBuildProgram(other, 1, &cl.device, "", NULL, NULL));
    cl_event event;
    LAUNCH(cl.queue, slow, 64, &event); /* @after-build */
    CHECK(clFlush(cl.queue));
    cl_event_info query = CL_EVENT_COMMAND_EXECUTION_STATUS;
    for (cl_int state = CL_QUEUED; state != CL_COMPLETE; usleep(500))
        CHECK(clGetEventInfo(event, query, sizeof state, &state, NULL)); /* @poll */

    cl_command_queue second = setup_queue(&cl, 0);
    LAUNCH(second, slow, 64, NULL);
    LAUNCH(cl.queue, quick, 64, NULL);
    CHECK(clFinish(second)); /* @finish */
    CHECK(clFinish(cl.queue));
    return 0;
}
