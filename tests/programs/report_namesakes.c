/* report_namesakes PATH: writes a trace of four kernels named KF. The first three differ only in
 * their source. The last is launched from two lines of its own. */
#include "format/codec.h"
#include "tests/support/builder.h"

static void launch(struct builder *builder, uint32_t kernel, const char *frames, uint64_t ns) {
    struct site_record site = {
        .op = OP_KERNEL, .kernel = kernel, .stack = builder_stack(builder, frames)};
    builder_run(builder, builder_site(builder, "clEnqueueTask", site), ns);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    struct builder *builder = builder_open(argv[1], NULL);
    for (uint64_t i = 1; i <= 4; i++) {
        uint32_t program = BUILDER_ADD(builder, PROGRAM, program, .content_hash = 9 - i);
        uint32_t kernel =
            BUILDER_ADD(builder, KERNEL, kernel, .program = program, .name = string_of("KF"));
        launch(builder, kernel, i < 4 ? "main a.py:3" : "main a.py:4", 100 * i);
        if (i == 4) launch(builder, kernel, "main a.py:5", 1000);
    }
    builder_close(builder, END_EXIT);
    return 0;
}
