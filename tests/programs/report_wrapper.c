/* A wrapper library around OpenCL, with one entry point. */
#include "common.h"

void launch(void) {
    struct setup cl = setup_open(TICK_SOURCE);
    LAUNCH(cl.queue, setup_kernel(&cl, "tick"), 64, NULL); /* @launch */
    CHECK(clFinish(cl.queue));
}
