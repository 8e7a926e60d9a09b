/* make_job FOLDER RANKS STEPS LAUNCHES [PEERS [BARRIER_EVERY]]: writes the traces of a job with 16
 * ranks to a host, whose hosts' clocks are hours apart. Each step has that many launches of 8
 * kernels, an exchange with 0, 2, 4 or 6 peers, and a barrier. Rank 5's kernel0 takes longer. */
#include "tests/support/job.h"

#include <stdlib.h>

enum { NS_PER_LAUNCH = 20000 };

int main(int argc, char **argv) {
    uint32_t numbers[] = {0, 0, 0, 0, 1};
    if (argc < 5 || argc > 7) return 2;
    for (int i = 2; i < argc; i++) numbers[i - 2] = strtoul(argv[i], NULL, 10);
    uint64_t work_ns = (numbers[2] + 1ULL) * NS_PER_LAUNCH;
    halo_job_write(
        argv[1], &(struct halo_job){numbers[0],
                                    numbers[1],
                                    numbers[2],
                                    {numbers[3] > 0, 16 * (numbers[3] > 2), 256 * (numbers[3] > 4)},
                                    numbers[4],
                                    .per_host = 16,
                                    .apart_ns = 3600 * BUILDER_START_NS,
                                    .work_ns = work_ns,
                                    .noise = 0.02,
                                    .slow_rank = 5,
                                    .extra_ns = work_ns / 4});
    return 0;
}
