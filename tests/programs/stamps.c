/* stamps LAUNCHES: for each launch, prints the host's clock before the enqueue, after it and after
 * the wait, and then the four stamps. */
#include "scenario.h"

#include <time.h>

static cl_ulong now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000UL + now.tv_nsec;
}

int main(int argc, char **argv) {
    open_tick();
    cl_command_queue queue = setup_queue(&cl, CL_QUEUE_PROFILING_ENABLE);
    for (int i = atoi(argv[argc - 1]); i > 0; i--) {
        cl_event event;
        cl_ulong enter_ns = now_ns();
        LAUNCH(queue, tick, 10, &event);
        cl_ulong return_ns = now_ns(), stamp;
        CHECK(clWaitForEvents(1, &event));
        printf("%lu %lu %lu", enter_ns, return_ns, now_ns());
        for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++) {
            CHECK(clGetEventProfilingInfo(event, name, sizeof stamp, &stamp, NULL));
            printf(" %lu", stamp);
        }
        putchar('\n');
        CHECK(clReleaseEvent(event));
        REQUIRE(clReleaseEvent(event) == CL_INVALID_EVENT);
    }
    return 0;
}
