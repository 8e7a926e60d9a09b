#include "analyzer/regions/json.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "analyzer/regions/rows.h"

#define NUMBERS(X) REGION_SUMS(X) X(min_ns) X(max_ns) X(device_self_ns)

/* Paths are spelled out, or put into the catalog if there is one. */
json_t *regions_save(const void *result, struct catalog *catalog) {
    json_t *list = json_array();
    GPtrArray *rows = regions_by_name((GHashTable *)result);
    FOR_EACH (const struct region_row, row, rows) {
        json_t *object = json_object();
        json_object_set_new(object, "path",
                            catalog ? catalog_put(catalog, THING_REGION, row->region)
                                    : region_json(row->region));
#define X(name) set_number(object, #name, row->name);
        NUMBERS(X)
#undef X
        set_text(object, "busiest", row->busiest);
        json_object_set_new(object, "interval", json_boolean(row->interval));
        json_object_set_new(object, "device_incomplete", json_boolean(row->device_incomplete));
        json_array_append_new(list, object);
    }
    g_ptr_array_unref(rows);
    return list;
}

void regions_json(const void *result, const struct profile *profile, json_t *document) {
    (void)profile;
    json_object_set_new(document, "regions", regions_save(result, NULL));
}

static const struct region *read_path(const json_t *path) {
    const struct region *region = NULL;
    if (json_array_size(path) > TRACE_MAX_REGION_DEPTH) return NULL;
    for (size_t i = 0; i < json_array_size(path); i++) {
        const char *name = json_string_value(json_array_get(path, i));
        if (!name) return NULL;
        region = INTERN(struct region, intern_text(name), region, i + 1);
    }
    return region;
}

void *regions_load(const json_t *saved, const struct catalog *catalog) {
    GHashTable *regions = regions_new();
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const json_t *object = json_array_get(saved, i), *path = json_object_get(object, "path");
        const struct region *region =
            catalog ? catalog_get(catalog, THING_REGION, path) : read_path(path);
        if (!region) continue;
        struct region_row read = {
            .interval = json_is_true(json_object_get(object, "interval")),
            .device_incomplete = json_is_true(json_object_get(object, "device_incomplete")),
        };
#define X(name) read.name = get_number(object, #name);
        NUMBERS(X)
#undef X
        struct region_row *row = regions_row(regions, region);
        regions_add(row, &read);
        row->device_self_ns += read.device_self_ns;
        row->busiest = get_text(object, "busiest");
    }
    return regions;
}

void *regions_from_document(const json_t *document, const struct profile *profile) {
    (void)profile;
    const json_t *list = json_object_get(document, "regions");
    return json_is_array(list) ? regions_load(list, NULL) : NULL;
}
