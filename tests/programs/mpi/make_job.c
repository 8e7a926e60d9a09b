/* make_job FOLDER RANKS STEPS LAUNCHES: writes the traces of a job with 16 ranks to a host, whose
 * hosts' clocks are hours apart. Each step has that many launches of 8 kernels, a wait, a message,
 * and a barrier: of the world, or in every other step of the host's ranks. Rank 5's kernel0 takes
 * twice as long. */
#include "tests/support/job.h"

#include <stdlib.h>

enum { KERNELS = 8, PER_HOST = 16, SLOW_RANK = 5, STEP_NS_PER_LAUNCH = 40000 };
static uint32_t steps, launches;

static uint64_t noise(uint64_t *state, uint64_t below) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % below;
}

static uint32_t call_site(struct builder *builder, const char *function, enum op op) {
    uint32_t stack = builder_stack(builder, "main app.c:9 > step app.c:30");
    return builder_site(builder, function, (struct site_record){.op = op, .stack = stack});
}

static void write_rank(const char *folder, uint32_t rank, uint32_t size) {
    char host[32], name[32], frames[64];
    uint32_t node = rank / PER_HOST, first = node * PER_HOST, kernels[KERNELS];
    snprintf(host, sizeof host, "node%u", node);
    uint64_t start_ns = BUILDER_START_NS * (1 + 3600 * (uint64_t)node), state = rank;
    struct builder *builder =
        rank_open(folder, rank, size,
                  &(struct process_record){.host = string_of(host), .start_ns = start_ns});
    for (int i = 0; i < KERNELS; i++) {
        snprintf(name, sizeof name, "kernel%d", i);
        snprintf(frames, sizeof frames, "main app.c:9 > step app.c:%d", 20 + i);
        kernels[i] = builder_kernel_site(builder, name, builder_stack(builder, frames));
    }
    uint32_t wait = call_site(builder, "clFinish", OP_WAIT);
    uint32_t message = call_site(builder, "MPI_Sendrecv", OP_MPI);
    struct ranks neighbours = {first, size - first < PER_HOST ? size - first : PER_HOST, 1};
    uint32_t barriers[] = {
        rank_barrier_site(builder, "main app.c:10", (struct ranks){0, size, 1}, 0),
        rank_barrier_site(builder, "main app.c:11", neighbours, 1),
    };
    for (uint64_t step = 0; step < steps; step++) {
        uint64_t free_ns = builder->now_ns + 100; /* when the device can start the next kernel */
        for (uint32_t i = 0; i < launches; i++) {
            uint64_t ns = (20000 + noise(&state, 2000)) << (rank == SLOW_RANK && i % KERNELS == 0);
            builder_enqueue(builder, kernels[i % KERNELS], free_ns - builder->now_ns, ns);
            free_ns += ns;
        }
        builder_call(builder, wait, free_ns + 500 - builder->now_ns, 0);
        builder_call(builder, message, 3000 + noise(&state, 1000), 0);
        uint64_t exit_ns =
            start_ns + (step + 1) * launches * STEP_NS_PER_LAUNCH + noise(&state, 5000);
        builder_call(builder, barriers[step % 2], exit_ns - builder->now_ns, step / 2);
    }
    builder_close(builder, END_EXIT);
}

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    uint32_t size = strtoul(argv[2], NULL, 10);
    steps = strtoul(argv[3], NULL, 10);
    launches = strtoul(argv[4], NULL, 10);
    for (uint32_t rank = 0; rank < size; rank++) write_rank(argv[1], rank, size);
    return 0;
}
