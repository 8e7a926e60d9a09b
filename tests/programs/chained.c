/* Each launch's callback asks about its event and makes the next launch, while main() waits. */
#include "scenario.h"

#include <stdatomic.h>

enum { CHAINS = 4, LAUNCHES = 4000 };
static atomic_int started, finished;

static void launch_next(cl_command_queue queue);

static void on_complete(cl_event event, cl_int status, void *queue) {
    REQUIRE(status == CL_COMPLETE && status_of(event) == CL_COMPLETE);
    CHECK(clReleaseEvent(event));
    launch_next(queue);
    finished++;
}

static void launch_next(cl_command_queue queue) {
    if (started++ >= LAUNCHES) return;
    cl_event event;
    LAUNCH(queue, tick, 1, &event);
    CHECK(clSetEventCallback(event, CL_COMPLETE, on_complete, queue));
    CHECK(clFlush(queue));
}

int main(void) {
    open_tick();
    for (int i = 0; i < CHAINS; i++) launch_next(i % 2 ? cl.queue : setup_queue(&cl, 0));
    while (finished < LAUNCHES) CHECK(clFinish(cl.queue));
    return 0;
}
