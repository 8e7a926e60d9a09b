#include "analyzer/json/load.h"

#include "analyzer/base/error.h"
#include "analyzer/json/store.h"
#include "analyzer/json/values.h"
#include "analyzer/trace/filter.h"

struct loader {
    struct profile *profile;
    const struct catalog *catalog;
    const struct options *options;
};

static const struct buffer *buffer_shown(const struct loader *loader, const struct buffer *buffer) {
    if (!buffer) return NULL;
    return INTERN(struct buffer, buffer->name, buffer->function,
                  stack_without(buffer->stack, loader->options->hidden), buffer->kind);
}

/* The site as the options show it. NULL when it or the thread is not what a trace would give. */
static const struct site *site_shown(const struct loader *loader, const struct site *stored,
                                     const struct thread *thread) {
    if (!stored || !thread || !stored->function || !stored->stack ||
        (stored->op == OP_KERNEL) != (stored->kernel != NULL) ||
        (op_is_command(stored->op) && !stored->device))
        return NULL;
    struct site site = *stored;
    site.stack = stack_without(site.stack, loader->options->hidden);
    site.buffer = buffer_shown(loader, site.buffer);
    site.source_buffer = buffer_shown(loader, site.source_buffer);
    return intern(&site, sizeof site);
}

static bool is_selected(const struct loader *loader, const struct site *site,
                        const struct thread *thread) {
    const struct filters *filters = &loader->options->filters;
    return site_selected(site, filters) &&
           (!filters->threads || thread_matches(thread, filters->threads));
}

static bool load_time(struct total *time, const json_t *object) {
    struct total stored = {0};
    members_read(object, time_members, &stored, NULL);
    gsize size = 0;
    g_autofree guchar *bytes =
        g_base64_decode(json_string_value(json_object_get(object, "histogram")) ?: "", &size);
    return total_unpack(time, &(struct site_total_record){.count = stored.count,
                                                          stored.sum_ns,
                                                          stored.min_ns,
                                                          stored.max_ns,
                                                          {bytes, size}}) == 0;
}

static uint64_t get_hex(const json_t *object, const char *key) {
    return g_ascii_strtoull(get_text_or_empty(object, key), NULL, 16);
}

static bool load_row(struct loader *loader, const json_t *object) {
    struct row row = {0};
    members_read(object, row_members, &row, loader->catalog);
    if (!(row.site = site_shown(loader, row.site, row.thread))) return false;
    if (!is_selected(loader, row.site, row.thread)) return true;
    row.figures.margin_squared = (unsigned __int128)get_hex(object, "margin_squared_high") << 64 |
                                 get_hex(object, "margin_squared_low");
    struct figures *figures = &profile_row(loader->profile, row.site, row.thread)->figures;
    figures_add(figures, &row.figures);
    return load_time(&figures->time, json_object_get(object, "time"));
}

static bool load_function(struct loader *loader, const json_t *object) {
    struct function_row row;
    members_read(object, function_members, &row, NULL);
    if (row.name && !options_filtered(loader->options))
        function_row_add(profile_function(loader->profile, row.name), &row);
    return row.name != NULL;
}

static bool load_memory(struct loader *loader, const json_t *object) {
    struct memory_row row;
    members_read(object, memory_members, &row, loader->catalog);
    row.buffer = buffer_shown(loader, row.buffer);
    if (row.buffer && buffer_selected(row.buffer, &loader->options->filters))
        memory_row_add(profile_memory(loader->profile, row.buffer), &row);
    return row.buffer != NULL;
}

static bool load_unfinished(struct loader *loader, struct process *process, const json_t *list) {
    FOR_EACH_JSON (object, list) {
        struct unfinished row;
        members_read(object, unfinished_members, &row, loader->catalog);
        if (!(row.site = site_shown(loader, row.site, row.thread))) return false;
        if (is_selected(loader, row.site, row.thread)) g_array_append_val(process->unfinished, row);
    }
    return true;
}

static bool load_process(struct loader *loader, const json_t *object) {
    const json_t *rank = json_object_get(object, "rank");
    struct identity identity = {.pid = get_number(object, "pid"),
                                .rank = json_is_number(rank) ? (int64_t)(uint32_t)number_of(rank)
                                                             : NO_RANK};
    struct process *process = profile_add_process(loader->profile, &identity);
    members_read(object, process_members, process, NULL);
    return load_unfinished(loader, process, json_object_get(object, "pending")) &&
           load_unfinished(loader, process, json_object_get(object, "blocked"));
}

static bool load_warning(struct loader *loader, const json_t *text) {
    if (json_is_string(text)) profile_warn(loader->profile, "%s", json_string_value(text));
    return json_is_string(text);
}

static struct profile *load_core(const json_t *document, struct loader loader, const char *path,
                                 GError **error) {
    const json_t *core = json_object_get(document, "profile");
    const struct {
        const json_t *parent;
        const char *key;
        bool (*load)(struct loader *loader, const json_t *object);
    } lists[] = {{document, "processes", load_process},
                 {document, "warnings", load_warning},
                 {core, "rows", load_row},
                 {core, "functions", load_function},
                 {core, "memory", load_memory}};
    loader.profile = profile_new();
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++) {
        const json_t *list = json_object_get(lists[k].parent, lists[k].key);
        size_t i = 0;
        while (i < json_array_size(list) && lists[k].load(&loader, json_array_get(list, i))) i++;
        if (json_is_array(list) && i == json_array_size(list)) continue;
        fail(error, "%s: %s%s[%zu] is missing, or not as clprof-report wrote it", path,
             lists[k].parent == core ? "profile." : "", lists[k].key, i);
        profile_free(loader.profile);
        return NULL;
    }
    return loader.profile;
}

static bool check_document(const json_t *document, const char *path, const struct options *options,
                           GError **error) {
    uint64_t schema = get_number(document, "schema");
    if (!schema) return fail(error, "%s: not a clprof profile: it has no \"schema\"", path);
    if (schema > JSON_SCHEMA)
        return fail(error,
                    "%s: schema %" G_GUINT64_FORMAT " is newer than %d, which clprof %s reads",
                    path, schema, JSON_SCHEMA, CLPROF_VERSION);
    if (json_object_get(document, "runs"))
        return fail(error, "%s: a baseline of several runs, for clprof-report compare", path);
    if (!json_array_size(json_object_get(document, "processes")) ||
        !json_object_get(document, "profile"))
        return fail(error, "%s: not a whole profile: it needs \"processes\" and \"profile\"", path);
    if (options->filters.from_ns || options->filters.to_ns)
        return fail(error, "%s: --from and --to need a trace: a profile holds only totals", path);
    return true;
}

struct profile *profile_from_document(json_t *document, const char *path,
                                      const struct options *options, GError **error) {
    if (!check_document(document, path, options, error)) return NULL;
    struct catalog *catalog = catalog_for_reading(json_object_get(document, "profile"));
    struct profile *profile =
        load_core(document, (struct loader){NULL, catalog, options}, path, error);
    catalog_free(catalog);
    if (!profile) return NULL;
    profile->from_json = true;
    if (json_is_true(json_object_get(document, "filtered")))
        profile_warn(profile, "A profile was stored under a filter. Its tables hold what passed "
                              "that, but where the time went is of the whole run.");
    profile->document = json_incref(document);
    return profile;
}

struct profile *profile_load(const json_t *saved, const struct analysis *const *analyses,
                             GError **error) {
    struct catalog *catalog = catalog_for_reading(json_object_get(saved, "profile"));
    struct profile *profile = load_core(saved, (struct loader){NULL, catalog, &(struct options){0}},
                                        "a profile from another process", error);
    for (size_t i = 0; profile && analyses[i]; i++) {
        const json_t *result =
            json_object_get(json_object_get(saved, "results"), analyses[i]->name);
        if (result)
            profile->results[i] = (struct result){analyses[i], analyses[i]->load(result, catalog)};
    }
    catalog_free(catalog);
    if (!profile) return NULL;
    profile->from_json = json_is_true(json_object_get(saved, "from_json"));
    profile->document = json_incref(json_object_get(saved, "document"));
    return profile;
}
