/* Carries an explanation between processes of one program, which agree on its figures' layout. */
#include "analyzer/explain/explain.h"
#include "analyzer/json/json.h"

#define SAVE(figures) save_words((const uint64_t *)&(figures), FIGURE_WORDS(figures))
#define LOAD(figures, saved) load_words((uint64_t *)&(figures), FIGURE_WORDS(figures), saved)

static json_t *save_words(const uint64_t *words, size_t count) {
    json_t *saved = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(saved, json_integer((json_int_t)words[i]));
    return saved;
}

static void load_words(uint64_t *words, size_t count, const json_t *saved) {
    for (size_t i = 0; i < count; i++) words[i] = number_of(json_array_get(saved, i));
}

json_t *explanation_save(const void *result, struct catalog *catalog) {
    const struct explanation *explanation = result;
    json_t *sites = json_array(), *waits = json_array(), *devices = json_array();
    for (guint i = 0; i < explanation->sites->len; i++) {
        const struct site_blame *blame = explanation->sites->pdata[i];
        json_array_append_new(sites,
                              json_pack("[ooo]", catalog_put(catalog, THING_SITE, blame->site),
                                        catalog_put(catalog, THING_SITE, blame->download),
                                        SAVE(blame->figures)));
    }
    for (guint i = 0; i < explanation->waits->len; i++) {
        const struct wait_blame *blame = explanation->waits->pdata[i];
        json_array_append_new(waits,
                              json_pack("[ooI]", catalog_put(catalog, THING_SITE, blame->wait),
                                        catalog_put(catalog, THING_SITE, blame->command),
                                        (json_int_t)blame->total_ns));
    }
    for (guint i = 0; i < explanation->devices->len; i++) {
        const struct device_blame *blame = explanation->devices->pdata[i];
        json_array_append_new(devices,
                              json_pack("[oo]", catalog_put(catalog, THING_DEVICE, blame->device),
                                        SAVE(blame->figures)));
    }
    return json_pack("{so so so so so}", "run", SAVE(explanation->run), "phases",
                     SAVE(explanation->phases), "sites", sites, "waits", waits, "devices", devices);
}

void *explanation_load(const json_t *saved, const struct catalog *catalog) {
    struct explanation *explanation = explanation_new();
    LOAD(explanation->run, json_object_get(saved, "run"));
    LOAD(explanation->phases, json_object_get(saved, "phases"));
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(saved, "sites"), i, row) {
        struct site_blame blame = {.site = catalog_get(catalog, THING_SITE, json_array_get(row, 0)),
                                   .download =
                                       catalog_get(catalog, THING_SITE, json_array_get(row, 1))};
        LOAD(blame.figures, json_array_get(row, 2));
        if (blame.site) explanation_add_site(explanation, &blame);
    }
    json_array_foreach(json_object_get(saved, "waits"), i, row) {
        struct wait_blame blame = {catalog_get(catalog, THING_SITE, json_array_get(row, 0)),
                                   catalog_get(catalog, THING_SITE, json_array_get(row, 1)),
                                   number_of(json_array_get(row, 2))};
        if (blame.wait) explanation_add_wait(explanation, &blame);
    }
    json_array_foreach(json_object_get(saved, "devices"), i, row) {
        struct device_blame blame = {
            .device = catalog_get(catalog, THING_DEVICE, json_array_get(row, 0))};
        LOAD(blame.figures, json_array_get(row, 1));
        if (blame.device) explanation_add_device(explanation, &blame);
    }
    return explanation;
}
