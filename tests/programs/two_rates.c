/* One line launches one kernel, first slow with a wait after each launch, then quick and dense. */
#include "common.h"

int main(void) {
    static const struct {
        cl_uint launches, duration_ns, per_wait;
    } phases[] = {{3000, 100000, 1}, {30000, 5000, 100}};
    struct setup cl = setup_open("kernel void tick(global int *x, uint sim_ns) {}");
    cl_kernel tick = setup_kernel(&cl, "tick");
    for (volatile int phase = 0; phase < 2; phase++) { /* not to be unrolled into two sites */
        CHECK(clSetKernelArg(tick, 1, sizeof(cl_uint), &phases[phase].duration_ns));
        for (cl_uint i = 1; i <= phases[phase].launches; i++) {
            LAUNCH(cl.queue, tick, 1, NULL);
            if (i % phases[phase].per_wait == 0) CHECK(clFinish(cl.queue));
        }
    }
    return 0;
}
