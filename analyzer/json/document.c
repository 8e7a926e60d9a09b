#include "analyzer/json/document.h"

#include "analyzer/base/each.h"
#include "analyzer/json/store.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/places.h"

static void set_total(json_t *object, const struct figures *figures) {
    set_number(object, "count", figures->count);
    set_number(object, "untimed", figures->untimed);
    set_number(object, "total_ns", figures_total_ns(figures));
    if (figures->invalid) set_number(object, "invalid_times", figures->invalid);
    if (figures->inferred) set_number(object, "inferred", figures->inferred);
    if (!figures_are_estimate(figures)) return;
    json_object_set_new(object, "estimated", json_true());
    set_number(object, "estimated_ns", figures_estimated_part_ns(figures));
    set_number(object, "total_error_ns", figures_margin_ns(figures));
}

static void set_spread(json_t *object, const struct figures *figures) {
    set_number(object, "timed", figures->time.count);
    set_number(object, "min_ns", figures->time.min_ns);
    set_number(object, "median_ns", total_median_ns(&figures->time));
    set_number(object, "max_ns", figures->time.max_ns);
    set_number(object, "first_count", figures->first_count);
    set_number(object, "first_ns", figures->first_ns);
    json_object_set_new(object, "steady_ns",
                        figures->time.count ? json_integer((json_int_t)figures_steady_ns(figures))
                                            : json_null());
    if (figures->estimated)
        set_number(object, "steady_error_ns", figures_steady_margin_ns(figures));
}

static json_t *extent_json(const uint64_t extent[3], unsigned dimensions) {
    json_t *list = dimensions ? json_array() : json_null();
    for (unsigned i = 0; i < dimensions; i++)
        json_array_append_new(list, json_integer((json_int_t)extent[i]));
    return list;
}

static void set_stack(json_t *object, const struct profile *profile, const struct stack *stack) {
    set_text(object, "caller", caller_text(profile, stack));
    json_object_set_new(object, "frames", frames_json(stack));
    if (stack->cut) json_object_set_new(object, "cut", json_true());
}

static int by_first_use(const void *left, const void *right) {
    const struct row *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(a->figures.order, b->figures.order);
}

static void put_kernel_parts(struct sink *sink, const struct profile *profile, const char *key,
                             const struct row *kernel, unsigned keys) {
    g_autoptr(GPtrArray) rows = rows_group(kernel->members, ROWS_KERNELS, keys);
    if (keys & BY_STACK) g_ptr_array_sort(rows, by_first_use);
    sink_open(sink, key, json_array());
    FOR_EACH (const struct row, row, rows) {
        const struct site *site = row->site;
        json_t *object = json_object();
        json_object_set_new(object, "global", extent_json(site->global, site->dimensions));
        json_object_set_new(object, "local",
                            extent_json(site->local, site->local[0] ? site->dimensions : 0));
        set_total(object, &row->figures);
        set_spread(object, &row->figures);
        if (site->stack) set_stack(object, profile, site->stack);
        sink_put(sink, NULL, object);
    }
    sink_close(sink);
}

static void put_kernels(struct sink *sink, const struct profile *profile,
                        const struct options *options) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_KERNELS, BY_KERNEL | BY_DEVICE);
    rows_sort(rows, options->sort);
    sink_open(sink, "kernels", json_array());
    FOR_EACH (const struct row, row, rows) {
        const struct kernel *kernel = row->site->kernel;
        if (!row->figures.count) continue;
        json_t *object = json_object();
        set_text(object, "name", kernel->name);
        set_text(object, "label", kernel_label(profile, kernel));
        set_text(object, "device", device_label(profile, row->site->device));
        set_text(object, "options", kernel->program ? kernel->program->options : "");
        if (kernel->program && kernel->program->compile_options)
            set_text(object, "compile_options", kernel->program->compile_options);
        if (options->for_compare && !options->no_source && kernel->program &&
            kernel->program->source)
            set_text(object, "source", kernel->program->source);
        if (kernel->contents) set_text(object, "contents", kernel->contents);
        set_total(object, &row->figures);
        set_spread(object, &row->figures);
        set_number(object, "queue_delay_ns", figures_queue_delay_ns(&row->figures));
        set_number(object, "stall_ns", row->figures.stall_ns);
        if (row->figures.floor_ns) set_number(object, "floor_ns", row->figures.floor_ns);
        struct site most = group_resources(row);
        set_number(object, "local_bytes", most.local_bytes);
        set_number(object, "private_bytes", most.private_bytes);
        set_number(object, "preferred_multiple", most.preferred_multiple);
        sink_open(sink, NULL, object);
        put_kernel_parts(sink, profile, "sizes", row, BY_SIZE);
        put_kernel_parts(sink, profile, "sites", row, BY_SIZE | BY_STACK);
        sink_close(sink);
    }
    sink_close(sink);
}

static void put_transfers(struct sink *sink, const char *key, const struct profile *profile,
                          unsigned keys) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_TRANSFERS, keys);
    sink_open(sink, key, json_array());
    FOR_EACH (const struct row, row, rows) {
        const struct buffer *buffer = row->site->buffer;
        if (!row->figures.count || ((keys & BY_BUFFER) && !buffer)) continue;
        json_t *object = json_object();
        if (buffer) set_text(object, "name", *buffer->name ? buffer->name : NULL);
        if (buffer) set_text(object, "label", buffer_text(buffer));
        set_text(object, "kind", op_name(row->site->op));
        set_number(object, "bytes", row->figures.bytes);
        set_total(object, &row->figures);
        set_number(object, "min_ns", row->figures.time.min_ns);
        set_number(object, "max_ns", row->figures.time.max_ns);
        if (row->figures.best_rate) set_number(object, "best_rate", row->figures.best_rate);
        if (buffer) json_object_set_new(object, "frames", frames_json(buffer->stack));
        sink_put(sink, NULL, object);
    }
    sink_close(sink);
}

static void put_calls(struct sink *sink, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = profile_calls(profile);
    sink_open(sink, "calls", json_array());
    FOR_EACH (const struct function_row, row, rows) {
        json_t *object = json_object();
        set_text(object, "name", row->name);
        set_number(object, "count", row->count);
        set_number(object, "total_ns", row->total_ns);
        set_number(object, "errors", row->errors);
        sink_put(sink, NULL, object);
    }
    sink_close(sink);
}

static void put_call_paths(struct sink *sink, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_WORK, BY_NAME | BY_STACK);
    sink_open(sink, "call_paths", json_array());
    FOR_EACH (const struct row, row, rows) {
        if (!row->figures.count) continue;
        json_t *object = json_object();
        set_text(object, "name", site_name(row->site));
        set_text(object, "label", site_label(profile, row->site));
        set_total(object, &row->figures);
        set_number(object, "bytes", row->figures.bytes);
        set_stack(object, profile, row->site->stack);
        sink_put(sink, NULL, object);
    }
    sink_close(sink);
}

static void put_builds(struct sink *sink, const struct profile *profile) {
    g_autoptr(GPtrArray) rows =
        rows_group(profile->rows, ROWS_BUILDS, BY_FUNCTION | BY_PROGRAM | BY_STACK);
    sink_open(sink, "builds", json_array());
    FOR_EACH (const struct row, row, rows) {
        json_t *object = json_object();
        set_text(object, "name", row->site->function);
        set_text(object, "options", row->site->program ? row->site->program->options : "");
        set_number(object, "count", row->figures.calls);
        set_number(object, "errors", row->figures.errors);
        set_number(object, "total_ns", row->figures.host_ns);
        set_stack(object, profile, row->site->stack);
        sink_put(sink, NULL, object);
    }
    sink_close(sink);
}

static void put_memory(struct sink *sink, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = profile_buffers(profile);
    struct memory_row sum = {0};
    for (guint i = 0; i < rows->len; i++) memory_row_add(&sum, rows->pdata[i]);
    json_t *memory = json_object();
    set_number(memory, "peak_bytes", profile_process_sum(profile).peak_bytes);
    set_number(memory, "largest_bytes", sum.largest_bytes);
    set_number(memory, "allocated_bytes", sum.allocated_bytes);
    set_number(memory, "leaked_bytes", sum.leaked_bytes);
    sink_open(sink, "memory", memory);
    sink_open(sink, "sites", json_array());
    FOR_EACH (const struct memory_row, row, rows) {
        json_t *object = json_object();
        set_number(object, "peak_bytes", row->peak_bytes);
        set_text(object, "caller", caller_text(profile, row->buffer->stack));
        sink_put(sink, NULL, object);
    }
    sink_close(sink);
    sink_open(sink, "leaks", json_array());
    FOR_EACH (const struct memory_row, row, rows) {
        if (!row->leaked_bytes) continue;
        json_t *object = json_object();
        set_number(object, "bytes", row->leaked_bytes);
        set_number(object, "count", row->leaked);
        set_text(object, "name", *row->buffer->name ? row->buffer->name : NULL);
        set_stack(object, profile, row->buffer->stack);
        sink_put(sink, NULL, object);
    }
    sink_close(sink);
    sink_close(sink);
}

static void put_lost(struct sink *sink, const struct profile *profile) {
    struct process sum = profile_process_sum(profile);
    struct figures commands = rows_sum(profile->rows, ROWS_COMMANDS);
    json_t *lost = json_object();
    set_number(lost, "records", sum.lost_records);
    set_number(lost, "invalid_times", commands.invalid);
    set_number(lost, "unfinished", commands.unfinished);
    set_number(lost, "untimed", commands.untimed);
    set_number(lost, "failed", commands.failed);
    set_number(lost, "damaged_chunks", sum.damaged_chunks);
    sink_put(sink, "lost", lost);
}

static void put_devices(struct sink *sink, const struct profile *profile) {
    g_autoptr(GPtrArray) devices = profile_devices(profile);
    sink_open(sink, "devices", json_array());
    FOR_EACH (const struct device, device, devices) {
        json_t *object = json_object();
        set_text(object, "name", device->name);
        set_text(object, "label", device_label(profile, device));
        set_text(object, "type", device_type_name(device));
        set_text(object, "vendor", device->vendor);
        set_text(object, "driver", device->driver);
        set_text(object, "version", device->version);
        set_text(object, "platform", device->platform);
        set_number(object, "compute_units", device->compute_units);
        sink_put(sink, NULL, object);
    }
    sink_close(sink);
}

static json_t *analyses_json(const struct profile *profile) {
    json_t *keys = json_object();
    /* A run with no regions or no MPI gives their analyses no result. */
    if (!profile->from_json) add_list(keys, "regions");
    if (!profile->from_json) add_list(keys, "barriers");
    for (const struct result *result = profile->results; result < profile->results + MAX_ANALYSES;
         result++)
        if (result->data) result->analysis->json(result->data, profile, keys);
    return keys;
}

static void put_document(struct sink *sink, const struct profile *profile,
                         const struct options *options) {
    if (profile->document) {
        sink_put(sink, NULL, json_incref(profile->document));
        return;
    }
    struct catalog *catalog = catalog_for_writing(NULL, false);
    frames_share_begin();
    sink_open(sink, NULL, json_object());
    sink_put(sink, "schema", json_integer(JSON_SCHEMA));
    if (options_filtered(options)) sink_put(sink, "filtered", json_true());
    store_processes(sink, profile, catalog);
    put_lost(sink, profile);
    put_devices(sink, profile);
    put_kernels(sink, profile, options);
    put_transfers(sink, "transfers", profile, BY_OP);
    put_transfers(sink, "buffers", profile, BY_OP | BY_BUFFER);
    put_calls(sink, profile);
    put_call_paths(sink, profile);
    put_builds(sink, profile);
    put_memory(sink, profile);
    sink_put_members(sink, analyses_json(profile));
    frames_share_end();
    store_core(sink, profile, catalog);
    sink_close(sink);
    catalog_free(catalog);
}

json_t *profile_document(const struct profile *profile, const struct options *options) {
    struct sink sink = {0};
    put_document(&sink, profile, options);
    return sink.built;
}

void profile_document_print(const struct profile *profile, const struct options *options,
                            FILE *out) {
    put_document(&(struct sink){.out = out}, profile, options);
    fputc('\n', out);
}
