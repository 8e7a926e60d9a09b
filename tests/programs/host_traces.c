/* host_traces PATH MS [FUNCTION]: writes a trace with host samples, or with MS of 0 one without.
 *
 * The program is blocked for 200 ms. Then ten times it runs for MS in FUNCTION, is blocked for 20
 * ms, and waits 20 ms for a kernel, which a driver's thread runs. */
#include "format/codec.h"
#include "tests/support/builder.h"

#include <stdlib.h>

#define MS UINT64_C(1000000)

int main(int argc, char **argv) {
    uint64_t work_ns = strtoull(argv[2], NULL, 10) * MS;
    char frames[200];
    snprintf(frames, sizeof frames, "main /src/app.c:3 > %s /src/app.c:7",
             argc > 3 ? argv[3] : "prepare");
    struct builder *b = builder_open(argv[1], NULL);
    uint32_t driver =
        BUILDER_ADD(b, THREAD, thread, .name = string_of("pocl"), .owner = OWNER_DRIVER);
    uint32_t work = builder_stack(b, frames);
    uint32_t input = builder_stack(b, "main /src/app.c:2 > load /src/app.c:9 > read /usr/io.c:1");
    uint32_t launch = builder_kernel_site(b, "advect", builder_stack(b, "main /src/app.c:4"));
    uint32_t finish = builder_site(b, "clFinish", (struct site_record){.op = OP_WAIT});
    if (work_ns) {
        builder_start_sampling(b);
        builder_spend(b, input, HOST_BLOCKED, 200 * MS);
    }
    for (int i = 0; i < 10; i++) {
        if (work_ns) {
            builder_spend(b, work, HOST_RUNNING, work_ns);
            builder_spend(b, input, HOST_BLOCKED, 20 * MS);
            builder_sample(b, 0, HOST_BLOCKED, 20 * MS);
            b->thread = driver;
            builder_sample(b, 0, HOST_RUNNING, 20 * MS);
            b->thread = 1;
        }
        builder_enqueue(b, launch, 100, 20 * MS - 100);
        builder_call(b, finish, 20 * MS - 100, 0);
    }
    builder_close(b, END_EXIT);
    return 0;
}
