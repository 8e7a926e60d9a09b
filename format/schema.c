#include "format/schema.h"

#include "format/records.h"

/* clang-format off */
#define TYPE_OF(value) _Generic(value, uint32_t: FIELD_U32, uint64_t: FIELD_U64, \
    int32_t: FIELD_I32, int64_t: FIELD_I64, struct string: FIELD_STRING, struct list: FIELD_LIST)
#define F(member) {TYPE_OF((struct record){0}.member), offsetof(struct record, member)}
#define TIME(member) {FIELD_TIME, offsetof(struct record, member)}
/* clang-format on */
#define FIELDS(member, ...) static const struct field member##_fields[] = {__VA_ARGS__, {0}}

FIELDS(process, F(process.nonce), F(process.pid), F(process.parent_pid), F(process.start_ns),
       F(process.start_unix_ns), F(process.host), F(process.command), F(process.run_id),
       F(process.tracer_version), F(process.stack_depth), F(process.host_only),
       F(process.overhead_permille), F(process.cpu_count), F(process.window));
FIELDS(rank, F(rank.rank), F(rank.size), F(rank.library));
FIELDS(thread, F(thread.id), F(thread.tid), F(thread.is_main), F(thread.name), F(thread.owner));
FIELDS(sampling, F(sampling.id), F(sampling.mode), F(sampling.rate), F(sampling.start_ns),
       F(sampling.refusal), F(sampling.detail));
FIELDS(function, F(function.id), F(function.name));
FIELDS(module, F(module.id), F(module.path), F(module.build_id), F(module.load_bias),
       F(module.file_size), F(module.file_mtime_ns));
FIELDS(script_frame, F(script_frame.id), F(script_frame.function), F(script_frame.file),
       F(script_frame.line), F(script_frame.in_library));
FIELDS(stack, F(stack.id), F(stack.cut), F(stack.frames), F(stack.callers));
#define X(name) , F(device.calibration.name)
FIELDS(device, F(device.id), F(device.type), F(device.ordinal), F(device.name), F(device.vendor),
       F(device.driver), F(device.version), F(device.platform), F(device.compute_units),
       F(device.resolution_ns) CALIBRATION_FIGURES(X));
#undef X
FIELDS(queue, F(queue.id), F(queue.device), F(queue.out_of_order));
FIELDS(text, F(text.id), F(text.size), F(text.offset), F(text.piece));
FIELDS(program, F(program.id), F(program.origin), F(program.content_hash), F(program.options),
       F(program.source), F(program.input));
FIELDS(build_log, F(build_log.id), F(build_log.program), F(build_log.device), F(build_log.log));
FIELDS(kernel, F(kernel.id), F(kernel.program), F(kernel.name), F(kernel.contents));
FIELDS(buffer, F(buffer.id), F(buffer.kind), F(buffer.function), F(buffer.stack), F(buffer.name));
FIELDS(region, F(region.id), F(region.parent), F(region.name));
FIELDS(communicator, F(communicator.id), F(communicator.ordinal), F(communicator.members),
       F(communicator.remote_members), F(communicator.name));
FIELDS(site, F(site.id), F(site.function), F(site.op), F(site.stack), F(site.region),
       F(site.device), F(site.kernel), F(site.buffer), F(site.source_buffer), F(site.program),
       F(site.communicator), F(site.blocking), F(site.dimensions), F(site.global[0]),
       F(site.global[1]), F(site.global[2]), F(site.local[0]), F(site.local[1]), F(site.local[2]),
       F(site.local_bytes), F(site.private_bytes), F(site.preferred_multiple),
       F(site.argument_bytes));
FIELDS(call, F(call.site), F(call.thread), F(call.queue), F(call.error), TIME(call.enter_ns),
       F(call.duration_ns), F(call.value));
FIELDS(memory, F(memory.buffer), TIME(memory.time_ns), F(memory.allocated),
       F(memory.allocated_bytes), F(memory.freed), F(memory.freed_bytes), F(memory.largest_bytes),
       F(memory.live_bytes));
FIELDS(region_span, F(region_span.region), F(region_span.thread), TIME(region_span.begin_ns),
       F(region_span.duration_ns));
FIELDS(host_sample, F(host_sample.thread), TIME(host_sample.time_ns), F(host_sample.duration_ns),
       F(host_sample.state), F(host_sample.stack), F(host_sample.in_call),
       F(host_sample.to_end_ns));
FIELDS(message, F(message.kind), F(message.communicator), F(message.peer), F(message.number),
       F(message.bytes), F(message.thread), F(message.done_thread), TIME(message.posted_ns),
       TIME(message.done_ns), F(message.skipped));
FIELDS(dependency, F(dependency.kind), F(dependency.thread), TIME(dependency.time_ns),
       F(dependency.queue), F(dependency.number));
FIELDS(region_total, F(region_total.region), F(region_total.thread), F(region_total.count),
       F(region_total.recursions), F(region_total.total_ns), F(region_total.self_ns),
       F(region_total.min_ns), F(region_total.max_ns), F(region_total.operations),
       F(region_total.bytes), F(region_total.open), F(region_total.interval));
FIELDS(function_total, F(function_total.function), F(function_total.count),
       F(function_total.errors), F(function_total.total_ns));
FIELDS(site_total, F(site_total.site), F(site_total.thread), F(site_total.odds),
       F(site_total.calls), F(site_total.errors), F(site_total.host_ns), F(site_total.untimed),
       F(site_total.failed), F(site_total.invalid), F(site_total.bytes), F(site_total.delay_ns),
       F(site_total.first_ns), F(site_total.count), F(site_total.sum_ns), F(site_total.min_ns),
       F(site_total.max_ns), F(site_total.histogram));
FIELDS(odds, F(odds.odds));
FIELDS(timeline, F(timeline.time_ns), F(timeline.state));
FIELDS(pending, F(pending.site), F(pending.thread), F(pending.queue), F(pending.count),
       F(pending.bytes), F(pending.host_ns), F(pending.oldest_enter_ns));
FIELDS(blocked, F(blocked.thread), F(blocked.function), F(blocked.stack), F(blocked.enter_ns));
FIELDS(checkpoint, F(checkpoint.time_ns), F(checkpoint.end), F(checkpoint.keeps_rows),
       F(checkpoint.routes), F(checkpoint.user_ns), F(checkpoint.system_ns),
       F(checkpoint.collector_ns), F(checkpoint.overhead_ns), F(checkpoint.peak_bytes),
       F(checkpoint.lost_records), F(checkpoint.lost_samples), F(checkpoint.events_ns),
       F(checkpoint.flags_ns));

const struct field *schema_fields(unsigned kind) {
    static const struct field *const kinds[RECORD_COMMAND] = {
#define X(kind, number, member) [number] = member##_fields,
        RECORD_KINDS(X)
#undef X
    };
    return kind < RECORD_COMMAND ? kinds[kind] : NULL;
}
