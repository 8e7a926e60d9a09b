/* flag_cost 0|1: prints the nanoseconds that ten launches take, without or with profiling. */
#include "scenario.h"

#include <time.h>

int main(int argc, char **argv) {
    open_tick();
    cl.queue = setup_queue(&cl, atoi(argv[argc - 1]) ? CL_QUEUE_PROFILING_ENABLE : 0);
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run_ticks(10);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    return 0;
}
