#include "analyzer/host/host.h"

#include "analyzer/base/each.h"
#include "analyzer/host/scan.h"
#include "analyzer/json/members.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"

static const char *const keys[HOST_LISTS] = {
    [HOST_PROGRAM] = "host", [HOST_GAPS] = "host_gaps", [HOST_DRIVER] = "driver_threads"};

/* clang-format off */
#define X(name) MEMBER(host_figures, name),
static const struct member figure_members[] = {HOST_FIGURES(X) {0}};
#undef X
static const struct member brief_members[] = {
    MEMBER(host_figures, running_ns), MEMBER(host_figures, blocked_ns), {0}};
static const struct member sampling_members[] = {
    MEMBER(host_sampling, processes), MEMBER_WITH(IF_SET, host_sampling, mode),
    MEMBER(host_sampling, rate), MEMBER(host_sampling, unsampled_ns), MEMBER(host_sampling, lost),
    MEMBER(host_sampling, rest_in_calls_ns), MEMBER(host_sampling, refused),
    MEMBER_WITH(IF_SET, host_sampling, refusal), {0}};
static const struct member row_keys[] = {
    MEMBER(host_row, stack), MEMBER(host_row, thread), MEMBER(host_row, before), {0}};
/* clang-format on */

static void add_row_json(json_t *rows, enum host_list list, const struct host_row *row) {
    json_t *object = add_row(rows);
    set_text(object, "thread", row->thread->name);
    if (list != HOST_DRIVER) {
        set_text(object, "caller", stack_text(row->stack));
        json_object_set_new(object, "frames", frames_json(row->stack));
    }
    if (row->stack->cut) json_object_set_new(object, "cut", json_true());
    if (row->before) json_object_set_new(object, "before", frames_json(row->before));
    members_write(object, list == HOST_PROGRAM ? figure_members : brief_members, &row->figures,
                  NULL);
}

static void host_json(const void *result, G_GNUC_UNUSED const struct profile *profile,
                      json_t *document) {
    const struct host_time *host = result;
    members_write(add_object(document, "host_sampling"), sampling_members, &host->sampling, NULL);
    for (enum host_list list = 0; list < HOST_LISTS; list++) {
        json_t *rows = host->rows[list]->len ? add_list(document, keys[list]) : NULL;
        FOR_EACH (const struct host_row, row, host->rows[list]) add_row_json(rows, list, row);
    }
}

static struct host_row row_from_json(const json_t *object, enum host_list list) {
    const struct stack *stack = stack_from_json(json_object_get(object, "frames"));
    struct host_row row = {
        intern_stack(stack->frames, stack->depth, json_is_true(json_object_get(object, "cut"))),
        INTERN(struct thread, .name = get_text_or_empty(object, "thread")),
        .before = list == HOST_GAPS ? stack_from_json(json_object_get(object, "before")) : NULL};
    members_read(object, figure_members, &row.figures, NULL);
    return row;
}

static void *host_from_document(const json_t *document,
                                G_GNUC_UNUSED const struct profile *profile) {
    const json_t *sampling = json_object_get(document, "host_sampling");
    if (!sampling) return NULL;
    struct host_time *host = host_time_new();
    members_read(sampling, sampling_members, &host->sampling, NULL);
    for (enum host_list list = 0; list < HOST_LISTS; list++) {
        FOR_EACH_JSON (object, json_object_get(document, keys[list])) {
            struct host_row row = row_from_json(object, list);
            host_time_add(host, list, &row);
        }
    }
    host_time_sort(host);
    return host;
}

static json_t *host_save(const void *result, struct catalog *catalog) {
    const struct host_time *host = result;
    json_t *saved = members_write(json_object(), sampling_members, &host->sampling, NULL);
    for (enum host_list list = 0; list < HOST_LISTS; list++) {
        json_t *rows = add_list(saved, keys[list]);
        FOR_EACH (const struct host_row, row, host->rows[list])
            json_array_append_new(rows, struct_save(row, sizeof *row, row_keys, catalog));
    }
    return saved;
}

static void *host_load(const json_t *saved, const struct catalog *catalog) {
    struct host_time *host = host_time_new();
    members_read(saved, sampling_members, &host->sampling, NULL);
    struct host_row row;
    for (enum host_list list = 0; list < HOST_LISTS; list++)
        FOR_EACH_JSON (object, json_object_get(saved, keys[list]))
            host_time_add(host, list, struct_load(object, &row, sizeof row, row_keys, catalog));
    return host;
}

static bool conclude(void *result, G_GNUC_UNUSED struct profile *profile,
                     G_GNUC_UNUSED const struct options *options, G_GNUC_UNUSED GError **error) {
    host_time_sort(result);
    return true;
}

const struct analysis host_analysis = {
    .name = "host",
    .begin = host_scan_begin,
    .survey = host_scan_survey,
    .take = host_scan_take,
    .end = host_scan_end,
    .merge = host_time_merge,
    .free = host_time_free,
    .save = host_save,
    .load = host_load,
    .from_document = host_from_document,
    .conclude = conclude,
    .json = host_json,
};

const struct host_time *host_time_of(const struct profile *profile) {
    return profile_result(profile, &host_analysis);
}

const GPtrArray *host_rows(const struct profile *profile, enum host_list list) {
    static const GPtrArray none;
    const struct host_time *host = host_time_of(profile);
    return host ? host->rows[list] : &none;
}
