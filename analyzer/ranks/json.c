/* A job in the JSON document, and back. docs/json.md lists the keys. */
#include "analyzer/json/values.h"
#include "analyzer/profile/profile.h"
#include "analyzer/ranks/job_data.h"
#include "analyzer/ranks/tally.h"

static const char *const clock_names[] = {
    [CLOCK_FROM_CALENDAR] = "calendar",
    [CLOCK_FROM_BARRIERS] = "barriers",
    [CLOCK_IS_REFERENCE] = "reference",
};

#define RANK_FIGURES(X) X(rank) X(device_ns) X(mpi_ns) X(barrier_ns) X(last_count)

static json_t *rank_json(const struct rank_summary *rank) {
    json_t *object = json_object();
#define X(name) set_number(object, #name, rank->name);
    RANK_FIGURES(X)
#undef X
    estimate_mark(object, rank->estimated);
    set_text(object, "clock", clock_names[rank->clock]);
    set_number(object, "clock_offset_ns", rank->offset_ns);
    return object;
}

static json_t *activity_json(const struct activity *activity) {
    return json_pack("{ss ss}", "kind", activity_kind_name(activity->kind), "name", activity->name);
}

static json_t *statistic_json(const struct rank_statistic *statistic) {
    json_t *object = activity_json(statistic->activity);
    json_object_update_new(object, spread_json(&statistic->spread));
    set_number(object, "mean_ns", spread_mean_ns(&statistic->spread));
    json_object_set_new(object, "imbalance", json_real(spread_imbalance(&statistic->spread)));
    return object;
}

static json_t *excess_json(const struct excess *excess) {
    json_t *object = activity_json(excess->activity);
    set_number(object, "own_ns", excess->own_ns);
    set_number(object, "others_ns", excess->others_ns);
    json_object_set_new(object, "own_count", json_real(excess->own_count));
    json_object_set_new(object, "others_count", json_real(excess->others_count));
    estimate_mark(object, excess->estimated);
    return object;
}

static json_t *barrier_json(const struct barrier_site *site) {
    json_t *object =
        json_pack("{so ss}", "frames", frames_json(site->stack), "members", site->members);
    set_number(object, "count", site->wait.count);
    set_number(object, "wait_ns", site->wait.total_ns);
    json_object_set_new(object, "last_rank",
                        site->matched ? json_integer(site->last_rank) : json_null());
    set_number(object, "last_count", site->last_count);
    set_number(object, "matched", site->matched);
    set_number(object, "partial", site->partial);
    json_object_set_new(object, "by_rank", spread_json(&site->wait));
    json_t *excesses = json_array();
    for (unsigned i = 0; i < site->excess_count; i++)
        json_array_append_new(excesses, excess_json(&site->excesses[i]));
    json_object_set_new(object, "did_more", excesses);
    return object;
}

void job_json(const void *result, const struct profile *profile, json_t *document) {
    (void)profile;
    const struct job *job = ((const struct job_data *)result)->job;
    json_t *about = json_pack("{ss ss}", "library", job->library, "missing", job->missing);
    set_number(about, "size", job->size);
    set_number(about, "hosts", job->host_count);
    set_number(about, "trace_bytes", job->trace_bytes);
    json_object_set_new(document, "mpi", about);
    set_number(document, "missing_ranks", job->size - MIN(job->ranks->len, job->size));

    json_t *ranks = json_array(), *statistics = json_array(), *barriers = json_array();
    for (unsigned i = 0; i < job->ranks->len; i++)
        json_array_append_new(ranks, rank_json(&g_array_index(job->ranks, struct rank_summary, i)));
    for (unsigned i = 0; i < job->statistics->len; i++)
        json_array_append_new(
            statistics, statistic_json(&g_array_index(job->statistics, struct rank_statistic, i)));
    for (unsigned i = 0; i < job->barriers->len; i++)
        json_array_append_new(barriers,
                              barrier_json(&g_array_index(job->barriers, struct barrier_site, i)));
    json_object_set_new(document, "ranks", ranks);
    json_object_set_new(document, "over_ranks", statistics);
    json_object_set_new(document, "barriers", barriers);
}

static struct rank_summary rank_from(const json_t *object) {
    struct rank_summary rank = {.offset_ns = (int64_t)get_number(object, "clock_offset_ns"),
                                .estimated = estimate_is_marked(object)};
#define X(name) rank.name = (typeof(rank.name))get_number(object, #name);
    RANK_FIGURES(X)
#undef X
    for (unsigned i = 0; i < G_N_ELEMENTS(clock_names); i++)
        if (strcmp(get_text_or_empty(object, "clock"), clock_names[i]) == 0) rank.clock = i;
    return rank;
}

static const struct activity *activity_from(const json_t *object) {
    enum activity_kind kind = ACTIVITY_CALL;
    for (unsigned i = 0; i < ACTIVITY_KIND_COUNT; i++)
        if (strcmp(get_text_or_empty(object, "kind"), activity_kind_name(i)) == 0) kind = i;
    return activity_of(kind, get_text_or_empty(object, "name"));
}

/* The document's frames have lost some detail, which the profile's own sites still have. */
static GHashTable *barrier_stacks(const struct profile *profile) {
    GHashTable *stacks = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    for (unsigned i = 0; i < profile->rows->len; i++) {
        const struct site *site = ((const struct row *)profile->rows->pdata[i])->site;
        if (site->op != OP_MPI_BARRIER) continue;
        json_t *frames = frames_json(site->stack);
        g_hash_table_replace(stacks, json_dumps(frames, JSON_SORT_KEYS), (void *)site->stack);
        json_decref(frames);
    }
    return stacks;
}

static struct barrier_site barrier_from(const json_t *object, GHashTable *stacks) {
    char *frames = json_dumps(json_object_get(object, "frames"), JSON_SORT_KEYS);
    const struct stack *stack = frames ? g_hash_table_lookup(stacks, frames) : NULL;
    free(frames);
    struct barrier_site site = {.stack = stack ?: intern_stack(NULL, 0, false),
                                .members = get_text_or_empty(object, "members"),
                                .wait = spread_from_json(json_object_get(object, "by_rank")),
                                .matched = get_number(object, "matched"),
                                .last_count = get_number(object, "last_count"),
                                .partial = get_number(object, "partial")};
    site.last_rank = site.matched ? (int64_t)get_number(object, "last_rank") : NO_RANK;
    const json_t *excesses = json_object_get(object, "did_more");
    site.excess_count = MIN(json_array_size(excesses), MAX_EXCESSES);
    for (unsigned i = 0; i < site.excess_count; i++) {
        const json_t *one = json_array_get(excesses, i);
        site.excesses[i] = (struct excess){activity_from(one),
                                           get_number(one, "own_ns"),
                                           get_number(one, "others_ns"),
                                           json_number_value(json_object_get(one, "own_count")),
                                           json_number_value(json_object_get(one, "others_count")),
                                           estimate_is_marked(one)};
    }
    return site;
}

void *job_from_document(const json_t *document, const struct profile *profile) {
    const json_t *about = json_object_get(document, "mpi");
    if (!json_is_object(about)) return NULL;
    struct job_data *data = job_data_new();
    struct job *job = data->job = job_new();
    job->library = get_text_or_empty(about, "library");
    job->missing = get_text_or_empty(about, "missing");
    job->size = get_number(about, "size");
    job->host_count = get_number(about, "hosts");
    job->trace_bytes = get_number(about, "trace_bytes");
    size_t i;
    json_t *object;
    json_array_foreach(json_object_get(document, "ranks"), i, object) {
        struct rank_summary rank = rank_from(object);
        g_array_append_val(job->ranks, rank);
    }
    json_array_foreach(json_object_get(document, "over_ranks"), i, object) {
        struct rank_statistic statistic = {activity_from(object), spread_from_json(object)};
        g_array_append_val(job->statistics, statistic);
    }
    g_autoptr(GHashTable) stacks = barrier_stacks(profile);
    json_array_foreach(json_object_get(document, "barriers"), i, object) {
        struct barrier_site site = barrier_from(object, stacks);
        g_array_append_val(job->barriers, site);
    }
    return data;
}
