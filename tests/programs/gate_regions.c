/* Two nested regions. GATE_FIRST_MS sets the time of their first visit, and GATE_EACH_MS that of
 * every visit; it also adds a region. */
#include "common.h"

#include <clprof.h>
#include <unistd.h>

int main(void) {
    struct setup cl = setup_open("kernel void pack(global int *x) {}");
    cl_kernel pack = setup_kernel(&cl, "pack");
    const char *first_ms = getenv("GATE_FIRST_MS");
    const char *each_ms = getenv("GATE_EACH_MS");
    for (int step = 0; step < 4; step++) {
        clprof_begin("ocean");
        LAUNCH(cl.queue, pack, 64, NULL);
        CHECK(clFinish(cl.queue));
        clprof_begin("halo");
        usleep(1000 * strtoul((step ? NULL : first_ms) ?: each_ms ?: "10", NULL, 10));
        clprof_end("halo"); /* @halo */
        clprof_end("ocean");
    }
    if (each_ms) {
        clprof_begin("ice");
        clprof_end("ice");
    }
    CHECK(clReleaseKernel(pack));
    setup_close(&cl);
    return 0;
}
