/* ticks [LAUNCHES = 10] [LAUNCHES PER WAIT = all] [MICROSECONDS OF SLEEP AFTER A WAIT = 0] */
#include "scenario.h"

int main(int argc, char **argv) {
    long launches = argc > 1 ? atol(argv[1]) : 10, batch = argc > 2 ? atol(argv[2]) : launches;
    open_tick();
    CHECK(clEnqueueFillBuffer(cl.queue, cl.buffer, &(cl_int){0}, sizeof(cl_int), 0, sizeof(cl_int),
                              0, NULL, NULL));
    for (long done = 0; done < launches; done += batch) {
        run_ticks(batch);
        if (argc > 3) usleep(atoi(argv[3]));
    }
    cl_int result;
    CHECK(clEnqueueReadBuffer(cl.queue, cl.buffer, CL_TRUE, 0, sizeof result, &result, 0, NULL,
                              NULL));
    printf("result %d\n", result);
    close_tick();
    return 0;
}
