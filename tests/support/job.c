#include "tests/support/job.h"

#include <limits.h>

struct builder *rank_open(const char *folder, uint32_t rank, uint32_t size,
                          const struct process_record *process) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trace.%u.bin", folder, rank);
    struct builder *builder = builder_open(path, process);
    BUILDER_ADD(builder, RANK, rank, rank, size, string_of("Test MPI"));
    return builder;
}

uint32_t rank_barrier_site(struct builder *builder, const char *frames, struct ranks members,
                           uint32_t ordinal) {
    uint8_t list[3 * VARINT_MAX_SIZE];
    uint8_t *end =
        varint_put(varint_put(varint_put(list, members.first), members.count), members.stride);
    uint32_t communicator = BUILDER_ADD(builder, COMMUNICATOR, communicator, .ordinal = ordinal,
                                        .members = {list, end - list});
    return builder_site(builder, "MPI_Barrier",
                        (struct site_record){.op = OP_MPI_BARRIER,
                                             .stack = builder_stack(builder, frames),
                                             .communicator = communicator});
}
