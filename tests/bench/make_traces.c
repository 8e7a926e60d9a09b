/* make_traces FOLDER TRACES COMMANDS: writes traces of a time-stepping program, as ranks of one job
 * if there are several. */
#include "format/hash.h"
#include "tests/support/builder.h"

#include <err.h>
#include <stdlib.h>

enum { KERNELS = 20, TRANSFER_BYTES = 1 << 20 };

static void write_trace(const char *path, uint32_t rank, uint32_t size, uint64_t commands) {
    struct builder *builder = builder_open(path, &(struct process_record){.pid = 1000 + rank});
    if (size > 1) BUILDER_ADD(builder, RANK, rank, .rank = rank, .size = size);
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

    uint64_t backlog_ns = 0; /* from now until the device is free */
    for (uint64_t i = 0; i < commands; i++) {
        unsigned step = i % (KERNELS + 1);
        uint64_t duration_ns = 5000 * (step + 1) + hash_word(rank, i) % (1000 * (step + 1));
        builder->bytes = step == KERNELS ? TRANSFER_BYTES : 0;
        builder_enqueue(builder, step == KERNELS ? read : sites[step], backlog_ns + 200,
                        duration_ns);
        backlog_ns += 100 + duration_ns;
        if (step < KERNELS && i + 1 < commands) continue;
        builder_call(builder, finish, backlog_ns + 500, 0);
        backlog_ns = 0;
        if (i / (KERNELS + 1) % 80 == 0) builder_checkpoint(builder);
    }
    builder_close(builder, END_EXIT);
}

int main(int argc, char **argv) {
    if (argc != 4) errx(2, "usage: make_traces FOLDER TRACES COMMANDS");
    uint32_t size = (uint32_t)strtoul(argv[2], NULL, 10);
    for (uint32_t rank = 0; rank < size; rank++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/trace.%u.bin", argv[1], rank);
        write_trace(path, rank, size, strtoull(argv[3], NULL, 10));
    }
    return 0;
}
