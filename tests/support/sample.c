#include "tests/support/sample.h"

#include "format/total.h"
#include "tests/support/builder.h"

enum { STEPS = 6, FIELD_BYTES = 4096 };

struct sites {
    uint32_t add, multiply, write, read, build, allocate, finish, barrier;
    uint32_t buffer, region;
};

static uint32_t kernel_site(struct builder *b, const char *options, struct site_record site) {
    static const char source[] = "#line 7 \"ops.cl\"\nkernel void KF(global int *x) {}\n";
    uint32_t text = BUILDER_ADD(b, TEXT, text, .size = sizeof source - 1,
                                .piece = {(const uint8_t *)source, sizeof source - 1});
    uint32_t program = BUILDER_ADD(b, PROGRAM, program, .origin = PROGRAM_SOURCE, .content_hash = 7,
                                   .options = string_of(options), .source = text);
    BUILDER_ADD(b, BUILD_LOG, build_log, .program = program, .device = 1, .log = text);
    site.kernel = BUILDER_ADD(b, KERNEL, kernel, .program = program, .name = string_of("KF"));
    site.op = OP_KERNEL;
    site.dimensions = 2;
    site.global[0] = 320;
    site.global[1] = 240;
    site.preferred_multiple = 32;
    return builder_site(b, "clEnqueueNDRangeKernel", site);
}

static uint32_t native_stack(struct builder *b) {
    uint8_t frames[32], *end = frames;
    end = varint_put(end, BUILDER_ADD(b, MODULE, module, .path = string_of("libgone.so.1"),
                                      .build_id = string_of("0123456789")));
    end = varint_put(varint_put(varint_put(end, 0x1235), FRAME_UNKNOWN), 0x7000);
    return BUILDER_ADD(b, STACK, stack, .cut = 1, .frames = {frames, end - frames});
}

static struct sites define_sites(struct builder *b, uint32_t size) {
    uint32_t setup = builder_stack(b, "main app.py:3");
    uint32_t step = builder_stack(b, "main app.py:9 > step app.py:5 > add /usr/lib/ops.py:40");
    uint32_t outer = BUILDER_ADD(b, REGION, region, .name = string_of("ocean"));
    struct sites s = {
        .region = BUILDER_ADD(b, REGION, region, .parent = outer, .name = string_of("halo"))};
    s.buffer = BUILDER_ADD(b, BUFFER, buffer, .function = builder_function(b, "clCreateBuffer"),
                           .stack = setup, .name = string_of("field"));
    s.add = kernel_site(b, "-D T=int -D OP_ADD",
                        (struct site_record){.stack = step, .region = s.region, .local = {16, 16}});
    s.multiply =
        kernel_site(b, "-D T=int -D OP_MUL", (struct site_record){.stack = native_stack(b)});
    struct site_record site = {.op = OP_WRITE, .stack = setup, .buffer = s.buffer};
    s.write = builder_site(b, "clEnqueueWriteBuffer", site);
    site.op = OP_ALLOCATE;
    s.allocate = builder_site(b, "clCreateBuffer", site);
    site = (struct site_record){.op = OP_READ, .stack = step, .buffer = s.buffer, .blocking = 1};
    s.read = builder_site(b, "clEnqueueReadBuffer", site);
    s.build = builder_site(b, "clBuildProgram",
                           (struct site_record){.op = OP_BUILD, .stack = setup, .program = 1});
    s.finish = builder_site(b, "clFinish", (struct site_record){.op = OP_WAIT, .stack = step});
    if (!size) return s;
    uint8_t members[32], *end = varint_put(varint_put(varint_put(members, 0), size), 1);
    site = (struct site_record){.op = OP_MPI_BARRIER, .stack = step};
    site.communicator =
        BUILDER_ADD(b, COMMUNICATOR, communicator, .members = {members, end - members});
    s.barrier = builder_site(b, "MPI_Barrier", site);
    return s;
}

static void add_steps(struct builder *b, const struct sites *s, uint64_t scale) {
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t begin_ns = b->now_ns;
        builder_enqueue(b, s->add, 200, scale * (1000 + step));
        builder_call(b, s->finish, scale * 1000 + 300, 0);
        BUILDER_ADD(b, REGION_SPAN, region_span, s->region, 1, begin_ns, b->now_ns - begin_ns);
        builder_run(b, s->multiply, scale * 3000);
        b->bytes = FIELD_BYTES;
        builder_run(b, s->read, 2048);
        b->bytes = 0;
        if (s->barrier) builder_call(b, s->barrier, 50000 - scale * 4000 % 50000, step);
        if (step == STEPS / 2) builder_flush(b);
    }
    for (uint32_t region = 1; region <= s->region; region++)
        BUILDER_ADD(b, REGION_TOTAL, region_total, region, 1, .count = STEPS, .total_ns = 9000,
                    .self_ns = region == s->region ? 9000 : 0, .min_ns = 1500, .max_ns = 1500);
}

static void add_mishaps(struct builder *b, const struct sites *s) {
    BUILDER_ADD(b, ODDS, odds, 3);
    for (uint32_t kind = DEPENDENCY_LISTED; kind <= DEPENDENCY_SET; kind++)
        BUILDER_ADD(b, DEPENDENCY, dependency, kind, 1, b->now_ns, kind != DEPENDENCY_SET, 1);
    for (uint32_t state = COMMAND_DONE; state <= COMMAND_REFUSED; state++)
        BUILDER_ADD(b, COMMAND, command, s->multiply, 1, 1, state, -5,
                    .number = state == COMMAND_REFUSED ? 0 : builder_number(b),
                    .enter_ns = b->now_ns, .return_ns = b->now_ns + 10);
    BUILDER_ADD(b, TIMELINE, timeline, b->now_ns, TIMELINE_OVER_BUDGET);
    struct total times = {0};
    total_add(&times, 1000);
    total_add(&times, 1010);
    uint8_t space[TRACE_MAX_LIST];
    struct record record = {RECORD_SITE_TOTAL, .site_total = {s->add, 1, .calls = 2}};
    total_pack(&times, &record.site_total, space);
    total_clear(&times);
    builder_add(b, record);
    BUILDER_ADD(b, FUNCTION_TOTAL, function_total, builder_function(b, "clSetKernelArg"), 9, 1,
                450);
    BUILDER_ADD(b, PENDING, pending, s->add, 1, 1, .count = 3, .oldest_enter_ns = b->now_ns);
    b->now_ns += 5000;
}

void sample_write(const char *path, uint32_t rank, uint32_t size, enum process_end end) {
    struct builder *b =
        builder_open(path, &(struct process_record){.nonce = 1 + rank, .pid = 100 + rank});
    if (size) BUILDER_ADD(b, RANK, rank, rank, size, string_of("MPI"));
    struct sites s = define_sites(b, size);
    builder_call(b, s.build, 70000, 0);
    builder_call(b, s.allocate, 500, FIELD_BYTES);
    BUILDER_ADD(b, MEMORY, memory, s.buffer, b->now_ns, 1, FIELD_BYTES, 0, 0, FIELD_BYTES,
                FIELD_BYTES);
    b->bytes = FIELD_BYTES;
    builder_run(b, s.write, 4096);
    b->bytes = 0;
    add_steps(b, &s, rank + 1);
    add_mishaps(b, &s);
    if (end == END_NOT_YET)
        BUILDER_ADD(b, BLOCKED, blocked, 1, builder_function(b, "clFinish"), 1, b->now_ns - 4000);
    builder_close(b, end);
}
