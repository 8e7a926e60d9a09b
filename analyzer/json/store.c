#include "analyzer/json/store.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "format/varint.h"

static void set_unless_zero(json_t *object, const char *key, uint64_t value) {
    if (value) set_number(object, key, value);
}

/* The bytes that a trace would hold, in base64: a list would take two lines a bucket. */
static void store_time(json_t *object, const struct total *time) {
#define X(name) set_number(object, #name, time->name);
    TIME_NUMBERS(X)
#undef X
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
    json_t *object = json_object();
    const struct figures *figures = &row->figures;
    json_object_set_new(object, "site", catalog_put(catalog, THING_SITE, row->site));
    json_object_set_new(object, "thread", catalog_put(catalog, THING_THREAD, row->thread));
#define X(name) set_unless_zero(object, #name, figures->name);
    ROW_NUMBERS(X)
#undef X
    if (figures->margin_squared) {
        set_hex(object, "margin_squared_high", (uint64_t)(figures->margin_squared >> 64));
        set_hex(object, "margin_squared_low", (uint64_t)figures->margin_squared);
    }
    if (figures->time.count) store_time(add_object(object, "time"), &figures->time);
    return object;
}

static void store_unfinished(json_t *object, const struct unfinished *row,
                             struct catalog *catalog) {
    set_text(object, "name", site_name(row->site));
    set_number(object, "count", row->count);
    set_number(object, "age_ns", row->age_ns);
    json_object_set_new(object, "frames", frames_json(row->site->stack));
    json_object_set_new(object, "site", catalog_put(catalog, THING_SITE, row->site));
    json_object_set_new(object, "thread", catalog_put(catalog, THING_THREAD, row->thread));
}

static json_t *process_json(const struct process *process, struct catalog *catalog) {
    json_t *object = json_object();
    const struct identity *identity = &process->identity;
    set_number(object, "pid", identity->pid);
    json_object_set_new(object, "rank",
                        identity->rank == NO_RANK ? json_null() : json_integer(identity->rank));
    json_object_set_new(object, "complete", json_boolean(process->complete));
    set_text(object, "trace", identity->path);
    set_hex(object, "nonce", identity->nonce);
#define X(name) set_text(object, #name, identity->name);
    IDENTITY_TEXTS(X)
#undef X
#define X(name) set_number(object, #name, identity->name);
    IDENTITY_NUMBERS(X)
#undef X
#define X(name) set_number(object, #name, process->name);
    PROCESS_FIGURES(X)
#undef X
    json_t *pending = add_list(object, "pending"), *blocked = add_list(object, "blocked");
    FOR_EACH_IN (const struct unfinished, row, process->unfinished)
        store_unfinished(add_row(row->count ? pending : blocked), row, catalog);
    return object;
}

void store_processes(struct sink *sink, const struct profile *profile, struct catalog *catalog) {
    sink_open(sink, "processes", json_array());
    for (guint i = 0; i < profile->processes->len; i++)
        sink_put(sink, NULL, process_json(profile->processes->pdata[i], catalog));
    sink_close(sink);
}

#define X(name) set_unless_zero(object, #name, row->name);
static json_t *function_json(const struct function_row *row) {
    json_t *object = json_object();
    set_text(object, "name", row->name);
    FUNCTION_NUMBERS(X)
    return object;
}

static json_t *memory_json(const struct memory_row *row, struct catalog *catalog) {
    json_t *object = json_object();
    json_object_set_new(object, "buffer", catalog_put(catalog, THING_BUFFER, row->buffer));
    MEMORY_NUMBERS(X)
    return object;
}
#undef X

/* The catalog's lists come before the rows that refer to them. */
static void fill_catalog(struct catalog *catalog, const struct profile *profile) {
    FOR_EACH (const struct row, row, profile->rows) {
        json_decref(catalog_put(catalog, THING_SITE, row->site));
        json_decref(catalog_put(catalog, THING_THREAD, row->thread));
    }
    FOR_EACH (const struct memory_row, row, profile->memory)
        json_decref(catalog_put(catalog, THING_BUFFER, row->buffer));
}

void store_core(struct sink *sink, const struct profile *profile, struct catalog *catalog) {
    sink_open(sink, "profile", json_object());
    fill_catalog(catalog, profile);
    catalog_write(catalog, sink);
    sink_open(sink, "rows", json_array());
    for (guint i = 0; i < profile->rows->len; i++)
        sink_put(sink, NULL, row_json(profile->rows->pdata[i], catalog));
    sink_close(sink);
    sink_open(sink, "functions", json_array());
    for (guint i = 0; i < profile->functions->len; i++)
        sink_put(sink, NULL, function_json(profile->functions->pdata[i]));
    sink_close(sink);
    sink_open(sink, "memory", json_array());
    for (guint i = 0; i < profile->memory->len; i++)
        sink_put(sink, NULL, memory_json(profile->memory->pdata[i], catalog));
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
