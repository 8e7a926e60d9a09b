/* Writes all that a profile holds, for load.c to read. */
#include "analyzer/extension.h"
#include "analyzer/json/json.h"
#include "analyzer/json/stored.h"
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

static void store_row(json_t *object, const struct row *row, struct catalog *catalog) {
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

static void store_process(json_t *object, const struct process *process, struct catalog *catalog) {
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
    for (guint i = 0; i < process->unfinished->len; i++) {
        const struct unfinished *row = &g_array_index(process->unfinished, struct unfinished, i);
        store_unfinished(add_row(row->count ? pending : blocked), row, catalog);
    }
}

void core_store(const struct profile *profile, json_t *document, struct catalog *catalog) {
    json_t *list = add_list(document, "processes"), *core = json_object_get(document, "profile");
    for (guint i = 0; i < profile->processes->len; i++)
        store_process(add_row(list), profile->processes->pdata[i], catalog);
    list = add_list(document, "warnings");
    for (guint i = 0; i < profile->warnings->len; i++)
        json_array_append_new(list, json_string(profile->warnings->pdata[i]));

    list = add_list(core, "rows");
    for (guint i = 0; i < profile->rows->len; i++)
        store_row(add_row(list), profile->rows->pdata[i], catalog);
#define X(name) set_unless_zero(object, #name, row->name);
    list = add_list(core, "functions");
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function_row *row = profile->functions->pdata[i];
        json_t *object = add_row(list);
        set_text(object, "name", row->name);
        FUNCTION_NUMBERS(X)
    }
    list = add_list(core, "memory");
    for (guint i = 0; i < profile->memory->len; i++) {
        const struct memory_row *row = profile->memory->pdata[i];
        json_t *object = add_row(list);
        json_object_set_new(object, "buffer", catalog_put(catalog, THING_BUFFER, row->buffer));
        MEMORY_NUMBERS(X)
    }
#undef X
}

json_t *profile_save(const struct profile *profile) {
    json_t *saved = json_object(), *results = add_object(saved, "results");
    struct catalog *catalog = catalog_for_writing(add_object(saved, "profile"), true);
    core_store(profile, saved, catalog);
    const struct analysis *const *analyses = all_analyses();
    for (size_t i = 0; analyses[i]; i++)
        if (profile->results[i] && analyses[i]->save)
            json_object_set_new(results, analyses[i]->name,
                                analyses[i]->save(profile->results[i], catalog));
    json_object_set_new(saved, "from_json", json_boolean(profile->from_json));
    json_object_set(saved, "document", profile->document);
    catalog_free(catalog);
    return saved;
}
