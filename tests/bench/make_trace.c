/* make_trace PATH COMMANDS BATCH [QUEUES]: writes the trace of a time-stepping program that calls
 * clFinish after every BATCH commands. With several queues, they take turns, and each command has
 * the one before in its wait list. */
#include "format/hash.h"
#include "tests/support/builder.h"

#include <err.h>
#include <stdlib.h>

enum { KERNELS = 20, COMMANDS_A_ROUND = 1680, TRANSFER_BYTES = 1 << 20 };

static void write_trace(const char *path, uint64_t commands, uint64_t batch, uint32_t queues) {
    struct builder *builder = builder_open(path, NULL);
    uint32_t sites[KERNELS];
    char name[32], frames[96];
    for (unsigned i = 0; i < KERNELS; i++) {
        snprintf(name, sizeof name, "kernel_%u", i);
        snprintf(frames, sizeof frames, "main app.c:90 > step app.c:%u > launch app.c:9", 20 + i);
        sites[i] = builder_kernel_site(builder, name, builder_stack(builder, frames));
    }
    uint32_t stack = builder_stack(builder, "main app.c:91");
    uint32_t read = builder_site(builder, "clEnqueueReadBuffer",
                                 (struct site_record){.op = OP_READ, .stack = stack});
    uint32_t finish =
        builder_site(builder, "clFinish", (struct site_record){.op = OP_WAIT, .stack = stack});

    for (uint32_t i = 1; i < queues; i++) BUILDER_ADD(builder, QUEUE, queue, .device = 1);
    uint64_t backlog_ns = 0; /* from now until the device is free */
    for (uint64_t i = 0; i < commands; i++) {
        unsigned step = i % (KERNELS + 1);
        uint64_t duration_ns = 5000 * (step + 1) + hash_word(0, i) % (1000 * (step + 1));
        builder->bytes = step == KERNELS ? TRANSFER_BYTES : 0;
        if (i && queues > 1)
            builder_list(builder, builder->queue, builder->numbers[builder->queue]);
        builder->queue = 1 + i % queues;
        builder_enqueue(builder, step == KERNELS ? read : sites[step], backlog_ns + 200,
                        duration_ns);
        backlog_ns += 100 + duration_ns;
        if ((i + 1) % batch && i + 1 < commands) continue;
        builder_call(builder, finish, backlog_ns + 500, 0);
        backlog_ns = 0;
        if ((i + 1) % COMMANDS_A_ROUND < batch) builder_checkpoint(builder);
    }
    builder_close(builder, END_EXIT);
}

int main(int argc, char **argv) {
    if (argc < 4) errx(2, "usage: make_trace PATH COMMANDS BATCH [QUEUES]");
    write_trace(argv[1], strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10),
                argc > 4 ? strtoul(argv[4], NULL, 10) : 1);
    return 0;
}
