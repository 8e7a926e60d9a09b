/* Turns stored definitions into interned entities. An id that leads nowhere gives a placeholder. */
#include "analyzer/symbols/symbols.h"
#include "analyzer/trace/definitions.h"
#include "analyzer/trace/filter.h"
#include "format/varint.h"

#define UNKNOWN "(unknown)"

struct resolver {
    const struct definitions *definitions;
    struct trace *trace;
    GPtrArray *texts, *modules, *programs, *kernels; /* by id */
};

static uint32_t count_of(const struct resolver *resolver, enum record_kind kind) {
    return MAX(resolver->definitions->records[kind]->len, 1);
}

static void *at_id(const GPtrArray *array, uint64_t id) {
    return id < array->len ? array->pdata[id] : NULL;
}

static const struct record *find(const struct resolver *resolver, enum record_kind kind,
                                 uint64_t id) {
    return at_id(resolver->definitions->records[kind], id);
}

static uint32_t id_below(uint32_t id, uint32_t count) {
    return id < count ? id : 0;
}

static const char *name_or_unknown(struct string name) {
    return name.size ? intern_string(name) : intern_text(UNKNOWN);
}

/* The definition, or one that is all zero. */
static const struct record *find_or_blank(const struct resolver *resolver, enum record_kind kind,
                                          uint32_t id) {
    static const struct record blank;
    return find(resolver, kind, id) ?: &blank;
}

static void resolve_threads(struct resolver *resolver) {
    struct trace *trace = resolver->trace;
    char *const *wanted = trace->options->filters.threads;
    trace->thread_count = count_of(resolver, RECORD_THREAD);
    trace->threads = g_new0(struct trace_thread, trace->thread_count);
    for (uint32_t id = 0; id < trace->thread_count; id++) {
        const struct thread_record *record = &find_or_blank(resolver, RECORD_THREAD, id)->thread;
        const struct thread *thread =
            INTERN(struct thread, name_or_unknown(record->name), record->is_main != 0);
        char tid[16];
        g_snprintf(tid, sizeof tid, "%u", record->tid);
        bool selected = !wanted || thread_matches(thread, wanted) || patterns_match(wanted, tid);
        trace->threads[id] = (struct trace_thread){thread, record->tid, selected, record->owner};
    }
}

static void resolve_functions(struct resolver *resolver) {
    struct trace *trace = resolver->trace;
    trace->function_count = count_of(resolver, RECORD_FUNCTION);
    trace->functions = g_new0(const char *, trace->function_count);
    for (uint32_t id = 0; id < trace->function_count; id++)
        trace->functions[id] =
            name_or_unknown(find_or_blank(resolver, RECORD_FUNCTION, id)->function.name);
}

static void resolve_devices(struct resolver *resolver) {
    struct trace *trace = resolver->trace;
    trace->device_count = count_of(resolver, RECORD_DEVICE);
    trace->devices = g_new0(const struct device *, trace->device_count);
    trace->calibrations = g_new0(struct calibration, trace->device_count);
    for (uint32_t id = 0; id < trace->device_count; id++) {
        const struct device_record *record = &find_or_blank(resolver, RECORD_DEVICE, id)->device;
        trace->calibrations[id] = record->calibration;
        trace->devices[id] =
            INTERN(struct device, name_or_unknown(record->name), intern_string(record->vendor),
                   intern_string(record->driver), intern_string(record->version),
                   intern_string(record->platform), record->type, record->resolution_ns,
                   record->ordinal, record->compute_units);
    }
    trace->queue_count = count_of(resolver, RECORD_QUEUE);
    trace->queues = g_new0(struct trace_queue, trace->queue_count);
    for (uint32_t id = 0; id < trace->queue_count; id++) {
        const struct queue_record *record = &find_or_blank(resolver, RECORD_QUEUE, id)->queue;
        uint32_t device = id_below(record->device, trace->device_count);
        trace->queues[id] =
            (struct trace_queue){trace->devices[device], device, record->out_of_order != 0};
    }
}

/* Appends the frames of one stored pair, innermost first. */
static void add_frames(struct resolver *resolver, uint64_t module_id, uint64_t value,
                       GPtrArray *frames) {
    const struct record *script =
        module_id == FRAME_SCRIPT ? find(resolver, RECORD_SCRIPT_FRAME, value) : NULL;
    struct module *module = at_id(resolver->modules, module_id);
    if (script) {
        const struct script_frame_record *record = &script->script_frame;
        g_ptr_array_add(frames,
                        (void *)INTERN(struct frame, name_or_unknown(record->function),
                                       name_or_unknown(record->file), .line = record->line,
                                       .is_script = 1, .in_library = record->in_library != 0));
    } else if (module) {
        const char *warning = NULL;
        const struct stack *inlined = module_frames(module, value, &warning);
        for (uint32_t i = inlined->depth; i--;) g_ptr_array_add(frames, (void *)inlined->frames[i]);
        if (warning) g_hash_table_add(resolver->trace->warnings, (void *)warning);
    } else {
        g_ptr_array_add(frames, (void *)INTERN(struct frame, .offset = value, .in_library = 1));
    }
}

static const struct stack *resolve_stack(struct resolver *resolver,
                                         const struct stack_record *record) {
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    struct cursor in = cursor_over(record->frames.data, record->frames.size);
    while (in.at < in.end && frames->len < TRACE_MAX_FRAMES) {
        uint64_t module = varint_get(&in), value = varint_get(&in);
        if (in.bad) break;
        add_frames(resolver, module, value, frames);
    }
    const struct stack *callers = record->callers && record->callers < record->id
                                      ? resolver->trace->stacks[record->callers]
                                      : NULL;
    for (uint32_t i = callers ? callers->depth : 0; i--;)
        g_ptr_array_add(frames, (void *)callers->frames[i]);
    const struct frame *outermost_first[TRACE_MAX_FRAMES];
    uint32_t depth = MIN(frames->len, TRACE_MAX_FRAMES);
    for (uint32_t i = 0; i < depth; i++) outermost_first[i] = frames->pdata[depth - 1 - i];
    bool cut =
        record->cut || (callers && callers->cut) || in.bad || in.at < in.end || depth < frames->len;
    return stack_without(intern_stack(outermost_first, depth, cut),
                         resolver->trace->options->hidden);
}

static void resolve_stacks(struct resolver *resolver) {
    struct trace *trace = resolver->trace;
    for (uint32_t id = 0; id < count_of(resolver, RECORD_MODULE); id++) {
        const struct record *record = find(resolver, RECORD_MODULE, id);
        g_ptr_array_add(resolver->modules,
                        record ? module_find(&record->module, trace->options) : NULL);
    }
    trace->stack_count = count_of(resolver, RECORD_STACK);
    trace->stacks = g_new0(const struct stack *, trace->stack_count);
    for (uint32_t id = 0; id < trace->stack_count; id++) {
        const struct record *record = find_or_blank(resolver, RECORD_STACK, id);
        trace->stacks[id] =
            id && !record->id ? trace->stacks[0] : resolve_stack(resolver, &record->stack);
    }
}

static void resolve_programs(struct resolver *resolver) {
    for (guint id = 0; id < resolver->definitions->texts->len; id++) {
        const GString *text = resolver->definitions->texts->pdata[id];
        g_ptr_array_add(resolver->texts,
                        text ? (void *)intern_string((struct string){text->str, text->len}) : NULL);
    }
    for (uint32_t id = 0; id < count_of(resolver, RECORD_PROGRAM); id++) {
        const struct program_record *record = &find_or_blank(resolver, RECORD_PROGRAM, id)->program;
        const struct program *program = NULL, *input = at_id(resolver->programs, record->input);
        if (record->id)
            program = intern_program(
                &(struct program){intern_string(record->options), record->content_hash,
                                  record->origin, input && *input->options ? input->options : NULL,
                                  at_id(resolver->texts, record->source)});
        g_ptr_array_add(resolver->programs, (void *)program);
    }
    for (uint32_t id = 0; id < count_of(resolver, RECORD_KERNEL); id++) {
        const struct kernel_record *record = &find_or_blank(resolver, RECORD_KERNEL, id)->kernel;
        const struct kernel *kernel = NULL;
        if (record->id)
            kernel = INTERN(struct kernel, name_or_unknown(record->name),
                            at_id(resolver->programs, record->program),
                            record->contents.size ? intern_string(record->contents) : NULL);
        g_ptr_array_add(resolver->kernels, (void *)kernel);
    }
}

static void resolve_build_logs(struct resolver *resolver) {
    struct trace *trace = resolver->trace;
    trace->build_logs = g_new0(struct build_log, count_of(resolver, RECORD_BUILD_LOG));
    for (uint32_t id = 1; id < count_of(resolver, RECORD_BUILD_LOG); id++) {
        const struct build_log_record *record =
            &find_or_blank(resolver, RECORD_BUILD_LOG, id)->build_log;
        uint32_t device = id_below(record->device, trace->device_count);
        struct build_log log = {at_id(resolver->programs, record->program),
                                device ? trace->devices[device] : NULL,
                                at_id(resolver->texts, record->log)};
        if (log.program && log.log) trace->build_logs[trace->build_log_count++] = log;
    }
}

static void resolve_buffers(struct resolver *resolver) {
    struct trace *trace = resolver->trace;
    trace->buffer_count = count_of(resolver, RECORD_BUFFER);
    trace->buffers = g_new0(const struct buffer *, trace->buffer_count);
    for (uint32_t id = 0; id < trace->buffer_count; id++) {
        const struct buffer_record *record = &find_or_blank(resolver, RECORD_BUFFER, id)->buffer;
        trace->buffers[id] =
            INTERN(struct buffer, intern_string(record->name),
                   trace->functions[id_below(record->function, trace->function_count)],
                   trace->stacks[id_below(record->stack, trace->stack_count)], record->kind);
    }
}

static void resolve_regions(struct resolver *resolver) {
    struct trace *trace = resolver->trace;
    trace->region_count = count_of(resolver, RECORD_REGION);
    trace->regions = g_new0(const struct region *, trace->region_count);
    for (uint32_t id = 1; id < trace->region_count; id++) {
        const struct region_record *record = &find_or_blank(resolver, RECORD_REGION, id)->region;
        if (!record->id) continue;
        const struct region *parent = trace->regions[id_below(record->parent, id)];
        if (record->parent && (!parent || parent->depth >= TRACE_MAX_REGION_DEPTH))
            trace->bad_definitions++;
        else
            trace->regions[id] = INTERN(struct region, intern_string(record->name), parent,
                                        parent ? parent->depth + 1 : 1);
    }
}

static void resolve_communicators(struct resolver *resolver) {
    struct trace *trace = resolver->trace;
    trace->communicator_count = count_of(resolver, RECORD_COMMUNICATOR);
    trace->communicators = g_new0(struct communicator_record, trace->communicator_count);
    for (uint32_t id = 1; id < trace->communicator_count; id++) {
        const struct record *record = find(resolver, RECORD_COMMUNICATOR, id);
        if (!record) continue;
        struct communicator_record copy = record->communicator;
        copy.members.data = intern(copy.members.data, copy.members.size);
        copy.remote_members.data = intern(copy.remote_members.data, copy.remote_members.size);
        copy.name.data = intern(copy.name.data, copy.name.size);
        trace->communicators[id] = copy;
    }
}

static struct trace_site resolve_site(struct resolver *resolver, const struct site_record *record) {
    const struct trace *trace = resolver->trace;
    struct trace_site result = {.device_id = id_below(record->device, trace->device_count),
                                .region_id = id_below(record->region, trace->region_count),
                                .communicator_id =
                                    id_below(record->communicator, trace->communicator_count)};
    uint32_t buffer = id_below(record->buffer, trace->buffer_count);
    uint32_t source = id_below(record->source_buffer, trace->buffer_count);
    bool has_device = result.device_id || op_is_command(record->op);
    struct site site = {.function =
                            trace->functions[id_below(record->function, trace->function_count)],
                        .stack = trace->stacks[id_below(record->stack, trace->stack_count)],
                        .region = trace->regions[result.region_id],
                        .device = has_device ? trace->devices[result.device_id] : NULL,
                        .buffer = buffer ? trace->buffers[buffer] : NULL,
                        .source_buffer = source ? trace->buffers[source] : NULL,
                        .program = at_id(resolver->programs, record->program),
                        .op = record->op,
                        .blocking = record->blocking != 0,
                        .dimensions = record->dimensions <= 3 ? record->dimensions : 0,
                        .local_bytes = record->local_bytes,
                        .private_bytes = record->private_bytes,
                        .preferred_multiple = record->preferred_multiple,
                        .argument_bytes = record->argument_bytes};
    for (unsigned i = 0; i < site.dimensions; i++) {
        site.global[i] = record->global[i];
        site.local[i] = record->local[0] ? record->local[i] : 0;
    }
    /* A native kernel or a command buffer has no name but its function's. */
    if (site.op == OP_KERNEL)
        site.kernel = at_id(resolver->kernels, record->kernel)
                          ?: INTERN(struct kernel, .name = site.function);
    result.site = intern(&site, sizeof site);
    result.selected = site_selected(result.site, &trace->options->filters);
    return result;
}

void definitions_resolve(const struct definitions *definitions, struct trace *trace) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    struct resolver resolver = {definitions, trace, texts, modules, programs, kernels};
    trace->sampling = find_or_blank(&resolver, RECORD_SAMPLING, 1)->sampling;
    resolve_threads(&resolver);
    resolve_functions(&resolver);
    resolve_devices(&resolver);
    resolve_stacks(&resolver);
    resolve_programs(&resolver);
    resolve_build_logs(&resolver);
    resolve_buffers(&resolver);
    resolve_regions(&resolver);
    resolve_communicators(&resolver);

    trace->site_count = count_of(&resolver, RECORD_SITE);
    trace->sites = g_new0(struct trace_site, trace->site_count);
    for (uint32_t id = 1; id < trace->site_count; id++) {
        const struct record *record = find(&resolver, RECORD_SITE, id);
        if (record) trace->sites[id] = resolve_site(&resolver, &record->site);
    }
}
