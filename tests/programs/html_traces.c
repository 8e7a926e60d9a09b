/* html_traces PATH known|gaps|lines|killed|sampled|helpers|empty|crowded|NAME...: writes a trace
 * for a page. */
#include "format/codec.h"
#include "tests/support/builder.h"

#include <string.h>

#define MS UINT64_C(1000000)

static uint32_t add_program(struct builder *builder, const char *source, const char *options) {
    uint32_t text = BUILDER_ADD(builder, TEXT, text, .size = strlen(source),
                                .piece = {(const uint8_t *)source, strlen(source)});
    return BUILDER_ADD(builder, PROGRAM, program, .origin = PROGRAM_SOURCE, .content_hash = text,
                       .options = string_of(options), .source = text);
}

static uint32_t add_launch(struct builder *builder, uint32_t program, const char *name,
                           uint32_t stack) {
    uint32_t kernel =
        BUILDER_ADD(builder, KERNEL, kernel, .program = program, .name = string_of(name));
    return builder_site(builder, "clEnqueueNDRangeKernel",
                        (struct site_record){.op = OP_KERNEL, .stack = stack, .kernel = kernel});
}

/* One second: 100 ms of building, 600 of "slow", 200 of "k" from two lines, and a pause. */
static void add_known(struct builder *builder) {
    uint32_t program = add_program(builder,
                                   "#line 10 \"solver.cl\"\r\nkernel void slow(void) {}\r\n"
                                   "__kernel\r\nvoid k(void) {\r\n\twork();\r\n}\r\n",
                                   "-DN=4");
    uint32_t start = builder_stack(builder, "main app.c:5");
    uint32_t build = builder_site(builder, "clBuildProgram",
                                  (struct site_record){.op = OP_BUILD, .stack = start});
    uint32_t slow =
        add_launch(builder, program, "slow", builder_stack(builder, "main app.c:7 > a app.c:20"));
    uint32_t first =
        add_launch(builder, program, "k", builder_stack(builder, "main app.c:8 > b app.c:30"));
    uint32_t second = builder_site(
        builder, "clEnqueueNDRangeKernel",
        (struct site_record){.op = OP_KERNEL,
                             .kernel = builder->last_id[RECORD_KERNEL],
                             .stack = builder_stack(builder, "main app.c:9 > c app.c:40")});
    builder_call(builder, build, 100 * MS, 0);
    builder_run(builder, slow, 600 * MS);
    for (int i = 0; i < 15; i++) builder_run(builder, first, 10 * MS);
    for (int i = 0; i < 1000; i++) builder_run(builder, second, MS / 20);
    uint32_t region = BUILDER_ADD(builder, REGION, region, .name = string_of("ocean"));
    BUILDER_ADD(builder, REGION_SPAN, region_span, region, 1, BUILDER_START_NS + 100 * MS,
                800 * MS);
    BUILDER_ADD(builder, TIMELINE, timeline, builder->now_ns, TIMELINE_PAUSED);
    builder->now_ns = BUILDER_START_NS + 1000 * MS;
}

/* A stall of 50 ms, and then ten rounds: 20 ms of host code, 10 of "a" through a recursion, 30 of
 * "b" from a file with a namesake, and a wait for that. A build has six kernels. */
static void add_gaps(struct builder *builder) {
    uint32_t program = add_program(builder, "kernel void a(void) { secret(); }", "");
    uint32_t a = add_launch(builder, program, "a",
                            builder_stack(builder, "main /src/app.c:3 > down /src/app.c:6 > down "
                                                   "/src/app.c:6 > go /src/one/util.c:2"));
    uint32_t b = add_launch(builder, program, "b",
                            builder_stack(builder, "main /src/app.c:4 > go /src/two/util.c:2"));
    uint32_t end = builder_stack(builder, "main /src/app.c:5");
    uint32_t wait =
        builder_site(builder, "clFinish", (struct site_record){.op = OP_WAIT, .stack = end});
    builder_call(
        builder,
        builder_site(builder, "clBuildProgram",
                     (struct site_record){.op = OP_BUILD, .stack = end, .program = program}),
        MS, 0);
    builder_enqueue(builder, a, 50 * MS, 10 * MS);
    builder->now_ns += 60 * MS - 100;
    for (int round = 0; round < 10; round++) {
        builder->now_ns += 20 * MS;
        builder_run(builder, a, 10 * MS);
        builder_enqueue(builder, b, 100, 30 * MS);
        builder_call(builder, wait, 30 * MS, 0);
    }
    for (char name[] = "seldom_launched_0"; name[16] < '4'; name[16]++)
        builder_run(builder, add_launch(builder, program, name, end), 1000);
}

/* Launches from each twentieth line of one file, more than a page has source for. */
static void add_lines(struct builder *builder) {
    for (int i = 1; i <= 1200; i++) {
        char text[64];
        snprintf(text, sizeof text, "f%d /src/app.c:%d", i, 20 * i);
        builder_run(builder, builder_kernel_site(builder, "k", builder_stack(builder, text)), MS);
    }
}

/* One launch in ten was timed, and three had not finished when the trace ends. */
static void add_killed(struct builder *builder) {
    uint32_t site = builder_kernel_site(builder, "tick", builder_stack(builder, "main app.c:5"));
    for (int i = 0; i < 10; i++) builder_run(builder, site, MS);
    BUILDER_ADD(builder, SITE_TOTAL, site_total, site, 1, .calls = 90, .untimed = 90);
    BUILDER_ADD(builder, PENDING, pending, site, 1, 1, 3, .oldest_enter_ns = builder->now_ns);
}

/* The same share of launches timed by choice, in a region. Their durations differ. */
static void add_sampled(struct builder *builder) {
    struct site_record record = {
        .op = OP_KERNEL,
        .stack = builder_stack(builder, "main app.c:5"),
        .kernel = BUILDER_ADD(builder, KERNEL, kernel, .name = string_of("tick")),
        .region = BUILDER_ADD(builder, REGION, region, .name = string_of("ocean"))};
    uint32_t site = builder_site(builder, "clEnqueueNDRangeKernel", record);
    for (int i = 0; i < 10; i++) builder_run(builder, site, i % 2 ? MS / 2 : 3 * MS / 2);
    BUILDER_ADD(builder, SITE_TOTAL, site_total, site, 1, .calls = 90, .untimed = 90);
    BUILDER_ADD(builder, REGION_TOTAL, region_total, record.region, 1, .count = 1, .total_ns = MS);
}

/* Two kernels through one helper, and two buffers whose stacks differ only far out. */
static void add_helpers(struct builder *builder) {
    uint32_t first = builder_stack(builder, "main m.c:7 > go m.c:2");
    uint32_t second = builder_stack(builder, "main m.c:8 > go m.c:2");
    builder_run(builder, builder_kernel_site(builder, "a", first), 700);
    builder_run(builder, builder_kernel_site(builder, "b", second), 200);
    const char *stacks[] = {"main m.c:5 > init m.c:4 > make m.c:3",
                            "main m.c:6 > init m.c:4 > make m.c:3"};
    for (int i = 0; i < 2; i++) {
        struct site_record site = {.op = OP_READ, .stack = builder_stack(builder, stacks[i])};
        site.buffer = BUILDER_ADD(builder, BUFFER, buffer, .stack = site.stack);
        BUILDER_ADD(builder, MEMORY, memory, site.buffer, builder->now_ns, 1, 100);
        builder_run(builder, builder_site(builder, "clEnqueueReadBuffer", site), 10);
    }
}

/* The name in every place where a program can put one. */
static void add_name(struct builder *builder, const char *name, uint64_t duration_ns) {
    char source[256];
    struct string text = string_of(name);
    uint32_t frame = BUILDER_ADD(builder, SCRIPT_FRAME, script_frame, 0, text, text, 1, 0);
    const uint8_t packed[] = {0x81, 0x80, 0x80, 0x08, (uint8_t)frame}; /* FRAME_SCRIPT, frame */
    uint32_t stack = BUILDER_ADD(builder, STACK, stack, .frames = {packed, sizeof packed});
    snprintf(source, sizeof source, "// %s", name);
    builder->thread = BUILDER_ADD(builder, THREAD, thread, .name = text);
    uint32_t region = BUILDER_ADD(builder, REGION, region, .name = text);
    BUILDER_ADD(builder, REGION_SPAN, region_span, region, 1, builder->now_ns, duration_ns);
    builder_run(builder, add_launch(builder, add_program(builder, source, name), name, stack),
                duration_ns);
}

/* More of everything than the page has room for, with long names that grow when escaped. */
static void add_crowd(struct builder *builder) {
    enum { KERNELS = 400, SITES = 20000, THREADS = 500, LAUNCHES = 100000, LINE = 100 };
    char angles[61] = {0}, text[TRACE_MAX_LIST];
    memset(angles, '<', sizeof angles - 1);
    for (int i = 0; i < KERNELS; i++) {
        for (int line = 0; line < 200; line++)
            snprintf(text + line * LINE, LINE + 1, "%60s%19d%20d\n", angles, i, line);
        uint32_t program = add_program(builder, text, angles);
        snprintf(text, sizeof text, "kernel%d%s", i, angles);
        BUILDER_ADD(builder, KERNEL, kernel, .program = program, .name = string_of(text));
    }
    for (int i = 0; i < SITES; i++) {
        snprintf(text, sizeof text, "main app.c:1 > f%d app.c:2 > g%d%s app.c:3", i % 97, i,
                 angles);
        builder_site(builder, "clEnqueueNDRangeKernel",
                     (struct site_record){.op = OP_KERNEL,
                                          .stack = builder_stack(builder, text),
                                          .kernel = 1 + i % KERNELS});
    }
    for (int i = 1; i < THREADS; i++) BUILDER_ADD(builder, THREAD, thread, .tid = i);
    for (uint64_t i = 0; i < LAUNCHES; i++) {
        builder->thread = 1 + i % THREADS;
        builder_run(builder, 1 + i % SITES, MS + i * 7919 % (1000 * MS));
        builder->now_ns += MS;
    }
}

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    bool killed = strcmp(argv[2], "killed") == 0, sampled = strcmp(argv[2], "sampled") == 0;
    struct builder *builder =
        builder_open(argv[1], &(struct process_record){.command = string_of(argv[2]),
                                                       .overhead_permille = sampled ? 25 : 0});
    if (strcmp(argv[2], "known") == 0)
        add_known(builder);
    else if (strcmp(argv[2], "gaps") == 0)
        add_gaps(builder);
    else if (strcmp(argv[2], "lines") == 0)
        add_lines(builder);
    else if (killed)
        add_killed(builder);
    else if (sampled)
        add_sampled(builder);
    else if (strcmp(argv[2], "helpers") == 0)
        add_helpers(builder);
    else if (strcmp(argv[2], "crowded") == 0)
        add_crowd(builder);
    else if (strcmp(argv[2], "empty") != 0)
        for (int i = 2; i < argc; i++) add_name(builder, argv[i], (100 - i) * MS);
    builder_close(builder, killed ? END_NOT_YET : END_EXIT);
    return 0;
}
