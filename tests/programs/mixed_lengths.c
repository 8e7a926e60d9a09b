/* mixed_lengths TICKS: a tock after every 1,000 ticks, and a wait after every 100. */
#include "scenario.h"

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    open_tick();
    cl_kernel tock = setup_kernel(&cl, "tock");
    for (long done = 0; done < atol(argv[1]); done += 100) {
        if (done % 1000 == 0) LAUNCH(cl.queue, tock, 1, NULL);
        run_ticks(100);
    }
    CHECK(clReleaseKernel(tock));
    close_tick();
    return 0;
}
