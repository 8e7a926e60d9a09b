/* --format json. docs/json.md lists the keys, which must never change their meaning. */
#include "analyzer/extension.h"
#include "analyzer/json/json.h"
#include "analyzer/run.h"
#include "analyzer/text/text.h"

static void set_total(json_t *object, const struct figures *figures) {
    set_number(object, "count", figures->count);
    set_number(object, "untimed", figures->untimed);
    set_number(object, "total_ns", figures_total_ns(figures));
    if (!figures->estimated) return;
    json_object_set_new(object, "estimated", json_true());
    set_number(object, "estimated_ns", figures->estimated_ns);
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
}

static json_t *extent_json(const uint64_t extent[3], unsigned dimensions) {
    json_t *list = dimensions ? json_array() : json_null();
    for (unsigned i = 0; i < dimensions; i++)
        json_array_append_new(list, json_integer((json_int_t)extent[i]));
    return list;
}

static void set_stack(json_t *object, const struct stack *stack) {
    set_text(object, "caller", stack_text(stack));
    json_object_set_new(object, "frames", frames_json(stack));
    if (stack->cut) json_object_set_new(object, "cut", json_true());
}

static int by_first_use(const void *left, const void *right) {
    const struct row *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(a->figures.order, b->figures.order);
}

static void add_kernel_parts(json_t *list, const struct row *kernel, unsigned keys) {
    g_autoptr(GPtrArray) rows = rows_group(kernel->members, ROWS_KERNELS, keys);
    if (keys & BY_STACK) g_ptr_array_sort(rows, by_first_use);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        const struct site *site = row->site;
        json_t *object = add_row(list);
        json_object_set_new(object, "global", extent_json(site->global, site->dimensions));
        json_object_set_new(object, "local",
                            extent_json(site->local, site->local[0] ? site->dimensions : 0));
        set_total(object, &row->figures);
        set_spread(object, &row->figures);
        if (site->stack) set_stack(object, site->stack);
    }
}

static void add_kernels(json_t *list, const struct profile *profile, enum sort_order order) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_KERNELS, BY_KERNEL | BY_DEVICE);
    rows_sort(rows, order);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        const struct kernel *kernel = row->site->kernel;
        if (!row->figures.count) continue;
        json_t *object = add_row(list);
        set_text(object, "name", kernel->name);
        set_text(object, "label", kernel_label(profile, kernel));
        set_text(object, "device", device_label(profile, row->site->device));
        set_text(object, "options", kernel->program ? kernel->program->options : "");
        set_total(object, &row->figures);
        set_spread(object, &row->figures);
        set_number(object, "queue_delay_ns", figures_queue_delay_ns(&row->figures));
        set_number(object, "stall_ns", row->figures.stall_ns);
        struct site most = group_resources(row);
        set_number(object, "local_bytes", most.local_bytes);
        set_number(object, "private_bytes", most.private_bytes);
        set_number(object, "preferred_multiple", most.preferred_multiple);
        add_kernel_parts(add_list(object, "sizes"), row, BY_SIZE);
        add_kernel_parts(add_list(object, "sites"), row, BY_SIZE | BY_STACK);
    }
}

static void add_transfers(json_t *list, const struct profile *profile, unsigned keys) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_TRANSFERS, keys);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        const struct buffer *buffer = row->site->buffer;
        if (!row->figures.count || ((keys & BY_BUFFER) && !buffer)) continue;
        json_t *object = add_row(list);
        if (buffer) set_text(object, "name", *buffer->name ? buffer->name : NULL);
        if (buffer) set_text(object, "label", buffer_text(buffer));
        set_text(object, "kind", op_name(row->site->op));
        set_number(object, "bytes", row->figures.bytes);
        set_total(object, &row->figures);
        set_number(object, "min_ns", row->figures.time.min_ns);
        set_number(object, "max_ns", row->figures.time.max_ns);
        if (buffer) json_object_set_new(object, "frames", frames_json(buffer->stack));
    }
}

static void add_calls(json_t *list, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = profile_calls(profile);
    for (guint i = 0; i < rows->len; i++) {
        const struct function_row *row = rows->pdata[i];
        json_t *object = add_row(list);
        set_text(object, "name", row->name);
        set_number(object, "count", row->count);
        set_number(object, "total_ns", row->total_ns);
        set_number(object, "errors", row->errors);
    }
}

static void add_call_paths(json_t *list, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_WORK, BY_NAME | BY_STACK);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        if (!row->figures.count) continue;
        json_t *object = add_row(list);
        set_text(object, "name", site_name(row->site));
        set_text(object, "label", site_label(profile, row->site));
        set_total(object, &row->figures);
        set_number(object, "bytes", row->figures.bytes);
        set_stack(object, row->site->stack);
    }
}

static void add_builds(json_t *list, const struct profile *profile) {
    g_autoptr(GPtrArray) rows =
        rows_group(profile->rows, ROWS_BUILDS, BY_FUNCTION | BY_PROGRAM | BY_STACK);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        json_t *object = add_row(list);
        set_text(object, "name", row->site->function);
        set_text(object, "options", row->site->program ? row->site->program->options : "");
        set_number(object, "count", row->figures.calls);
        set_number(object, "errors", row->figures.errors);
        set_number(object, "total_ns", row->figures.host_ns);
        set_stack(object, row->site->stack);
    }
}

static void add_memory(json_t *memory, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = profile_buffers(profile);
    struct memory_row sum = {0};
    for (guint i = 0; i < rows->len; i++) memory_row_add(&sum, rows->pdata[i]);
    set_number(memory, "peak_bytes", profile_process_sum(profile).peak_bytes);
    set_number(memory, "largest_bytes", sum.largest_bytes);
    set_number(memory, "allocated_bytes", sum.allocated_bytes);
    set_number(memory, "leaked_bytes", sum.leaked_bytes);
    json_t *leaks = add_list(memory, "leaks");
    for (guint i = 0; i < rows->len; i++) {
        const struct memory_row *row = rows->pdata[i];
        if (!row->leaked_bytes) continue;
        json_t *object = add_row(leaks);
        set_number(object, "bytes", row->leaked_bytes);
        set_number(object, "count", row->leaked);
        set_text(object, "name", *row->buffer->name ? row->buffer->name : NULL);
        set_stack(object, row->buffer->stack);
    }
}

static void add_lost(json_t *lost, const struct profile *profile) {
    struct process sum = profile_process_sum(profile);
    struct figures commands = rows_sum(profile->rows, ROWS_COMMANDS);
    set_number(lost, "records", sum.lost_records);
    set_number(lost, "invalid_times", commands.invalid);
    set_number(lost, "unfinished", commands.unfinished);
    set_number(lost, "untimed", commands.untimed);
    set_number(lost, "failed", commands.failed);
    set_number(lost, "damaged_chunks", sum.damaged_chunks);
}

static void add_devices(json_t *list, const struct profile *profile) {
    g_autoptr(GPtrArray) devices = profile_devices(profile);
    for (guint i = 0; i < devices->len; i++) {
        const struct device *device = devices->pdata[i];
        json_t *object = add_row(list);
        set_text(object, "name", device->name);
        set_text(object, "label", device_label(profile, device));
        set_text(object, "type", device_type_name(device));
        set_text(object, "vendor", device->vendor);
        set_text(object, "driver", device->driver);
        set_text(object, "version", device->version);
        set_text(object, "platform", device->platform);
        set_number(object, "compute_units", device->compute_units);
    }
}

json_t *profile_document(const struct profile *profile, const struct options *options) {
    if (profile->document) return json_incref(profile->document);
    json_t *document = json_object();
    set_number(document, "schema", JSON_SCHEMA);
    add_list(document, "processes"); /* keys keep the place where they first appear */
    add_lost(add_object(document, "lost"), profile);
    add_devices(add_list(document, "devices"), profile);
    add_kernels(add_list(document, "kernels"), profile, options->sort);
    add_transfers(add_list(document, "transfers"), profile, BY_OP);
    add_transfers(add_list(document, "buffers"), profile, BY_OP | BY_BUFFER);
    add_calls(add_list(document, "calls"), profile);
    add_call_paths(add_list(document, "call_paths"), profile);
    add_builds(add_list(document, "builds"), profile);
    add_memory(add_object(document, "memory"), profile);
    /* A run with no regions or no MPI gives their analyses no result. */
    if (!profile->from_json) add_list(document, "regions");
    if (!profile->from_json) add_list(document, "barriers");
    const struct analysis *const *analyses = all_analyses();
    for (size_t i = 0; analyses[i]; i++)
        if (profile->results[i] && analyses[i]->json)
            analyses[i]->json(profile->results[i], profile, document);
    struct catalog *catalog = catalog_for_writing(add_object(document, "profile"), false);
    core_store(profile, document, catalog);
    catalog_free(catalog);
    return document;
}

json_t *run_document(char *const *paths, const struct options *options, GError **error) {
    struct options own = *options;
    struct profile *profile = run_read(paths, &own, NULL, error);
    json_t *document = profile ? profile_document(profile, options) : NULL;
    profile_free(profile);
    g_clear_pointer(&own.filters.labelled, g_hash_table_unref);
    return document;
}

/* Escaping all but ASCII keeps control characters of any kind off a terminal. */
static bool write_json(const struct report *report, GError **error) {
    (void)error;
    json_auto_t *document = profile_document(report->profile, report->options);
    json_dumpf(document, report->out, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    fputc('\n', report->out);
    return true;
}

const struct output output_json = {"json", "For scripts, and baselines kept in git",
                                   .write = write_json, .write_runs = baseline_write};
