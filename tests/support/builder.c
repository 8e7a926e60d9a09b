#include "tests/support/builder.h"

#include "format/hash.h"

#include <err.h>
#include <stdlib.h>

enum { ENQUEUE_NS = 100, GPU = 4 };

static void write_bytes(struct builder *builder, const void *data, size_t size) {
    if (fwrite(data, 1, size, builder->file) != size) err(1, "cannot write a trace");
}

static void write_chunk(struct builder *builder, struct chunk *chunk, enum chunk_kind kind) {
    if (chunk->size == CHUNK_HEADER_SIZE) return;
    chunk_seal(chunk, kind, builder->sequence++);
    write_bytes(builder, chunk->bytes, chunk->size);
}

void builder_flush(struct builder *builder) {
    write_chunk(builder, &builder->definitions, CHUNK_DEFINITIONS);
    write_chunk(builder, &builder->events, CHUNK_EVENTS);
    write_chunk(builder, &builder->definitions, CHUNK_DEFINITIONS);
    chunk_reset(&builder->definitions);
    chunk_reset(&builder->events);
}

uint32_t builder_add(struct builder *builder, struct record record) {
    bool defines = record.kind < RECORD_FIRST_EVENT;
    bool has_id = defines && record.kind != RECORD_PROCESS && record.kind != RECORD_RANK;
    if (has_id && !record.id) record.id = ++builder->last_id[record.kind];
    struct chunk *chunk = defines ? &builder->definitions : &builder->events;
    if (!chunk_add(chunk, &record)) {
        builder_flush(builder);
        chunk_add(chunk, &record);
    }
    return has_id ? record.id : 0;
}

static void add_process(struct builder *builder, const char *path, struct process_record process) {
    if (!process.nonce) process.nonce = hash_bytes(0, path, strlen(path));
    if (!process.pid) process.pid = 4711;
    if (!process.start_ns) process.start_ns = BUILDER_START_NS;
    if (!process.host.size) process.host = string_of("node");
    if (!process.command.size) process.command = string_of("./app");
    if (!process.run_id.size) process.run_id = string_of("run");
    builder->now_ns = process.start_ns;
    builder->enqueue_ns = ENQUEUE_NS;
    builder_add(builder, (struct record){.kind = RECORD_PROCESS, .process = process});
    builder->thread = BUILDER_ADD(builder, THREAD, thread, .tid = process.pid, .is_main = 1,
                                  .name = string_of("app"));
}

struct builder *builder_open(const char *path, const struct process_record *process) {
    struct builder *builder = calloc(1, sizeof *builder);
    if (!builder) err(1, "%s", path);
    builder->file = fopen(path, "wb");
    if (!builder->file) err(1, "%s", path);
    uint8_t header[TRACE_HEADER_SIZE];
    trace_header_write(header);
    write_bytes(builder, header, sizeof header);
    chunk_reset(&builder->definitions);
    chunk_reset(&builder->events);

    add_process(builder, path, process ? *process : (struct process_record){0});
    uint32_t device =
        BUILDER_ADD(builder, DEVICE, device, .type = GPU, .name = string_of("Test GPU"),
                    .driver = string_of("1.0"), .compute_units = 8, .resolution_ns = 1);
    builder->queue = BUILDER_ADD(builder, QUEUE, queue, .device = device);
    return builder;
}

void builder_checkpoint(struct builder *builder) {
    builder->checkpoint.time_ns = builder->now_ns;
    builder_add(builder,
                (struct record){.kind = RECORD_CHECKPOINT, .checkpoint = builder->checkpoint});
}

void builder_close(struct builder *builder, enum process_end end) {
    builder->checkpoint.end = end;
    builder_checkpoint(builder);
    builder_flush(builder);
    if (fclose(builder->file) != 0) err(1, "cannot write a trace");
    free(builder);
}

uint32_t builder_function(struct builder *builder, const char *name) {
    return BUILDER_ADD(builder, FUNCTION, function, .name = string_of(name));
}

uint32_t builder_stack(struct builder *builder, const char *frames) {
    uint32_t ids[TRACE_MAX_FRAMES], depth = 0;
    for (const char *at = frames; *at && depth < TRACE_MAX_FRAMES; at += strspn(at, " >")) {
        struct script_frame_record frame = {.function = {at, strcspn(at, " ")}};
        at += frame.function.size + 1;
        frame.file = (struct string){at, strcspn(at, ":")};
        frame.in_library = strncmp(at, "/usr/", 5) == 0;
        char *end;
        frame.line = (uint32_t)strtoul(at + frame.file.size + 1, &end, 10);
        at = end;
        ids[depth++] = builder_add(
            builder, (struct record){.kind = RECORD_SCRIPT_FRAME, .script_frame = frame});
    }
    uint8_t list[TRACE_MAX_LIST], *out = list;
    while (depth) out = varint_put(varint_put(out, FRAME_SCRIPT), ids[--depth]);
    return BUILDER_ADD(builder, STACK, stack, .frames = {list, out - list});
}

uint32_t builder_site(struct builder *builder, const char *function, struct site_record site) {
    site.function = builder_function(builder, function);
    if (!site.device) site.device = 1;
    uint32_t id = builder_add(builder, (struct record){.kind = RECORD_SITE, .site = site});
    if (site.blocking && id < 64) builder->blocking_sites |= UINT64_C(1) << id;
    return id;
}

uint32_t builder_kernel_site(struct builder *builder, const char *name, uint32_t stack) {
    struct site_record site = {.op = OP_KERNEL, .stack = stack, .dimensions = 1, .global = {1024}};
    site.kernel = BUILDER_ADD(builder, KERNEL, kernel, .name = string_of(name));
    return builder_site(builder, "clEnqueueNDRangeKernel", site);
}

uint64_t builder_number(struct builder *builder) {
    return ++builder->numbers[builder->queue % BUILDER_QUEUES];
}

void builder_list(struct builder *builder, uint32_t queue, uint64_t number) {
    BUILDER_ADD(builder, DEPENDENCY, dependency, DEPENDENCY_LISTED, builder->thread,
                builder->now_ns, queue, number);
}

void builder_enqueue(struct builder *builder, uint32_t site, uint64_t delay_ns,
                     uint64_t duration_ns) {
    uint64_t queued_ns = builder->now_ns + builder->device_offset_ns;
    struct stamps stamps = {queued_ns, queued_ns, queued_ns + delay_ns,
                            queued_ns + delay_ns + duration_ns};
    bool blocks = site < 64 && builder->blocking_sites >> site & 1;
    BUILDER_ADD(
        builder, COMMAND, command, .site = site, .thread = builder->thread, .queue = builder->queue,
        .number = builder_number(builder), .enter_ns = builder->now_ns,
        .return_ns = builder->now_ns + (blocks ? delay_ns + duration_ns : builder->enqueue_ns),
        .bytes = builder->bytes, .stamps = stamps);
    builder->now_ns += builder->enqueue_ns;
}

void builder_run(struct builder *builder, uint32_t site, uint64_t duration_ns) {
    builder_enqueue(builder, site, ENQUEUE_NS, duration_ns);
    builder->now_ns += duration_ns;
}

void builder_call(struct builder *builder, uint32_t site, uint64_t duration_ns, uint64_t value) {
    BUILDER_ADD(builder, CALL, call, .site = site, .thread = builder->thread,
                .queue = builder->queue, .enter_ns = builder->now_ns, .duration_ns = duration_ns,
                .value = value);
    builder->now_ns += duration_ns;
}

enum { SAMPLE_NS = 1000000, JOINED_NS = 100 * SAMPLE_NS };

void builder_start_sampling(struct builder *builder) {
    BUILDER_ADD(builder, SAMPLING, sampling, .rate = 1000, .start_ns = builder->now_ns);
}

void builder_sample(struct builder *builder, uint32_t stack, enum host_state state,
                    uint64_t duration_ns) {
    uint64_t last_ns = builder->now_ns / SAMPLE_NS * SAMPLE_NS;
    uint64_t end_ns = (builder->now_ns + duration_ns) / SAMPLE_NS * SAMPLE_NS;
    for (uint64_t length_ns; last_ns < end_ns; last_ns += length_ns) {
        length_ns = state == HOST_BLOCKED ? JOINED_NS : SAMPLE_NS;
        if (length_ns > end_ns - last_ns) length_ns = end_ns - last_ns;
        BUILDER_ADD(builder, HOST_SAMPLE, host_sample, builder->thread, last_ns + length_ns,
                    length_ns, state, stack, .in_call = !stack);
    }
}

void builder_spend(struct builder *builder, uint32_t stack, enum host_state state,
                   uint64_t duration_ns) {
    builder_sample(builder, stack, state, duration_ns);
    builder->now_ns += duration_ns;
}
