#include "analyzer/explain/json.h"

#include "analyzer/base/each.h"
#include "analyzer/explain/explanation.h"
#include "analyzer/json/values.h"
#include "analyzer/profile/labels.h"

#include <stddef.h>

/* A key, and where its number is in a struct. Lists end with an empty one. */
struct field {
    const char *key;
    size_t offset;
};

#define FIELD(type, member)                                                                        \
    { #member, offsetof(struct type, member) }

#define X(name, key) {key, PART_##name * sizeof(uint64_t)},
static const struct field part_fields[] = {PARTS(X){0}};
#undef X

#define X(name, key) {key, offsetof(struct site_figures, idle_ns[CAUSE_##name])},
static const struct field idle_fields[] = {FIELD(site_figures, gaps), CAUSES(X){0}};
#undef X

static const struct field run_fields[] = {FIELD(run_figures, processes),
                                          FIELD(run_figures, untimed),
                                          FIELD(run_figures, late),
                                          FIELD(run_figures, clock_jumps),
                                          {0}};

static const struct field phase_fields[] = {FIELD(phases, iterations), FIELD(phases, iteration_ns),
                                            FIELD(phases, threads),    FIELD(phases, startup_ns),
                                            FIELD(phases, steady_ns),  FIELD(phases, teardown_ns),
                                            FIELD(phases, commands),   {0}};

static const struct field device_fields[] = {FIELD(device_figures, busy_ns),
                                             FIELD(device_figures, idle_ns),
                                             FIELD(device_figures, stall_ns),
                                             FIELD(device_figures, unknown_ns),
                                             {0}};

/* ---- Writing ---- */

static void set_fields(json_t *object, const struct field *fields, const void *figures) {
    for (; fields->key; fields++)
        set_number(object, fields->key, G_STRUCT_MEMBER(const uint64_t, figures, fields->offset));
}

static json_t *add_row_at(json_t *rows, const struct stack *stack) {
    json_t *row = add_row(rows);
    json_object_set_new(row, "frames", frames_json(stack));
    return row;
}

static void add_account(json_t *account, const struct explanation *explanation) {
    set_fields(account, part_fields, explanation->run.part_ns);
    set_fields(add_object(account, "steady"), part_fields, explanation->run.steady_part_ns);
    set_fields(account, run_fields, &explanation->run);
    json_t *caveats = add_list(account, "caveats");
    g_autoptr(GPtrArray) sentences = explanation_caveats(explanation);
    for (guint i = 0; i < sentences->len; i++)
        json_array_append_new(caveats, json_string(sentences->pdata[i]));
}

static void add_phases(json_t *document, const struct phases *phases) {
    if (!phases->iterations) {
        json_object_set_new(document, "phases", json_null());
        return;
    }
    json_t *object = add_object(document, "phases");
    set_fields(object, phase_fields, phases);
    set_fields(add_object(object, "account"), part_fields, phases->part_ns);
}

static void add_busy(json_t *rows, const struct explanation *explanation,
                     const struct profile *profile) {
    FOR_EACH (const struct device_blame, blame, explanation->devices) {
        json_t *row = add_row(rows);
        set_text(row, "device", device_label(profile, blame->device));
        set_number(row, "span_ns", device_span_ns(&blame->figures));
        set_fields(row, device_fields, &blame->figures);
    }
}

static void add_idle(json_t *rows, const struct explanation *explanation) {
    g_autoptr(GPtrArray) stacks = idle_by_stack(explanation, NULL);
    FOR_EACH (const struct site_blame, blame, stacks) {
        json_t *row = add_row_at(rows, blame->site->stack);
        set_number(row, "total_ns", figures_idle_ns(&blame->figures));
        set_fields(row, idle_fields, &blame->figures);
    }
}

static void add_waits(json_t *rows, const struct explanation *explanation,
                      const struct profile *profile) {
    g_autoptr(GPtrArray) stacks = waits_by_stack(explanation, NULL);
    FOR_EACH (const struct wait_blame, blame, stacks) {
        json_t *row = add_row_at(rows, blame->wait->stack);
        set_text(row, "name", blame->command ? site_name(blame->command) : NO_COMMAND);
        set_text(row, "label", blame->command ? site_label(profile, blame->command) : NO_COMMAND);
        set_text(row, "call", blame->wait->function);
        set_number(row, "total_ns", blame->total_ns);
    }
}

void explanation_json(const void *result, const struct profile *profile, json_t *document) {
    const struct explanation *explanation = result;
    add_account(add_object(document, "account"), explanation);
    add_phases(document, &explanation->phases);
    add_busy(add_list(document, "busy"), explanation, profile);
    add_idle(add_list(document, "idle"), explanation);
    add_waits(add_list(document, "waits"), explanation, profile);
}

/* ---- Reading ---- */

static void get_fields(const json_t *object, const struct field *fields, void *figures) {
    for (; fields->key; fields++)
        G_STRUCT_MEMBER(uint64_t, figures, fields->offset) = get_number(object, fields->key);
}

/* Stands for a call or command by its name and frames. */
static const struct site *site_from(const json_t *row, const char *name_key) {
    return INTERN(struct site, .function = get_text_or_empty(row, name_key),
                  .stack = stack_from_json(json_object_get(row, "frames")));
}

static void read_busy(struct explanation *explanation, const json_t *rows) {
    size_t i;
    json_t *row;
    json_array_foreach(rows, i, row) {
        const char *none = intern_text("");
        struct device_blame blame = {.device =
                                         INTERN(struct device, get_text_or_empty(row, "device"),
                                                none, none, none, none, .ordinal = (uint32_t)i)};
        get_fields(row, device_fields, &blame.figures);
        explanation_add_device(explanation, &blame);
    }
}

static void read_blame(struct explanation *explanation, const json_t *document) {
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(document, "idle"), i, row) {
        struct site_blame blame = {.site = site_from(row, "call")};
        get_fields(row, idle_fields, &blame.figures);
        explanation_add_site(explanation, &blame);
    }
    json_array_foreach(json_object_get(document, "waits"), i, row) {
        explanation_wait(explanation, site_from(row, "call"), site_from(row, "label"))->total_ns +=
            get_number(row, "total_ns");
    }
}

void *explanation_from_document(const json_t *document,
                                G_GNUC_UNUSED const struct profile *profile) {
    const json_t *account = json_object_get(document, "account");
    const json_t *phases = json_object_get(document, "phases");
    if (!json_is_object(account)) return NULL;
    struct explanation *explanation = explanation_new();
    get_fields(account, part_fields, explanation->run.part_ns);
    get_fields(json_object_get(account, "steady"), part_fields, explanation->run.steady_part_ns);
    get_fields(account, run_fields, &explanation->run);
    get_fields(phases, phase_fields, &explanation->phases);
    get_fields(json_object_get(phases, "account"), part_fields, explanation->phases.part_ns);
    read_busy(explanation, json_object_get(document, "busy"));
    read_blame(explanation, document);
    explanation_sort(explanation);
    return explanation;
}

/* ---- Between processes of one program, which agree on the figures' layout ---- */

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
    FOR_EACH (const struct site_blame, blame, explanation->sites)
        json_array_append_new(sites,
                              json_pack("[ooo]", catalog_put(catalog, THING_SITE, blame->site),
                                        catalog_put(catalog, THING_SITE, blame->download),
                                        SAVE(blame->figures)));
    FOR_EACH (const struct wait_blame, blame, explanation->waits)
        json_array_append_new(waits,
                              json_pack("[ooI]", catalog_put(catalog, THING_SITE, blame->wait),
                                        catalog_put(catalog, THING_SITE, blame->command),
                                        (json_int_t)blame->total_ns));
    FOR_EACH (const struct device_blame, blame, explanation->devices)
        json_array_append_new(devices,
                              json_pack("[oo]", catalog_put(catalog, THING_DEVICE, blame->device),
                                        SAVE(blame->figures)));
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
        if (blame.wait)
            explanation_wait(explanation, blame.wait, blame.command)->total_ns += blame.total_ns;
    }
    json_array_foreach(json_object_get(saved, "devices"), i, row) {
        struct device_blame blame = {
            .device = catalog_get(catalog, THING_DEVICE, json_array_get(row, 0))};
        LOAD(blame.figures, json_array_get(row, 1));
        if (blame.device) explanation_add_device(explanation, &blame);
    }
    return explanation;
}
