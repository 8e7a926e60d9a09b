#include "analyzer/regions/json.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "analyzer/regions/rows.h"

#define X(name) MEMBER(region_row, name),
static const struct member members[] = {MEMBER_AS("path", region_row, region, 0),
                                        REGION_SUMS(X) X(min_ns) X(max_ns) X(device_self_ns)
                                            X(busiest) X(interval) X(device_incomplete)
                                                MEMBER_WITH(IF_SET, region_row, caller),
                                        {0}};
#undef X

json_t *regions_save(const void *result, struct catalog *catalog) {
    json_t *list = json_array();
    g_autoptr(GPtrArray) rows = regions_by_name((GHashTable *)result);
    FOR_EACH (const struct region_row, row, rows)
        members_write(add_row(list), members, row, catalog);
    return list;
}

void regions_json(const void *result, const struct profile *profile G_GNUC_UNUSED,
                  json_t *document) {
    json_object_set_new(document, "regions", regions_save(result, NULL));
}

void *regions_load(const json_t *saved, const struct catalog *catalog) {
    GHashTable *regions = regions_new();
    FOR_EACH_JSON (object, saved) {
        struct region_row read;
        members_read(object, members, &read, catalog);
        if (!read.region) continue;
        struct region_row *row = regions_row(regions, read.region);
        regions_add(row, &read);
        row->device_self_ns += read.device_self_ns;
        row->busiest = read.busiest;
    }
    return regions;
}

void *regions_from_document(const json_t *document, const struct profile *profile G_GNUC_UNUSED) {
    const json_t *list = json_object_get(document, "regions");
    return json_is_array(list) ? regions_load(list, NULL) : NULL;
}
