/* clang-format off */
#include "analyzer/explain/json.h"

#include "analyzer/base/each.h"
#include "analyzer/explain/explanation.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/labels.h"
#include "analyzer/profile/places.h"

#define X(name, key) MEMBER_AS(key, parts, ns[PART_##name], 0),
struct parts { uint64_t ns[PART_COUNT]; };
static const struct member part_members[] = {PARTS(X) {0}};
#undef X

#define X(name, key) MEMBER_AS(key, site_figures, idle_ns[CAUSE_##name], 0),
static const struct member idle_members[] = {MEMBER(site_figures, gaps), CAUSES(X) {0}};
#undef X

static const struct member run_members[] = {
    MEMBER(run_figures, processes), MEMBER(run_figures, untimed), MEMBER(run_figures, late),
    MEMBER(run_figures, clock_jumps), {0}};
static const struct member phase_members[] = {
    MEMBER(phases, iterations), MEMBER(phases, iteration_ns), MEMBER(phases, threads),
    MEMBER(phases, startup_ns), MEMBER(phases, steady_ns), MEMBER(phases, teardown_ns),
    MEMBER(phases, commands), {0}};
static const struct member device_members[] = {
    MEMBER(device_figures, busy_ns), MEMBER(device_figures, idle_ns),
    MEMBER(device_figures, stall_ns), MEMBER(device_figures, unknown_ns), {0}};
/* clang-format on */

static void add_account(json_t *document, const struct profile *profile,
                        const struct explanation *explanation) {
    json_t *account = members_write(add_object(document, "account"), part_members,
                                    explanation->run.part_ns, NULL);
    members_write(add_object(account, "steady"), part_members, explanation->run.steady_part_ns,
                  NULL);
    members_write(account, run_members, &explanation->run, NULL);
    json_t *caveats = add_list(account, "caveats");
    g_autoptr(GPtrArray) sentences = explanation_caveats(explanation);
    FOR_EACH (const char, sentence, sentences)
        json_array_append_new(caveats, json_string(sentence));

    json_t *phases = json_null();
    if (explanation->phases.iterations) {
        phases = members_write(json_object(), phase_members, &explanation->phases, NULL);
        members_write(add_object(phases, "account"), part_members, explanation->phases.part_ns,
                      NULL);
        const struct site *head = explanation->phases.head;
        json_object_set_new(phases, "marked_by",
                            json_pack("{ss ss ss so}", "name", site_label(profile, head), "region",
                                      *head->function ? "" : region_text(head->region), "caller",
                                      caller_text(profile, head->stack), "frames",
                                      frames_json(head->stack)));
    }
    json_object_set_new(document, "phases", phases);
}

static json_t *add_row_at(json_t *rows, const struct profile *profile, const struct stack *stack) {
    json_t *row = add_row(rows);
    set_text(row, "caller", caller_text(profile, stack));
    json_object_set_new(row, "frames", frames_json(stack));
    return row;
}

void explanation_json(const void *result, const struct profile *profile, json_t *document) {
    const struct explanation *explanation = result;
    add_account(document, profile, explanation);
    json_t *rows = add_list(document, "busy");
    FOR_EACH (const struct device_blame, blame, explanation->devices) {
        json_t *row = add_row(rows);
        set_text(row, "device", device_label(profile, blame->device));
        set_number(row, "span_ns", device_span_ns(&blame->figures));
        members_write(row, device_members, &blame->figures, NULL);
    }
    rows = add_list(document, "idle");
    g_autoptr(GPtrArray) idle = idle_by_stack(explanation);
    FOR_EACH (const struct site_blame, blame, idle) {
        json_t *row = add_row_at(rows, profile, blame->site->stack);
        set_number(row, "total_ns", figures_idle_ns(&blame->figures));
        members_write(row, idle_members, &blame->figures, NULL);
    }
    rows = add_list(document, "waits");
    g_autoptr(GPtrArray) waits = waits_by_stack(explanation);
    FOR_EACH (const struct wait_blame, blame, waits) {
        json_t *row = add_row_at(rows, profile, blame->wait->stack);
        set_text(row, "name", blame->command ? site_name(blame->command) : NO_COMMAND);
        set_text(row, "label", blame->command ? site_label(profile, blame->command) : NO_COMMAND);
        set_text(row, "call", blame->wait->function);
        set_number(row, "total_ns", blame->total_ns);
    }
}

/* Stands for a call or command by its name and frames. */
static const struct site *site_from(const json_t *row, const char *name_key) {
    return INTERN(struct site, .function = get_text_or_empty(row, name_key),
                  .stack = stack_from_json(json_object_get(row, "frames")));
}

void *explanation_from_document(const json_t *document,
                                G_GNUC_UNUSED const struct profile *profile) {
    const json_t *account = json_object_get(document, "account");
    const json_t *phases = json_object_get(document, "phases");
    if (!json_is_object(account)) return NULL;
    struct explanation *explanation = explanation_new();
    members_read(account, part_members, explanation->run.part_ns, NULL);
    members_read(json_object_get(account, "steady"), part_members, explanation->run.steady_part_ns,
                 NULL);
    members_read(account, run_members, &explanation->run, NULL);
    members_read(phases, phase_members, &explanation->phases, NULL);
    members_read(json_object_get(phases, "account"), part_members, explanation->phases.part_ns,
                 NULL);
    const json_t *mark = json_object_get(phases, "marked_by");
    struct site head = *site_from(mark, "name");
    head.region = INTERN(struct region, .name = get_text_or_empty(mark, "region"));
    if (mark) explanation->phases.head = intern(&head, sizeof head);
    const char *none = intern_text("");
    FOR_EACH_JSON (row, json_object_get(document, "busy")) {
        struct device_blame blame = {
            .device = INTERN(struct device, get_text_or_empty(row, "device"), none, none, none,
                             none, .ordinal = explanation->devices->len)};
        members_read(row, device_members, &blame.figures, NULL);
        explanation_add_device(explanation, &blame);
    }
    FOR_EACH_JSON (row, json_object_get(document, "idle")) {
        struct site_blame blame = {.site = site_from(row, "call")};
        members_read(row, idle_members, &blame.figures, NULL);
        explanation_add_site(explanation, &blame);
    }
    FOR_EACH_JSON (row, json_object_get(document, "waits"))
        explanation_wait(explanation, site_from(row, "call"), site_from(row, "label"))->total_ns +=
            get_number(row, "total_ns");
    explanation_sort(explanation);
    return explanation;
}

/* ---- Between processes of one program ---- */

static const struct member site_keys[] = {
    MEMBER(site_blame, site), MEMBER(site_blame, download), {0}};
static const struct member phase_keys[] = {MEMBER(phases, head), {0}};
static const struct member device_keys[] = {MEMBER(device_blame, device), {0}};

json_t *explanation_save(const void *result, struct catalog *catalog) {
    const struct explanation *from = result;
    json_t *saved = json_object();
    json_t *sites = add_list(saved, "sites"), *devices = add_list(saved, "devices");
    json_object_set_new(saved, "run", struct_save(&from->run, sizeof from->run, NULL, NULL));
    json_object_set_new(saved, "phases",
                        struct_save(&from->phases, sizeof from->phases, phase_keys, catalog));
    FOR_EACH (const struct site_blame, row, from->sites)
        json_array_append_new(sites, struct_save(row, sizeof *row, site_keys, catalog));
    FOR_EACH (const struct device_blame, row, from->devices)
        json_array_append_new(devices, struct_save(row, sizeof *row, device_keys, catalog));
    return saved;
}

void *explanation_load(const json_t *saved, const struct catalog *catalog) {
    struct explanation *into = explanation_new();
    struct_load(json_object_get(saved, "run"), &into->run, sizeof into->run, NULL, NULL);
    struct_load(json_object_get(saved, "phases"), &into->phases, sizeof into->phases, phase_keys,
                catalog);
    struct site_blame site;
    struct device_blame device;
    FOR_EACH_JSON (row, json_object_get(saved, "sites"))
        explanation_add_site(into, struct_load(row, &site, sizeof site, site_keys, catalog));
    FOR_EACH_JSON (row, json_object_get(saved, "devices"))
        explanation_add_device(into,
                               struct_load(row, &device, sizeof device, device_keys, catalog));
    return into;
}
