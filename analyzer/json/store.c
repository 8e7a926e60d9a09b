#include "analyzer/json/store.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "format/varint.h"

#include <inttypes.h>

/* clang-format off */
#define TEXT_OF(name) MEMBER_AS(#name, process, identity.name, OR_EMPTY)
#define NUMBER_OF(name) MEMBER_AS(#name, process, identity.name, 0)
#define X(name) MEMBER(process, name),
const struct member process_members[] = {
    MEMBER(process, complete),
    MEMBER_AS("trace", process, identity.path, OR_EMPTY),
    MEMBER_AS("nonce", process, identity.nonce, AS_HEX),
    TEXT_OF(host), TEXT_OF(command), TEXT_OF(run_id), TEXT_OF(tracer_version), TEXT_OF(window),
    TEXT_OF(mpi_library), NUMBER_OF(size), NUMBER_OF(parent_pid), NUMBER_OF(start_ns),
    NUMBER_OF(start_unix_ns), NUMBER_OF(stack_depth), NUMBER_OF(host_only),
    NUMBER_OF(overhead_permille), NUMBER_OF(cpu_count), NUMBER_OF(trace_format), PROCESS_FIGURES(X) {0}};
#undef X

const struct member unfinished_members[] = {
    MEMBER(unfinished, count), MEMBER(unfinished, age_ns), MEMBER(unfinished, site),
    MEMBER(unfinished, thread), {0}};

#define X(name) MEMBER_AS(#name, row, figures.name, IF_SET),
const struct member row_members[] = {
    MEMBER(row, site), MEMBER(row, thread), FIGURE_SUMS(X) X(min_rate) X(max_rate) X(best_rate)
    X(floor_ns) X(order) {0}};
#undef X

const struct member time_members[] = {
    MEMBER(total, count), MEMBER(total, sum_ns), MEMBER(total, min_ns), MEMBER(total, max_ns), {0}};

#define X(name) MEMBER_WITH(IF_SET, function_row, name),
const struct member function_members[] = {X(name) X(count) X(errors) X(total_ns) {0}};
#undef X

#define X(name) MEMBER_WITH(IF_SET, memory_row, name),
const struct member memory_members[] = {
    X(buffer) X(allocated) X(allocated_bytes) X(freed) X(freed_bytes) X(largest_bytes) X(leaked)
    X(leaked_bytes) X(peak_bytes) {0}};
#undef X
/* clang-format on */

/* The bytes that a trace would hold, in base64: a list would take two lines a bucket. */
static void store_time(json_t *object, const struct total *time) {
    members_write(object, time_members, time, NULL);
    g_autofree struct total_bucket *buckets = total_buckets(time);
    uint8_t *bytes = g_malloc_n(time->used + 1, (size_t)2 * VARINT_MAX_SIZE);
    uint8_t *out = bytes;
    for (uint32_t i = 0; buckets && i < time->used; i++) {
        out = varint_put(out, buckets[i].index - (i ? buckets[i - 1].index : 0));
        out = varint_put(out, buckets[i].count);
    }
    g_autofree char *text = g_base64_encode(bytes, out - bytes);
    set_text(object, "histogram", text);
    g_free(bytes);
}

static json_t *row_json(const struct row *row, struct catalog *catalog) {
    json_t *object = members_write(json_object(), row_members, row, catalog);
    unsigned __int128 margin = row->figures.margin_squared;
    if (margin) {
        json_object_set_new(object, "margin_squared_high",
                            json_sprintf("%016" PRIx64, (uint64_t)(margin >> 64)));
        json_object_set_new(object, "margin_squared_low",
                            json_sprintf("%016" PRIx64, (uint64_t)margin));
    }
    if (row->figures.time.count) store_time(add_object(object, "time"), &row->figures.time);
    return object;
}

static json_t *process_json(const struct process *process, struct catalog *catalog) {
    const struct identity *identity = &process->identity;
    json_t *object =
        json_pack("{sI so}", "pid", (json_int_t)identity->pid, "rank",
                  identity->rank == NO_RANK ? json_null() : json_integer(identity->rank));
    members_write(object, process_members, process, NULL);
    json_t *pending = add_list(object, "pending"), *blocked = add_list(object, "blocked");
    FOR_EACH_IN (const struct unfinished, row, process->unfinished) {
        json_t *named = json_pack("{ss so}", "name", site_name(row->site), "frames",
                                  frames_json(row->site->stack));
        json_array_append_new(row->count ? pending : blocked,
                              members_write(named, unfinished_members, row, catalog));
    }
    return object;
}

void store_processes(struct sink *sink, const struct profile *profile, struct catalog *catalog) {
    sink_open(sink, "processes", json_array());
    for (guint i = 0; i < profile->processes->len; i++)
        sink_put(sink, NULL, process_json(profile->processes->pdata[i], catalog));
    sink_close(sink);
}

void store_core(struct sink *sink, const struct profile *profile, struct catalog *catalog) {
    /* The catalog's lists come before the rows that refer to them. */
    FOR_EACH (const struct row, row, profile->rows) {
        catalog_add(catalog, ENTITY_SITE, row->site);
        catalog_add(catalog, ENTITY_THREAD, row->thread);
    }
    FOR_EACH (const struct memory_row, row, profile->memory)
        catalog_add(catalog, ENTITY_BUFFER, row->buffer);
    sink_open(sink, "profile", json_object());
    catalog_write(catalog, sink);
    sink_open(sink, "rows", json_array());
    FOR_EACH (const struct row, row, profile->rows) sink_put(sink, NULL, row_json(row, catalog));
    sink_close(sink);
    sink_open(sink, "functions", json_array());
    FOR_EACH (const void, row, profile->functions)
        sink_put(sink, NULL, members_write(json_object(), function_members, row, catalog));
    sink_close(sink);
    sink_open(sink, "memory", json_array());
    FOR_EACH (const void, row, profile->memory)
        sink_put(sink, NULL, members_write(json_object(), memory_members, row, catalog));
    sink_close(sink);
    sink_close(sink);

    sink_open(sink, "warnings", json_array());
    for (guint i = 0; i < profile->warnings->len; i++)
        sink_put(sink, NULL, json_string(profile->warnings->pdata[i]));
    sink_close(sink);
}

json_t *profile_save(const struct profile *profile) {
    struct catalog *catalog = catalog_for_writing(NULL, true);
    json_t *saved = json_object(), *results = add_object(saved, "results");
    for (const struct result *result = profile->results; result < profile->results + MAX_ANALYSES;
         result++)
        if (result->data && result->analysis->save)
            json_object_set_new(results, result->analysis->name,
                                result->analysis->save(result->data, catalog));
    json_object_set_new(saved, "from_json", json_boolean(profile->from_json));
    json_object_set(saved, "document", profile->document);
    struct sink sink = {0};
    sink_open(&sink, NULL, saved);
    store_processes(&sink, profile, catalog);
    store_core(&sink, profile, catalog);
    sink_close(&sink);
    catalog_free(catalog);
    return sink.built;
}
